/* Reads memory of this process that may not be there, and fails where a load would fault. */
#ifndef NATIVE_OWN_MEMORY_H
#define NATIVE_OWN_MEMORY_H

#include <errno.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

/* Returns 0 or an errno value, and leaves errno as it was. */
static inline int own_memory_read(void *into, uintptr_t address, size_t size)
{
    int saved_errno = errno;
    struct iovec local = {.iov_base = into, .iov_len = size};
    struct iovec remote = {.iov_base = (void *)address, .iov_len = size};
    ssize_t got = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
    int error = got < 0 ? errno : (size_t)got < size ? EFAULT : 0;
    errno = saved_errno;
    return error;
}

#endif

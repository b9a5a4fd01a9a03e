#include "runtime/outside/process/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/outside/process/call_reader.h"

enum { SPANS_AT_ONCE = 512 };

static int open_file(pid_t pid, const char *name, int flags)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, flags | O_CLOEXEC);
}

void remote_open_image(struct remote *remote, uint64_t address, const void *bytes, size_t size)
{
    *remote = (struct remote){.memory = -1,
                              .maps = -1,
                              .root = -1,
                              .executable = -1,
                              .image = {.address = address, .bytes = bytes, .size = size},
                              .reads_file = true,
                              .calls = {.folder = -1, .name = "syscall"},
                              .times = {.folder = -1, .name = "schedstat"},
                              .call_reader = -1};
}

bool remote_open(struct remote *remote, pid_t pid)
{
    struct procfs_status status;
    remote_open_image(remote, 0, NULL, 0);
    if (!procfs_status(pid, &status))
        return false;
    remote->pid = pid;
    remote->reads_file = false;
    remote->memory = open_file(status.live_thread, "mem", O_RDONLY);
    remote->refusal = remote->memory < 0 ? errno : 0;
    remote->maps = open_file(status.live_thread, "maps", O_RDONLY);
    remote->root = open_file(status.live_thread, "root", O_PATH);
    remote->executable = open_file(status.live_thread, "exe", O_RDONLY);
    remote->calls.folder = remote->times.folder = open_file(pid, "task", O_PATH);
    return true;
}

void remote_close(struct remote *remote)
{
    const int fds[] = {remote->memory,     remote->maps,         remote->root,
                       remote->executable, remote->calls.folder, remote->call_reader};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    thread_files_close(&remote->calls);
    thread_files_close(&remote->times);
    remote_open_image(remote, 0, NULL, 0);
}

/* The open file stays with one address space: page 0 is an error until that is gone. */
bool remote_is_gone(const struct remote *remote)
{
    return pread(remote->memory, &(char){0}, 1, 0) == 0;
}

static size_t read_image(const struct remote *remote, uint64_t address, void *into, size_t size)
{
    uint64_t offset = address - remote->image.address;
    if (offset >= remote->image.size)
        return 0;
    size = size < remote->image.size - offset ? size : remote->image.size - offset;
    memcpy(into, (const char *)remote->image.bytes + offset, size);
    return size;
}

/* The call checks our rights each time, and needs the main thread. The file does neither. */
static size_t read_vectors(struct remote *remote, const struct iovec *ours,
                           const struct iovec *theirs, size_t count)
{
    ssize_t got = process_vm_readv(remote->pid, ours, count, theirs, count, 0);
    remote->reads_file = got < 0 && errno != EFAULT;
    return got > 0 ? (size_t)got : 0;
}

size_t remote_read_some(struct remote *remote, uint64_t address, void *into, size_t size)
{
    if (remote->image.bytes)
        return read_image(remote, address, into, size);
    if (!remote->reads_file) {
        struct iovec ours = {.iov_base = into, .iov_len = size};
        struct iovec theirs = {.iov_base = (void *)(uintptr_t)address, .iov_len = size};
        size_t got = read_vectors(remote, &ours, &theirs, 1);
        if (!remote->reads_file)
            return got;
    }
    ssize_t got = address <= INT64_MAX ? pread(remote->memory, into, size, (off_t)address) : 0;
    return got > 0 ? (size_t)got : 0;
}

bool remote_read(struct remote *remote, uint64_t address, void *into, size_t size)
{
    if (remote_read_some(remote, address, into, size) == size)
        return true;
    memset(into, 0, size);
    return false;
}

uint64_t remote_word(struct remote *remote, uint64_t address)
{
    uint64_t word;
    remote_read(remote, address, &word, sizeof word);
    return word;
}

/* Returns how many spans, from the first, have arrived whole. */
static size_t read_batch(struct remote *remote, struct remote_span *spans, size_t count)
{
    struct iovec ours[SPANS_AT_ONCE], theirs[SPANS_AT_ONCE];
    count = count < SPANS_AT_ONCE ? count : SPANS_AT_ONCE;
    for (size_t i = 0; i < count; i++) {
        ours[i] = (struct iovec){.iov_base = spans[i].into, .iov_len = spans[i].size};
        theirs[i] = (struct iovec){.iov_base = (void *)(uintptr_t)spans[i].address,
                                   .iov_len = spans[i].size};
    }
    size_t got = read_vectors(remote, ours, theirs, count), whole = 0;
    for (; whole < count && got >= spans[whole].size; whole++) {
        got -= spans[whole].size;
        spans[whole].read = true;
    }
    return whole;
}

bool remote_read_many(struct remote *remote, struct remote_span *spans, size_t count)
{
    bool all = true;
    for (size_t done = 0, whole; done < count; done += whole ? whole : 1) {
        struct remote_span *next = &spans[done];
        whole = remote->reads_file ? 0 : read_batch(remote, next, count - done);
        if (!whole)
            all &= next->read = remote_read(remote, next->address, next->into, next->size);
    }
    return all;
}

/* The line is "running", "-1 SP PC", or a number, six arguments, SP and PC. */
bool remote_thread_call(struct remote *remote, pid_t tid, struct thread_call *call)
{
    char line[THREAD_FILE_BYTES], *at;
    if (remote->call_reader >= 0 ? !call_reader_ask(remote->call_reader, tid, line)
                                 : !thread_files_read(&remote->calls, tid, line))
        return false;
    *call = (struct thread_call){.number = strtol(line, &at, 10)};
    for (size_t i = 0; call->number >= 0 && i < 6; i++)
        call->arguments[i] = strtoull(at, &at, 16);
    call->sp = strtoull(at, &at, 16);
    call->pc = strtoull(at, &at, 16);
    return call->pc;
}

bool remote_thread_times(struct remote *remote, pid_t tid, struct thread_times *times)
{
    char line[THREAD_FILE_BYTES], *at;
    if (!thread_files_read(&remote->times, tid, line))
        return false;
    times->cpu_ns = strtoull(line, &at, 10);
    strtoull(at, &at, 10);
    times->runs = strtoull(at, &at, 10);
    return true;
}

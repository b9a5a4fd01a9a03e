/*
 * A program may speak the protocol itself, in any language. It shows that by binding PID.sock, the
 * very name that our server holds for it, so this agent gives way first.
 */
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/native/agent/process/own_memory.h"
#include "runtime/native/agent/process/sandbox.h"
#include "runtime/native/agent/process/tracker.h"

static bool is_own_socket(const struct sockaddr_un *address, socklen_t size)
{
    if (size <= offsetof(struct sockaddr_un, sun_path) || size > sizeof *address ||
        address->sun_family != AF_UNIX)
        return false;
    const char *path = address->sun_path;
    size_t end = strnlen(path, size - offsetof(struct sockaddr_un, sun_path));
    if (end < 5 || memcmp(path + end - 5, ".sock", 5) != 0)
        return false;
    end -= 5;
    for (pid_t rest = getpid(); rest; rest /= 10)
        if (!end || path[--end] != '0' + rest % 10)
            return false;
    return end && path[end - 1] == '/';
}

/* The pointer may be bad, which the kernel is to report. */
static bool is_readable(const void *address, socklen_t size)
{
    struct sockaddr_un copy;
    return address && size <= sizeof copy &&
           (sandbox_is_likely() || own_memory_read(&copy, (uintptr_t)address, size) != EFAULT);
}

/* Until it listens, the server would take a socket that the program has bound for a stale one. */
EXPORT int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    real_require();
    if (!tracker_stood_down && !tracker_serves_itself() &&
        is_readable(address.__sockaddr__, size) && is_own_socket(address.__sockaddr_un__, size))
        gctop_native_give_way();
    return real.bind(fd, address, size);
}

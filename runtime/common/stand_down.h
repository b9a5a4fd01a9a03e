/*
 * An agent that decides not to run leaves its reason where `gctop PID` finds it later: in the name
 * of one inaccessible page, which /proc/PID/maps shows. That needs no file, descriptor or thread,
 * passes to a forked child, and goes at an exec.
 */
#ifndef RUNTIME_COMMON_STAND_DOWN_H
#define RUNTIME_COMMON_STAND_DOWN_H

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define STAND_DOWN_PREFIX "no-gctop-agent: "

/* `reason` completes "the NAME agent stood down: ". It is cut at about 200 bytes. */
static inline void stand_down_note(const char *agent, const char *reason)
{
    enum { MAX_MEMFD_NAME_BYTES = 249 };
    char name[MAX_MEMFD_NAME_BYTES + 1];
    int saved_errno = errno;
    snprintf(name, sizeof name, STAND_DOWN_PREFIX "the %s agent stood down: %s", agent, reason);
    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd >= 0) {
        (void)!mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
        close(fd);
    }
    errno = saved_errno;
}

#endif

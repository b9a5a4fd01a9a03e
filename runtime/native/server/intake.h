/* Receives the agents' messages, in the order that they connected. */
#ifndef NATIVE_INTAKE_H
#define NATIVE_INTAKE_H

#include <poll.h>
#include <sys/socket.h>

#include "runtime/native/launch.h"

enum { MAX_CALLERS = 64 };

struct intake {
    int listener;
    uint64_t secret;
    /* `region_fd` is -1 for a withdrawal. It is closed afterwards, and so is the connection. */
    void (*receive)(void *context, struct ucred sender, int region_fd);
    void *context;
    int callers[MAX_CALLERS]; /* connected, but yet to speak */
    size_t caller_count;
};

/* Fills in up to MAX_CALLERS + 1 descriptors to wait on, and returns how many. */
size_t intake_watch(const struct intake *intake, struct pollfd *fds);
/* Handles every message that is waiting. */
void intake_drain(struct intake *intake);

#endif

/* Receives the agents' messages, in the order that they connected. */
#ifndef NATIVE_REGISTRATION_H
#define NATIVE_REGISTRATION_H

#include <poll.h>
#include <sys/socket.h>

#include "runtime/common/native_launch.h"

enum { MAX_PENDING = 64 };

struct registration {
    int listener;
    uint64_t secret;
    /* `region_fd` is -1 for a withdrawal. It is closed afterwards, and so is the connection. */
    void (*receive)(void *context, struct ucred sender, int region_fd);
    void *context;
    int pending[MAX_PENDING]; /* connected, but with no message yet */
    size_t pending_count;
};

/* Fills in up to MAX_PENDING + 1 descriptors to wait on, and returns how many. */
size_t registration_watch(const struct registration *registration, struct pollfd *fds);
/* Handles every message that is waiting. */
void registration_drain(struct registration *registration);

#endif

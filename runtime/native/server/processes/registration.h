/* Receives the agents' messages, in the order that they connected. */
#ifndef NATIVE_REGISTRATION_H
#define NATIVE_REGISTRATION_H

#include <poll.h>
#include <sys/socket.h>

#include "runtime/common/native_launch.h"

enum { MAX_PENDING = 64 };

/* Both descriptors are closed afterwards. */
struct agent_message {
    struct ucred sender;
    uint64_t order;            /* enum launch_order */
    int connection, region_fd; /* the second may be -1 */
};

struct registration {
    int listener;
    uint64_t secret;
    void (*receive)(void *context, const struct agent_message *message);
    void *context;
    int pending[MAX_PENDING]; /* connected, but with no message yet */
    size_t pending_count;
};

/* Fills in up to MAX_PENDING + 1 descriptors to wait on, and returns how many. */
size_t registration_watch(const struct registration *registration, struct pollfd *fds);
/* Handles every message that is waiting. */
void registration_drain(struct registration *registration);

#endif

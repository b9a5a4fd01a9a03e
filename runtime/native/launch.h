/*
 * How the agents in a tree of processes reach their server.
 *
 * `gctop run` listens on the abstract socket gctop-native-NAME, and starts the server with that on
 * descriptor 3 and a pidfd of the command on 4. It gives the server and the command
 *
 *     GCTOP_NATIVE=NAME,SECRET,PID,UID,ALONE[,PATTERN...]
 *
 * with the numbers in hexadecimal. Each PATTERN names executables or libraries with a better agent.
 * An agent connects, sends one message and hangs up. With the descriptor of a region the message
 * asks to be served; without, to be served no longer. The server hangs up once that is done.
 */
#ifndef NATIVE_LAUNCH_H
#define NATIVE_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "runtime/native/region.h"

#define LAUNCH_VARIABLE "GCTOP_NATIVE"
/* An upgrade can put a new agent under an old server. Raise the 1 when the region changes. */
#define LAUNCH_LAYOUT (UINT64_C(1) << 32 | sizeof(struct region))

struct launch {
    uint64_t name;   /* anyone can list it */
    uint64_t secret; /* proves descent from the command, under whatever user */
    pid_t command;
    uid_t uid;
    bool alone; /* --agent native */
    const char *patterns;
};

struct launch_message {
    uint64_t layout, secret;
};

/* False if the variable is absent or malformed. */
bool launch_read(struct launch *launch);

#endif

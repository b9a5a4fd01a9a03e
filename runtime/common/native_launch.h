/*
 * How the native agents in a tree of processes reach their server.
 *
 * `gctop run` listens on the abstract socket gctop-native-NAME, and starts the server with that on
 * descriptor 3 and a pidfd of the command on 4. It gives the server and the command
 *
 *     GCTOP_NATIVE=NAME,SECRET,PID,UID,ALONE[,PATTERN...]
 *
 * with the numbers in hexadecimal. Each PATTERN names executables or libraries with a better agent.
 * An agent connects and sends one message. The server hangs up once it has done what that asks.
 */
#ifndef COMMON_NATIVE_LAUNCH_H
#define COMMON_NATIVE_LAUNCH_H

#include <inttypes.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#define LAUNCH_VARIABLE "GCTOP_NATIVE"
/* Of the socket, and of each region's memfd. */
#define LAUNCH_NAME_FORMAT "gctop-native-%" PRIx64

enum { LAUNCH_LISTENER_FD = 3, LAUNCH_COMMAND_FD = 4, LAUNCH_VALUE_BYTES = 1024 };

struct launch {
    uint64_t name;   /* anyone can list it */
    uint64_t secret; /* proves descent from the command, under whatever user */
    pid_t command;
    uid_t uid;
    bool alone; /* --agent native */
    const char *patterns;
};

enum launch_order {
    LAUNCH_REGISTER,  /* the region whose descriptor comes with it */
    LAUNCH_WITHDRAW,  /* forget the process */
    LAUNCH_STEP_BACK, /* keep its region, but give up its socket */
    LAUNCH_SEND_LOCKS /* as runtime/common/other_locks.h describes */
};

struct launch_message {
    uint64_t layout, secret, order;
};

/* False if the variable is absent or malformed. */
bool launch_read(struct launch *launch);
/* The value that launch_read reads. */
void launch_format(const struct launch *launch, char value[static LAUNCH_VALUE_BYTES]);
/* Fills in the server's address, and returns its size. */
socklen_t launch_address(const struct launch *launch, struct sockaddr_un *address);

#endif

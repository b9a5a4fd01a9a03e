/* The listening socket PID.sock, and the folder that it lies in. */
#ifndef PROBE_ENDPOINT_H
#define PROBE_ENDPOINT_H

#include "runtime/probe/server/sock.h"

enum { SOCKET_PATH_BYTES = 108 };

struct endpoint {
    struct sock listener;
    pid_t pid;
    char chosen[SOCKET_PATH_BYTES]; /* $GCTOP_DIR, or "" */
    char spare[SOCKET_PATH_BYTES];  /* a folder of our own, if the usual name was taken */
    char path[SOCKET_PATH_BYTES];
    ino_t path_inode;
};

/* Reads the environment. Returns 0, or -ENAMETOOLONG. */
int endpoint_init(struct endpoint *endpoint, pid_t pid);
/* Binds, unless the socket is still in place. Returns 0 or a negative errno value. */
int endpoint_maintain(struct endpoint *endpoint);
void endpoint_close(struct endpoint *endpoint);

#endif

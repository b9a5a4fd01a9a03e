/*
 * A socket of ours in somebody else's process. A host may close every descriptor and open its own
 * under the same numbers, as daemons do, so each is known by its inode and checked before use.
 */
#ifndef PROBE_SOCK_H
#define PROBE_SOCK_H

#include <stdbool.h>
#include <sys/types.h>

struct sock {
    int fd;
    ino_t inode; /* 0 while closed */
};

/* Takes over a descriptor, or -1, and makes it non-blocking. False if there is none. */
bool sock_adopt(struct sock *sock, int fd);
bool sock_is_ours(const struct sock *sock);
/* Safe between fork and exec. */
void sock_close(struct sock *sock);
/* A new socket bound or connected to a path, or -1 with errno set. */
int sock_bind(const char *path);
int sock_connect(const char *path);
/* Whether the other end is this process's user, or root. */
bool sock_peer_is_trusted(int fd);

#endif

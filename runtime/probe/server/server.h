/*
 * The thread that answers monitors for one agent. It blocks every signal, never waits for a
 * monitor, and takes at most a fifth of a core however hard it is polled.
 */
#ifndef PROBE_SERVER_H
#define PROBE_SERVER_H

#include "runtime/probe/server/agent.h"

enum { MAX_PEERS = 128 };

struct server;

struct server_options {
    /* The process's GCTOP_MONITOR, or NULL, and whether its GCTOP_DEEP is 1. */
    const char *monitor;
    bool deep;
    /* If not 0, a connected socket to serve instead of listening; the thread ends with it. */
    int only_fd;
};

/* The options that this process's own environment gives. */
struct server_options server_options_from_environment(void);
/*
 * Returns 0 or a negative errno value. If `*server` is set all the same, only binding failed,
 * and the server tries again every second.
 */
int server_start(struct server **server, struct agent *agent, struct server_options options);
/*
 * Sends the final snapshots, removes the socket and frees the server. After a second it gives up
 * and returns false; the thread may then still be using the agent.
 */
bool server_finish(struct server *server);
/* Waits for a server with `only_fd` to end, and frees it. */
void server_wait(struct server *server);
/* In the child of a fork, where the thread is gone: closes the descriptors, and nothing else. */
void server_abandon(struct server *server);

#endif

/* A command that gctop starts, through `gctop run`, and ends if it still runs at the close. */
#ifndef SRC_SOURCE_LAUNCH_H
#define SRC_SOURCE_LAUNCH_H

#include "src/source/state.h"

struct launch;

struct launch_events {
    void (*output)(struct source *source, const char *bytes, size_t size);
    /* `status` is as a shell gives it. The command is still a zombie, so /proc has its name. */
    void (*ended)(struct source *source, int status);
};

/* `monitor` is the socket for its agents to call. NULL on a problem. */
struct launch *launch_start(struct source *source, const char *monitor,
                            const struct launch_events *events, struct problem *problem);
pid_t launch_pid(const struct launch *launch);
/* Whether it runs; after launch_terminate, whether any of its tree does. */
bool launch_runs(const struct launch *launch);
/* Sends SIGTERM to it, and a second later to its descendants. */
void launch_terminate(struct launch *launch);
void launch_kill(struct launch *launch);
/* Terminates it; five seconds later kills what is left, and says so. No event follows. */
void launch_close(struct launch *launch);

#endif

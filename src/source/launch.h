/* A command that gctop starts, through `gctop run`, and ends if it is still running at the close.
 */
#ifndef SRC_SOURCE_LAUNCH_H
#define SRC_SOURCE_LAUNCH_H

#include "src/source/source.h"

struct launch;

struct launch_events {
    void (*output)(struct source *source, const char *bytes, size_t size);
    /* `status` is as a shell gives it. */
    void (*ended)(struct source *source, int status);
};

/* `monitor` is the socket for its agents to call. NULL on a problem. */
struct launch *launch_start(struct source *source, const char *monitor,
                            const struct launch_events *events, struct problem *problem);
pid_t launch_pid(const struct launch *launch);
/* Asks it and its descendants to end, and kills those that take over five seconds. No event
 * follows. */
void launch_close(struct launch *launch);

#endif

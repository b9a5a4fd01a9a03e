/*
 * The processes that a command leaves running as it ends. One may be the daemon that it was run to
 * start, whose agent has yet to call. Another may be a helper, such as a port mapper, that never
 * will.
 */
#ifndef SRC_SOURCE_SURVIVORS_H
#define SRC_SOURCE_SURVIVORS_H

#include "src/source/state.h"

/* In rising order of how long each is worth waiting for. */
enum survivor {
    SURVIVOR_NONE,
    SURVIVOR_SERVER,  /* ours, which may report on a very short job only once that is over */
    SURVIVOR_UNCLEAR, /* a process in the middle of an exec, which shows no environment */
    SURVIVOR_HELPER,
    SURVIVOR_RUNTIME, /* an agent calls from it once it has started up */
    SURVIVOR_DAEMON   /* the command itself, forked */
};

/* The best that has no feed yet. They are known by `monitor`, the socket in their environment. */
enum survivor survivors_find(const struct source *source, const char *monitor,
                             const char *command_name);

#endif

/* Runs a source to its end, for a command that has no screen. */
#ifndef UI_CLI_SESSION_H
#define UI_CLI_SESSION_H

#include "src/source/source.h"

struct session {
    /* The session itself reports a target that stalls, misbehaves or sends no final snapshot. */
    void (*sample)(struct session *session, struct feed *feed);
    /* Optional: before a feed is freed, and before the source is closed. */
    void (*dropped)(struct session *session, struct feed *feed);
    void (*ending)(struct session *session);
    void *context;
    bool quiet;         /* says none of that */
    bool shows_samples; /* to a terminal or a pipe, where a line of progress would get in the way */

    struct source *source;
    uv_timer_t grace;
    bool catches_signals, interrupted, failed, shows_progress;
    int status, shown_percent;
    uint64_t began_ns;
};

/*
 * Returns the exit status once the source is done, session_end is called or a signal ends it. While
 * a recording is read a signal has its usual effect, since a part of it is no result.
 */
int session_run(struct session *session, const struct source_settings *settings);
void session_end(struct session *session, int status);
/* Ends it with status 1; but a command is left to finish first, and a failure of its own counts. */
void session_fail(struct session *session);

#endif

/* Runs a source to its end, for a command that has no screen. */
#ifndef UI_CLI_SESSION_H
#define UI_CLI_SESSION_H

#include "src/source/source.h"

struct session {
    /* Given. A session says by itself when a target stalls, misbehaves or ends with no last word.
     */
    void (*sample)(struct session *session, struct feed *feed);
    /* Optional: before a feed is freed, and before the source is closed. */
    void (*dropped)(struct session *session, struct feed *feed);
    void (*ending)(struct session *session);
    void *context;
    bool quiet;         /* says none of that */
    bool shows_samples; /* to a terminal or a pipe, where a line of progress would get in the way */

    struct source *source;
    uv_signal_t signals[3];
    uv_timer_t grace;
    bool interrupted, shows_progress;
    int status, shown_percent;
    uint64_t began_ns;
};

/* Returns the exit status once the source is done, session_end is called or a signal ends it. */
int session_run(struct session *session, const struct source_settings *settings);
void session_end(struct session *session, int status);

#endif

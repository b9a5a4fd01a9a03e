/* Runs a source to its end, and keeps what each of its processes did over that time. */
#ifndef UI_CLI_TOTALS_H
#define UI_CLI_TOTALS_H

#include "src/source/source.h"

struct totals {
    struct total {
        struct period *period; /* until it is closed */
        struct advisor *advisor;
        const struct sample *sample; /* as period_close gives it */
    } * all;
    size_t count;
    size_t idle_count; /* processes that were left out */
};

/*
 * Returns the session's status. A process with no collections and no waits, such as a wrapper
 * script, is left out of a tree that has others.
 */
int totals_gather(struct totals *totals, const struct source_settings *settings);
void totals_free(struct totals *totals);

#endif

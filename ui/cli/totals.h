/* Runs a source to its end, and keeps what its processes did over that time, in bounded memory. */
#ifndef UI_CLI_TOTALS_H
#define UI_CLI_TOTALS_H

#include "src/source/source.h"

struct totals {
    /* Given: of more processes than this, only their sum is kept. */
    size_t most;
    /*
     * Optional. If it is given nothing is added up: each process that does not fit is handed to it,
     * and the members of a tree are kept beside their sum.
     */
    void (*overflow)(void *context, const struct sample *totals);
    void *context;

    struct total {
        const struct sample *sample; /* as period_close gives it */
        size_t order;                /* in which they first appeared */
    } * all;
    size_t count;
    size_t idle_count; /* processes that were left out */
};

/*
 * Returns the session's status. A process with no collections and no waits, such as a wrapper
 * script, is left out where there are others.
 */
int totals_gather(struct totals *totals, const struct source_settings *settings);
void totals_free(struct totals *totals);

#endif

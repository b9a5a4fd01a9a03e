/* A process seen from outside, shown to the probe as an agent: the sampler, and a runtime's reader.
 */
#ifndef OUTSIDE_VIEW_H
#define OUTSIDE_VIEW_H

#include "runtime/outside/reader.h"

struct outside_view {
    struct agent agent;
    atomic_bool ended; /* the caller sets it once the process has */

    struct collector collector;
    struct stack_store stacks;
    struct wait_sampler sampler;
    struct reader_host host;
    const struct runtime_reader *reader;
    void *reader_state;
    bool is_watched, samples;
    uint64_t next_read_ns;
    char title[MAX_TEXT_BYTES], note[3 * MAX_TEXT_BYTES];
};

/*
 * The view starts zeroed. `better` says what a better way in would add, and is NULL for the usual
 * words. `refusal` is NULL unless the process's memory may not be read.
 */
void outside_view_open(struct outside_view *view, struct address_space *space, const char *better,
                       const char *refusal);
void outside_view_close(struct outside_view *view);

#endif

/* Counting from a chosen sample instead of from the agent's start: `z`, reports and diffs. */
#ifndef MODEL_BASELINE_H
#define MODEL_BASELINE_H

#include "src/model/sample.h"

/* It applies to the samples that continue `start`. */
struct baseline {
    const struct sample *start;
    /* Each row as it was at the start, or when it was first seen. */
    struct row_index rows[MAX_TABLES];
    bool late[MAX_TABLES]; /* some were first seen later */
};

struct baseline *baseline_new(const struct sample *start);
void baseline_free(struct baseline *baseline);
/* Notes the rows of cut tables that the baseline has not seen yet. */
void baseline_notice(struct baseline *baseline, const struct sample *sample);
/*
 * A copy of the sample with its counters, clocks and derived totals taken from the baseline on.
 * A longest time stays only if it was set since.
 */
struct sample *baseline_subtract(struct baseline *baseline, const struct sample *sample);

#endif

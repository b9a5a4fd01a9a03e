/* Counting from a chosen sample instead of from the agent's start: `z`, reports and diffs. */
#ifndef MODEL_BASELINE_H
#define MODEL_BASELINE_H

#include "src/model/sample.h"

struct baseline {
    struct sample *start;
    /* By table and key: each row as it was at the start, or when it was first seen. */
    json_t *rows[TABLE_COUNT];
    bool late[TABLE_COUNT]; /* some were first seen later */
};

struct baseline *baseline_new(struct sample *start);
void baseline_free(struct baseline *baseline);
/* Whether the sample's counters go on from the baseline's. */
bool baseline_applies(const struct baseline *baseline, const struct sample *sample);
/* Notes the rows of cut tables that the baseline has not seen yet. */
void baseline_notice(struct baseline *baseline, const struct sample *sample);
/*
 * A copy of the sample with its counters, clocks and derived totals taken from the baseline on.
 * A longest time stays only if it was set since. Where rows count from when they were first seen,
 * the table's `about` has "from_first_seen".
 */
struct sample *baseline_subtract(struct baseline *baseline, const struct sample *sample);

#endif

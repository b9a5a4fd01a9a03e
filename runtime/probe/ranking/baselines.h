/*
 * Every row's counters as they stood at the last two polls, so that a whole population can be
 * ranked by growth. All monitors share them: a poll that closely follows another measures from
 * the older baseline, so its window is never vanishingly short.
 */
#ifndef PROBE_BASELINES_H
#define PROBE_BASELINES_H

#include "runtime/probe/counters/table.h"

struct baselines {
    uint64_t *values; /* for each slot: a serial, then two sets of counters */
    size_t slots;
    size_t counters[MAX_COLUMNS], counter_count;
    uint64_t taken_ns[2];
    int newest;
    bool taking;        /* this poll renews the newest set */
    int base;           /* the set that this poll measures from */
    uint64_t window_ns; /* 0 if there is nothing to measure from */
};

void baselines_begin(struct baselines *baselines, const struct table *table, size_t slots);
void baselines_take(struct baselines *baselines, size_t slot, const struct row *row);
/* How much a counter has grown in the window; 0 for any other column. */
uint64_t baselines_growth(const struct baselines *baselines, size_t slot, const struct row *row,
                          size_t column);
void baselines_free(struct baselines *baselines);

#endif

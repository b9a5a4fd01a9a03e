/*
 * Every row's counters as they stood at the last two polls, so that a whole population can be
 * ranked by growth. All monitors share them: a poll that closely follows another measures from
 * the older mark, so its window is never vanishingly short.
 */
#ifndef PROBE_MARKS_H
#define PROBE_MARKS_H

#include "runtime/probe/table.h"

struct marks {
    uint64_t *values; /* for each slot: a serial, then two sets of counters */
    size_t slots;
    size_t counters[MAX_COLUMNS], counter_count;
    uint64_t taken_ns[2];
    int newest;
    bool taking;        /* this poll renews the newest set */
    int base;           /* the set that this poll measures from */
    uint64_t window_ns; /* 0 if there is nothing to measure from */
};

void marks_begin(struct marks *marks, const struct table *table, size_t slots);
void marks_take(struct marks *marks, size_t slot, const struct row *row);
/* How much a counter has grown in the window; 0 for any other column. */
uint64_t marks_growth(const struct marks *marks, size_t slot, const struct row *row, size_t column);
void marks_free(struct marks *marks);

#endif

/* Every row's counters at the last two baselines, for a table that is read whole at each poll. */
#ifndef PROBE_BASELINES_H
#define PROBE_BASELINES_H

#include "runtime/probe/counters/table.h"
#include "runtime/probe/ranking/growth_window.h"

struct baselines {
    uint64_t *values; /* for each slot: a serial, then two sets of counters */
    size_t slots;
    size_t counters[MAX_COLUMNS], counter_count;
    struct growth_window window;
};

void baselines_begin(struct baselines *baselines, const struct table *table, size_t slots);
void baselines_take(struct baselines *baselines, size_t slot, const struct row *row);
/* What a counter of that row was at the start of the window; 0 for a new row. */
uint64_t baselines_value(const struct baselines *baselines, size_t slot, uint64_t serial,
                         size_t column);
void baselines_free(struct baselines *baselines);

#endif

#include "runtime/probe/ranking/baselines.h"

#include <stdlib.h>
#include <string.h>

#define MIN_WINDOW_NS (80 * NS_PER_MS)

static size_t stride(const struct baselines *baselines)
{
    return 1 + 2 * baselines->counter_count;
}

static uint64_t *set_of(const struct baselines *baselines, size_t slot, int set)
{
    return baselines->values + slot * stride(baselines) + 1 + set * baselines->counter_count;
}

void baselines_begin(struct baselines *baselines, const struct table *table, size_t slots)
{
    baselines->counter_count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_COUNTER)
            baselines->counters[baselines->counter_count++] = i;

    if (slots > baselines->slots) {
        uint64_t *values = realloc(baselines->values, slots * stride(baselines) * sizeof *values);
        if (!values) {
            baselines_free(baselines);
            return;
        }
        memset(values + baselines->slots * stride(baselines), 0,
               (slots - baselines->slots) * stride(baselines) * sizeof *values);
        baselines->values = values;
        baselines->slots = slots;
    }

    /* A table with no slots may just not be filled yet, and its first rows are then not new. */
    uint64_t now_ns = clock_now_ns();
    baselines->taking = slots && now_ns - baselines->taken_ns[baselines->newest] >= MIN_WINDOW_NS;
    if (baselines->taking) {
        baselines->newest = !baselines->newest;
        baselines->taken_ns[baselines->newest] = now_ns;
    }
    baselines->base = baselines->taking || baselines->taken_ns[!baselines->newest]
                          ? !baselines->newest
                          : baselines->newest;
    baselines->window_ns =
        baselines->taken_ns[baselines->base] ? now_ns - baselines->taken_ns[baselines->base] : 0;
}

void baselines_take(struct baselines *baselines, size_t slot, const struct row *row)
{
    if (!baselines->taking)
        return;
    uint64_t *serial = baselines->values + slot * stride(baselines);
    if (*serial != row->serial) {
        memset(serial, 0, stride(baselines) * sizeof *serial);
        *serial = row->serial;
    }
    uint64_t *set = set_of(baselines, slot, baselines->newest);
    for (size_t i = 0; i < baselines->counter_count; i++)
        set[i] =
            row_has(row, baselines->counters[i]) ? row->cells[baselines->counters[i]].number : 0;
}

uint64_t baselines_growth(const struct baselines *baselines, size_t slot, const struct row *row,
                          size_t column)
{
    size_t i = 0;
    while (i < baselines->counter_count && baselines->counters[i] != column)
        i++;
    if (!baselines->window_ns || i == baselines->counter_count)
        return 0;
    bool same_row = baselines->values[slot * stride(baselines)] == row->serial;
    uint64_t now = row->cells[column].number;
    uint64_t before = same_row ? set_of(baselines, slot, baselines->base)[i] : 0;
    return now > before ? now - before : 0;
}

void baselines_free(struct baselines *baselines)
{
    free(baselines->values);
    *baselines = (struct baselines){0};
}

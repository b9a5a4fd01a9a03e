#include "runtime/probe/ranking/baselines.h"

#include <stdlib.h>
#include <string.h>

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

    growth_window_advance(&baselines->window, slots);
}

void baselines_take(struct baselines *baselines, size_t slot, const struct row *row)
{
    if (!baselines->window.taking)
        return;
    uint64_t *serial = baselines->values + slot * stride(baselines);
    if (*serial != row->serial) {
        memset(serial, 0, stride(baselines) * sizeof *serial);
        *serial = row->serial;
    }
    uint64_t *set = set_of(baselines, slot, baselines->window.newest);
    for (size_t i = 0; i < baselines->counter_count; i++)
        set[i] =
            row_has(row, baselines->counters[i]) ? row->cells[baselines->counters[i]].number : 0;
}

uint64_t baselines_value(const struct baselines *baselines, size_t slot, uint64_t serial,
                         size_t column)
{
    size_t i = 0;
    while (baselines->counters[i] != column)
        i++;
    bool same_row = baselines->values[slot * stride(baselines)] == serial;
    return same_row ? set_of(baselines, slot, baselines->window.base)[i] : 0;
}

void baselines_free(struct baselines *baselines)
{
    free(baselines->values);
    *baselines = (struct baselines){0};
}

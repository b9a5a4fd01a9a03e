#include "runtime/probe/marks.h"

#include <stdlib.h>
#include <string.h>

#define MIN_WINDOW_NS (80 * NS_PER_MS)

static size_t stride(const struct marks *marks)
{
    return 1 + 2 * marks->counter_count;
}

static uint64_t *set_of(const struct marks *marks, size_t slot, int set)
{
    return marks->values + slot * stride(marks) + 1 + set * marks->counter_count;
}

void marks_begin(struct marks *marks, const struct table *table, size_t slots)
{
    marks->counter_count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_COUNTER)
            marks->counters[marks->counter_count++] = i;

    if (slots > marks->slots) {
        uint64_t *values = realloc(marks->values, slots * stride(marks) * sizeof *values);
        if (!values) {
            marks_free(marks);
            return;
        }
        memset(values + marks->slots * stride(marks), 0,
               (slots - marks->slots) * stride(marks) * sizeof *values);
        marks->values = values;
        marks->slots = slots;
    }

    /* A table with no slots may just not be filled yet, and its first rows are then not new. */
    uint64_t now_ns = clock_now_ns();
    marks->taking = slots && now_ns - marks->taken_ns[marks->newest] >= MIN_WINDOW_NS;
    if (marks->taking) {
        marks->newest = !marks->newest;
        marks->taken_ns[marks->newest] = now_ns;
    }
    marks->base = marks->taking || marks->taken_ns[!marks->newest] ? !marks->newest : marks->newest;
    marks->window_ns = marks->taken_ns[marks->base] ? now_ns - marks->taken_ns[marks->base] : 0;
}

void marks_take(struct marks *marks, size_t slot, const struct row *row)
{
    if (!marks->taking)
        return;
    uint64_t *serial = marks->values + slot * stride(marks);
    if (*serial != row->serial) {
        memset(serial, 0, stride(marks) * sizeof *serial);
        *serial = row->serial;
    }
    uint64_t *set = set_of(marks, slot, marks->newest);
    for (size_t i = 0; i < marks->counter_count; i++)
        set[i] = row_has(row, marks->counters[i]) ? row->cells[marks->counters[i]].number : 0;
}

uint64_t marks_growth(const struct marks *marks, size_t slot, const struct row *row, size_t column)
{
    size_t i = 0;
    while (i < marks->counter_count && marks->counters[i] != column)
        i++;
    if (!marks->window_ns || i == marks->counter_count)
        return 0;
    bool same_row = marks->values[slot * stride(marks)] == row->serial;
    uint64_t now = row->cells[column].number;
    uint64_t before = same_row ? set_of(marks, slot, marks->base)[i] : 0;
    return now > before ? now - before : 0;
}

void marks_free(struct marks *marks)
{
    free(marks->values);
    *marks = (struct marks){0};
}

#include "runtime/probe/counters/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *table_name(const struct table *const tables[TABLE_RANKED], enum table_id id)
{
    static const char *const names[TABLE_COUNT] = {[TABLE_HEAPS] = "heaps",
                                                   [TABLE_LOCKS] = "locks",
                                                   [TABLE_THREADS] = "threads",
                                                   [TABLE_STORES] = "stores",
                                                   [TABLE_WAITS] = "waits",
                                                   [TABLE_HOLDERS] = "holders",
                                                   [TABLE_ALLOCATIONS] = "allocations",
                                                   [TABLE_GC] = "gc",
                                                   [TABLE_REASONS] = "reasons",
                                                   [TABLE_PHASES] = "phases",
                                                   [TABLE_GAUGES] = "gauges"};
    return names[id] ? names[id] : tables && tables[id] ? tables[id]->name : NULL;
}

bool table_read(const struct table *table, size_t slot, bool wants_text, struct row *row)
{
    row->serial = 0;
    row->destroyed = row->apart = false;
    row->wants_text = wants_text;
    row->known = 0;
    row->history = NULL;
    row->depth = row->scratch_used = 0;
    bool filled = table->read(table->context, slot, row);
    row->known &= ~table->omitted;
    return filled;
}

int table_find_column(const struct table *table, const char *key)
{
    for (size_t i = 0; key && i < table->column_count; i++)
        if (strcmp(table->columns[i].key, key) == 0)
            return (int)i;
    return -1;
}

void row_set_stack(struct row *row, size_t column, const char *const *frames, size_t depth)
{
    row->depth = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    if (depth)
        memmove((void *)row->frames, (const void *)frames, row->depth * sizeof *frames);
    row_text(row, column, depth ? row->frames[0] : NULL);
}

void row_format(struct row *row, size_t column, const char *format, ...)
{
    size_t room = sizeof row->scratch - row->scratch_used;
    if (room < 2)
        return;
    char *text = row->scratch + row->scratch_used;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, room < MAX_TEXT_BYTES ? room : MAX_TEXT_BYTES, format, arguments);
    va_end(arguments);
    row->scratch_used += strlen(text) + 1;
    row_text(row, column, text);
}

#include "runtime/probe/counters/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const table_names[TABLE_COUNT] = {"heaps", "locks", "threads", "stores",
                                              "waits", "gc",    "reasons", "phases"};

bool table_read(const struct table *table, size_t slot, bool wants_text, struct row *row)
{
    row->serial = 0;
    row->destroyed = false;
    row->wants_text = wants_text;
    row->known = 0;
    row->history = NULL;
    row->scratch_used = 0;
    return table->read(table->context, slot, row);
}

int table_column(const struct table *table, const char *key)
{
    for (size_t i = 0; key && i < table->column_count; i++)
        if (strcmp(table->columns[i].key, key) == 0)
            return (int)i;
    return -1;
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

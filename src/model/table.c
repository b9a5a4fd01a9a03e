#include "src/model/table.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

/* The descriptor, with what a grouping takes from its family. */
static struct table inherit(enum table_id id)
{
    struct table own = table_descriptors[id];
    struct table table = own.family ? table_descriptors[own.family] : own;
    table.id = id;
    table.family = own.family ? own.family : id;
    table.name = own.name;
    table.grouping = own.grouping;
    table.ranked = own.ranked;
    table.optional = own.optional;
    memcpy(table.identity, own.identity, sizeof table.identity);
    return table;
}

static const struct table *complete(enum table_id id)
{
    struct table descriptor = inherit(id);
    struct table *table = table_copy(&descriptor);
    FOR_COLUMNS (column, &descriptor)
        if (column->kind == COUNTER && column->unit != UNIT_HIST)
            table_add_rate(table, column->id, PRIORITY_HIDDEN);
    return table;
}

const struct table *table_builtin(enum table_id id)
{
    static const struct table *completed[TABLE_AGENT];
    if (!completed[id])
        completed[id] = complete(id);
    return completed[id];
}

enum table_id table_builtin_named(const char *name)
{
    for (enum table_id id = TABLE_NONE + 1; name && id < TABLE_AGENT; id++)
        if (strcasecmp(table_descriptors[id].name, name) == 0)
            return id;
    return TABLE_NONE;
}

enum table_id table_grouping(enum table_id family, const char *name)
{
    for (enum table_id id = TABLE_NONE + 1; name && id < TABLE_AGENT; id++) {
        const struct table *table = table_builtin(id);
        if (table->family == family && table->grouping && strcasecmp(table->grouping, name) == 0)
            return id;
    }
    return TABLE_NONE;
}

struct table *table_copy(const struct table *table)
{
    struct table *copy = must(malloc(sizeof *copy));
    *copy = *table;
    copy->references = 1;
    copy->texts = (struct arena){0};
    copy->name = arena_text(&copy->texts, table->name);
    copy->title = arena_text(&copy->texts, table->title);
    copy->pane = arena_text(&copy->texts, table->pane);
    copy->columns = must(malloc(sizeof *copy->columns));
    copy->column_count = 0;
    memset(copy->places, 0, sizeof copy->places);
    FOR_COLUMNS (column, table)
        table_add_column(copy, *column);
    return copy;
}

const struct column *table_add_column(struct table *table, struct column column)
{
    size_t index = table->column_count;
    const char *key = column.key ? column.key : column_key(column.id);
    if (index == MAX_TABLE_COLUMNS || table_column_by_key(table, key))
        return NULL;
    if (!column.id)
        column.id = column_id_of(key);
    if (column.id && column.id < COL_OTHER) {
        table->places[column.id] = (uint8_t)(index + 1);
        column.key = column_key(column.id);
    } else {
        column.id = COL_OTHER + index;
        column.key = arena_text(&table->texts, key);
    }
    column.label = arena_text(&table->texts, column.label);
    column.help = arena_text(&table->texts, column.help);
    struct column *columns = must(reallocarray((void *)table->columns, index + 1, sizeof column));
    columns[table->column_count++] = column;
    table->columns = columns;
    return &columns[index];
}

void table_add_rate(struct table *table, enum column_id counter_id, int priority)
{
    const struct column *counter = table_column(table, counter_id);
    bool share = counter->unit == UNIT_NS;
    struct arena texts = {0};
    table_add_column(table,
                     (struct column){
                         .key = arena_join(&texts, counter->key, "_per_s"),
                         .label = arena_join(&texts, counter->label, share ? "%" : "/s"),
                         .help = arena_join(&texts, counter->help,
                                            share ? " (share of the time now)" : " (a second)"),
                         .unit = share ? UNIT_SHARE : counter->unit,
                         .kind = RATE,
                         .priority = priority,
                         .of = counter_id,
                         .appended = counter->appended,
                     });
    arena_free(&texts);
}

const struct table *table_retain(const struct table *table)
{
    ((struct table *)table)->references++;
    return table;
}

void table_release(const struct table *shared)
{
    struct table *table = (struct table *)shared;
    if (!table || --table->references)
        return;
    arena_free(&table->texts);
    free((void *)table->columns);
    free(table);
}

const struct column *table_column(const struct table *table, enum column_id id)
{
    size_t place = id < COL_OTHER ? table->places[id] : id - COL_OTHER + 1;
    return place && place <= table->column_count && table->columns[place - 1].id == id
               ? &table->columns[place - 1]
               : NULL;
}

const struct column *table_column_by_key(const struct table *table, const char *key)
{
    FOR_COLUMNS (column, table)
        if (*column->key == *key && strcmp(column->key, key) == 0)
            return column;
    return NULL;
}

static bool answers_to(const struct column *column, const char *name)
{
    return strcasecmp(column->key, name) == 0 || strcasecmp(column->label, name) == 0 ||
           (column->old_label && strcasecmp(column->old_label, name) == 0);
}

const struct column *table_column_named(const struct table *table, const char *name)
{
    const struct column *found = table_column_by_key(table, name);
    size_t length = strlen(table->name);
    FOR_COLUMNS (column, table)
        if (!found && answers_to(column, name))
            found = column;
    if (!found && strncasecmp(name, table->name, length) == 0 && name[length] == '.')
        return table_column_named(table, name + length + 1);
    return found;
}

enum column_id table_rate_of(const struct table *table, enum column_id counter)
{
    FOR_COLUMNS (column, table)
        if (column->kind == RATE && column->of == counter)
            return column->id;
    return COL_NONE;
}

bool table_is_object(const struct table *table)
{
    return !table->identity[0];
}

bool table_is_identified_by(const struct table *table, enum column_id id)
{
    return id && (table->identity[0] == id || table->identity[1] == id);
}

bool table_is_agent_column(const struct table *table, const struct column *column)
{
    return table->id >= TABLE_AGENT ||
           (size_t)(column - table->columns) >= table_builtin(table->id)->column_count;
}

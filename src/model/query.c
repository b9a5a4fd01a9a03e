#include "src/model/query.h"

#include <stdio.h>
#include <string.h>

/* Beside a grouping, a few instances name the very lock that is hot. */
enum { HOTTEST_INSTANCES = 5, DETAILED_INSTANCES = 50, MAX_POLLED_TERMS = 4 };

void query_init(struct query *query, size_t limit)
{
    *query = (struct query){.groupings[TABLE_LOCKS] = TABLE_LOCK_CLASSES};
    query_limit(query, limit);
}

void query_limit(struct query *query, size_t limit)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        query->limits[i] = limit;
}

/* The built-in table that "TABLE.REST" names, or TABLE_NONE. `rest` is then all of the text. */
static enum table_id split_table(const char *text, const char **rest)
{
    char prefix[32];
    size_t length = strcspn(text, ".");
    snprintf(prefix, sizeof prefix, "%.*s", (int)length, text);
    enum table_id table = text[length] ? table_builtin_named(prefix) : TABLE_NONE;
    *rest = table ? text + length + 1 : text;
    return table ? table_builtin(table)->family : TABLE_NONE;
}

void query_sort_by(struct query *query, const char *text)
{
    const char *field;
    enum table_id table = split_table(text, &field);
    /* The pane that is called GC lists reasons. */
    if (table == TABLE_GC)
        table = TABLE_REASONS;
    struct order *order = table ? &query->orders[table] : &query->any_order;
    *order = (struct order){0};
    snprintf(order->name, sizeof order->name, "%s", field);
}

bool query_group_by(struct query *query, const char *text)
{
    const char *by;
    enum table_id family = split_table(text, &by);
    family = family ? family : TABLE_LOCKS;
    enum table_id grouping = table_grouping(family, by);
    if (grouping)
        query->groupings[family] = grouping;
    return grouping;
}

static bool name_fields(const struct table *table, struct problem *problem)
{
    problem_set(problem, "%s; %s has", problem->text, table->name);
    FOR_COLUMNS (column, table)
        problem_set(problem, "%s %s", problem->text, column->key);
    return false;
}

static bool check_own_order(const struct query *query, const struct table *table,
                            struct problem *problem)
{
    const char *name = query->orders[table->id].name;
    if (!*name || table_column_named(table, name))
        return true;
    problem_set(problem, "cannot sort by \"%s\"", name);
    return name_fields(table, problem);
}

bool query_check_order(const struct query *query, const struct table *table,
                       struct problem *problem)
{
    const char *name = query->any_order.name;
    if (!*name || table_column_named(table, name))
        return check_own_order(query, table, problem);
    problem_set(problem, "cannot sort by \"%s\"", name);
    return name_fields(table, problem);
}

static bool check_orders(const struct query *query, const struct schema *schema,
                         struct problem *problem)
{
    const char *name = query->any_order.name;
    bool found = !*name || table_column_named(table_builtin(TABLE_TARGETS), name);
    FOR_TABLES (table, schema) {
        found |= table->default_sort && table_column_named(table, name);
        if (!check_own_order(query, table, problem))
            return false;
    }
    if (found)
        return true;
    problem_set(problem, "cannot sort by \"%s\": no table has that field", name);
    FOR_TABLES (table, schema)
        if (table->id == TABLE_HEAPS || table->id == TABLE_LOCKS || table->id >= TABLE_AGENT)
            name_fields(table, problem);
    return false;
}

/* The names that --pane takes besides those of tables. */
static bool is_pane_of_its_own(const char *name)
{
    return !*name || strcasecmp(name, "summary") == 0 || strcasecmp(name, "advice") == 0;
}

static bool check_pane(const struct query *query, const struct schema *schema,
                       struct problem *problem)
{
    const struct table *named = schema_table_named(schema, query->pane);
    if (is_pane_of_its_own(query->pane) || (named && named->family == named->id))
        return true;
    problem_set(problem, "--pane %s: there is no such pane; there are overview, summary",
                query->pane);
    FOR_TABLES (table, schema)
        if (table->family == table->id)
            problem_set(problem, "%s, %s", problem->text, table->name);
    return problem_set(problem, "%s and advice", problem->text);
}

bool query_check(const struct query *query, const struct schema *schema, struct problem *problem)
{
    FOR_TABLES (table, schema) {
        enum table_id grouping = query->groupings[table->id];
        if (grouping && !schema->offered[grouping])
            return problem_set(problem, "this runtime's agent cannot add up %s by %s", table->name,
                               table_builtin(grouping)->grouping);
    }
    return check_orders(query, schema, problem) && check_pane(query, schema, problem);
}

bool query_is_runtime_specific(const struct query *query)
{
    bool specific = strchr(query->any_order.name, '.') ||
                    !(is_pane_of_its_own(query->pane) || table_builtin_named(query->pane));
    for (size_t i = 0; i < MAX_TABLES; i++)
        specific |= strchr(query->orders[i].name, '.') ||
                    (query->groupings[i] && table_builtin(query->groupings[i])->optional);
    return specific;
}

const struct pattern *query_pattern(const struct query *query, enum table_id family)
{
    return query->patterns && *query->patterns[family].terms ? &query->patterns[family] : NULL;
}

bool query_filters(const struct query *query, enum table_id family)
{
    return *query->filter || query_pattern(query, family);
}

const struct table *query_table(const struct query *query, const struct schema *schema,
                                enum table_id family)
{
    enum table_id grouping = query->groupings[family];
    return schema->tables[grouping && schema->offered[grouping] ? grouping : family];
}

const struct column *query_chosen_order(const struct query *query, const struct table *table)
{
    const char *name = query->orders[table->family].name;
    const struct column *column = *name ? table_column_named(table, name) : NULL;
    if (!column && *query->any_order.name && table->default_sort)
        column = table_column_named(table, query->any_order.name);
    return column;
}

const struct column *query_order(const struct query *query, const struct table *table,
                                 bool *ascending)
{
    const struct column *column = query_chosen_order(query, table);
    if (!column)
        column = table_column(table, table->default_sort);
    bool from_smallest = column && (column->unit == UNIT_TEXT || column->id == COL_AGO_NS ||
                                    column->id == COL_PID || column->id == COL_PPID);
    *ascending = from_smallest != query->orders[table->family].reversed;
    return column;
}

static bool is_filled(const struct rows *rows, const struct column *column)
{
    FOR_ROWS (row, rows)
        if (row_has(row, column_basis(column)))
            return true;
    return false;
}

const struct column *query_order_in(const struct query *query, const struct sample *sample,
                                    enum table_id id, bool *ascending)
{
    const struct table *table = sample->schema->tables[id];
    const struct rows *rows = sample_rows(sample, id);
    const struct column *sort = query_order(query, table, ascending), *best = NULL;
    if (!sort || query_chosen_order(query, table))
        return sort;
    /* The last moment of a program says little about it. */
    if (sort->kind == RATE && sample->final)
        sort = table_column(table, sort->of);
    if (!rows->count || is_filled(rows, sort))
        return sort;
    FOR_COLUMNS (column, table)
        if (column->unit >= UNIT_COUNT && column->unit != UNIT_ID &&
            column->priority < (best ? best->priority : PRIORITY_HIDDEN) && is_filled(rows, column))
            best = column;
    return best ? best : sort;
}

bool query_is_partial(const struct query *query, const struct sample *sample, enum table_id id,
                      size_t shown)
{
    const struct table *table = sample->schema->tables[id];
    bool ascending;
    const struct column *column = query_order_in(query, sample, id, &ascending);
    if (!sample->schema->recorded || !table->ranked || !column || !shown ||
        sample_is_whole(sample, id))
        return false;
    struct selection wanted = selection_by(table, column, shown);
    const struct selection *kept = selections_find(sample->schema->recorded, &wanted);
    return ascending || query_filters(query, table->family) || !kept || kept->limit < shown;
}

static struct selection select_in_order(const struct query *query, const struct table *table,
                                        size_t limit)
{
    bool ascending;
    struct selection selection = selection_by(table, query_order(query, table, &ascending), limit);
    selection.ascending = ascending;
    selection.keep = query->kept[table->id];
    return selection;
}

/* An agent takes one plain text, so each text that a pattern wants is a selection of its own. */
static void select_filtered(const struct query *query, struct selection selection,
                            struct selections *selections)
{
    const struct pattern *pattern = query_pattern(query, selection.table->family);
    size_t wanted = pattern_count_wanted(pattern);
    if (*query->filter || !wanted || wanted > MAX_POLLED_TERMS) {
        selection.filter = *query->filter ? query->filter : NULL;
        selections_add(selections, selection);
        return;
    }
    for (selection.filter = NULL; (selection.filter = pattern_next(pattern, selection.filter));)
        if (*selection.filter != '!')
            selections_add(selections, selection);
}

void query_select(const struct query *query, const struct schema *schema,
                  struct selections *selections)
{
    const struct table *locks = schema->tables[TABLE_LOCKS];
    FOR_TABLES (table, schema) {
        if (!schema->offered[table->id] || table->family != table->id || !query->limits[table->id])
            continue;
        struct selection selection =
            select_in_order(query, query_table(query, schema, table->id), query->limits[table->id]);
        select_filtered(query, selection, selections);
    }

    const struct table *opened = query->detail ? query->detail->table : NULL;
    if (opened && opened->family == TABLE_LOCKS && opened->id != TABLE_LOCKS) {
        struct selection members = select_in_order(query, locks, DETAILED_INSTANCES);
        members.within = query->detail;
        selections_add(selections, members);
    } else if (query->limits[TABLE_LOCKS] && query_table(query, schema, TABLE_LOCKS) != locks) {
        struct selection hottest =
            selection_by(locks, table_column(locks, COL_WAIT_NS_PER_S), HOTTEST_INSTANCES);
        hottest.keep = query->kept[TABLE_LOCKS];
        selections_add(selections, hottest);
    }
}

#include "src/model/query.h"

#include <stdlib.h>
#include <string.h>

/* Beside a grouping, a few instances name the very lock that is hot. */
enum { HOTTEST_INSTANCES = 5, MAX_SELECTIONS = 16 };

void query_init(struct query *query, size_t limit)
{
    *query = (struct query){.lock_table = TABLE_LOCK_CLASSES};
    query_limit(query, limit);
}

void query_limit(struct query *query, size_t limit)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        query->limits[i] = limit;
}

void query_sort_by(struct query *query, const char *text)
{
    char prefix[32];
    size_t length = strcspn(text, ".");
    snprintf(prefix, sizeof prefix, "%.*s", (int)length, text);
    enum table_id table = text[length] ? tables_find(prefix) : TABLE_COUNT;
    /* The pane that is called GC lists reasons. */
    if (table == TABLE_GC)
        table = TABLE_REASONS;
    struct order *order =
        table == TABLE_COUNT ? &query->any_order : &query->orders[tables[table].family];
    *order = (struct order){0};
    snprintf(order->name, sizeof order->name, "%s",
             table == TABLE_COUNT ? text : text + length + 1);
}

static bool name_fields(const struct schema *schema, enum table_id table, struct problem *problem)
{
    problem_set(problem, "%s; %s has", problem->text, tables[table].name);
    FOR_COLUMNS (column, schema, table)
        problem_set(problem, "%s %s", problem->text, column->key);
    return false;
}

bool query_check_sort(const struct query *query, const struct schema *schema,
                      struct problem *problem)
{
    bool found = !*query->any_order.name;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const char *name = query->orders[table].name;
        found |= tables[table].default_sort && schema_column(schema, table, query->any_order.name);
        if (*name && !schema_column(schema, table, name)) {
            problem_set(problem, "cannot sort by \"%s\"", name);
            return name_fields(schema, table, problem);
        }
    }
    if (found)
        return true;
    problem_set(problem, "cannot sort by \"%s\": no table has that field", query->any_order.name);
    name_fields(schema, TABLE_HEAPS, problem);
    return name_fields(schema, TABLE_LOCKS, problem);
}

bool query_sorts_by_extra(const struct query *query)
{
    bool extra = strchr(query->any_order.name, '.');
    for (size_t i = 0; i < TABLE_COUNT; i++)
        extra |= strchr(query->orders[i].name, '.') != NULL;
    return extra;
}

enum table_id query_table(const struct query *query, enum table_id table)
{
    return table == TABLE_LOCKS ? query->lock_table : table;
}

static const struct column *chosen_order(const struct query *query, const struct schema *schema,
                                         enum table_id table)
{
    const struct order *order = &query->orders[tables[table].family];
    const struct column *column = *order->name ? schema_column(schema, table, order->name) : NULL;
    if (!column && *query->any_order.name && tables[table].default_sort)
        column = schema_column(schema, table, query->any_order.name);
    return column;
}

const struct column *query_order(const struct query *query, const struct schema *schema,
                                 enum table_id table, bool *ascending)
{
    const struct column *column = chosen_order(query, schema, table);
    if (!column && tables[table].default_sort)
        column = schema_column(schema, table, tables[table].default_sort);
    bool from_smallest = column && (column->unit == UNIT_TEXT || !strcmp(column->key, "ago_ns") ||
                                    (column->unit == UNIT_ID && table == TABLE_TARGETS));
    *ascending = from_smallest != query->orders[tables[table].family].reversed;
    return column;
}

static bool is_filled(const json_t *rows, const struct column *column)
{
    const char *key = column->kind == RATE ? column->of : column->key;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), key))
            return true;
    return false;
}

const struct column *query_order_in(const struct query *query, const struct sample *sample,
                                    enum table_id table, bool *ascending)
{
    const json_t *rows = sample_table(sample, table);
    const struct column *sort = query_order(query, sample->schema, table, ascending);
    if (!sort || chosen_order(query, sample->schema, table))
        return sort;
    /* The last moment of a program says little about it. */
    if (sort->kind == RATE && sample_is_final(sample))
        sort = schema_column(sample->schema, table, sort->of);
    if (!json_array_size(rows) || is_filled(rows, sort))
        return sort;
    const struct column *best = NULL;
    FOR_COLUMNS (column, sample->schema, table)
        if (column->unit >= UNIT_COUNT &&
            column->priority < (best ? best->priority : PRIORITY_HIDDEN) && is_filled(rows, column))
            best = column;
    return best ? best : sort;
}

static json_t *selection_by(enum table_id table, const struct column *column, size_t limit)
{
    const char *group = table == TABLE_LOCK_CLASSES  ? "class"
                        : table == TABLE_LOCK_OWNERS ? "owner"
                                                     : NULL;
    return must(json_pack("{ss ss* ss ss* ss* sI}", "table", tables[tables[table].family].name,
                          "group", group, "sort", column->of ? column->of : column->key, "by",
                          column->kind == RATE ? "growth" : NULL, "per", column->per, "limit",
                          (json_int_t)limit));
}

/* The selection that ranks the same rows in the same way, whatever its limit; or NULL. */
static json_t *find_selection(const json_t *selections, const json_t *wanted)
{
    static const char *const keys[] = {"table",     "group",  "sort",  "by",   "per",
                                       "ascending", "filter", "class", "owner"};
    json_t *selection;
    size_t i;
    json_array_foreach (selections, i, selection) {
        bool same = true;
        for (size_t k = 0; same && k < LENGTH(keys); k++) {
            json_t *a = json_object_get(selection, keys[k]), *b = json_object_get(wanted, keys[k]);
            same = a == b || json_equal(a, b);
        }
        if (same)
            return selection;
    }
    return NULL;
}

void query_select(json_t *selections, const struct schema *schema, struct selection selection,
                  size_t limit)
{
    const struct column *column = schema_column(schema, selection.table, selection.sort);
    if (!column)
        return;
    json_t *wanted = selection_by(selection.table, column, limit);
    json_t *found = find_selection(selections, wanted);
    if (found)
        field_set(found, "limit", fmax(field_number(found, "limit"), (double)limit));
    else if (json_array_size(selections) < MAX_SELECTIONS)
        json_array_append(selections, wanted);
    json_decref(wanted);
}

bool query_is_partial(const struct query *query, const struct sample *sample, enum table_id table,
                      size_t shown)
{
    bool ascending;
    const struct column *column = query_order_in(query, sample, table, &ascending);
    if (!sample->schema->recorded || !tables[table].ranked || !column || !shown ||
        sample_is_whole(sample, table))
        return false;
    json_t *wanted = selection_by(table, column, shown);
    double kept = field_number(find_selection(sample->schema->recorded, wanted), "limit");
    json_decref(wanted);
    return ascending || *query->filter || !(kept >= (double)shown);
}

static json_t *add_selection(json_t *selections, const struct query *query,
                             const struct schema *schema, enum table_id table, size_t limit)
{
    bool ascending;
    json_t *selection = selection_by(table, query_order(query, schema, table, &ascending), limit);
    if (ascending)
        json_object_set_new(selection, "ascending", json_true());
    if (*query->filter)
        json_object_set_new(selection, "filter", json_string(query->filter));
    if (json_array_size(query->kept[table]))
        json_object_set(selection, "keep", query->kept[table]);
    json_array_append_new(selections, selection);
    return selection;
}

json_t *query_selections(const struct query *query, const struct schema *schema)
{
    json_t *selections = json_array();
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (tables[table].ranked && tables[table].family == table && query->limits[table])
            add_selection(selections, query, schema, query_table(query, table),
                          query->limits[table]);

    bool opens_group = query->detail && query->detail_table != TABLE_LOCKS &&
                       tables[query->detail_table].family == TABLE_LOCKS;
    if (opens_group) {
        json_t *members = add_selection(selections, query, schema, TABLE_LOCKS, 50);
        json_object_del(members, "filter");
        json_object_update(members, query->detail);
    } else if (query->limits[TABLE_LOCKS] && query->lock_table != TABLE_LOCKS) {
        json_array_append_new(selections,
                              json_pack("{ss ss ss si}", "table", "locks", "sort", "wait_ns", "by",
                                        "growth", "limit", HOTTEST_INSTANCES));
    }
    return selections;
}

char *query_poll(const struct query *query, json_t *selections, json_int_t since)
{
    json_t *poll = must(json_pack("{so sI}", "select", selections, "since", since));
    if (query->recent_limit)
        field_set(poll, "recent_limit", (double)query->recent_limit);
    if (query->passive)
        json_object_set_new(poll, "passive", json_true());
    if (query->deep)
        json_object_set_new(poll, "deep", json_true());
    if (query->detail) {
        json_t *detail = field_object(poll, "detail");
        json_object_set_new(detail, "table",
                            json_string(tables[tables[query->detail_table].family].name));
        json_object_update(detail, query->detail);
    }
    char *body = must(json_dumps(poll, JSON_COMPACT));
    char *line = must_format("{\"poll\":%s}\n", body);
    free(body);
    json_decref(poll);
    return line;
}

static bool passes_filter(const struct schema *schema, enum table_id table, const json_t *row,
                          const char *filter)
{
    if (!*filter || table == TABLE_GAUGES)
        return true;
    FOR_COLUMNS (column, schema, table) {
        char number[24] = "";
        const char *text = field_text(row, column->key);
        if (column->unit == UNIT_ID && table == TABLE_TARGETS)
            snprintf(number, sizeof number, "%.0f", field_number(row, column->key));
        if (strcasestr(text ? text : number, filter))
            return true;
    }
    return false;
}

struct entry {
    json_t *row;
    size_t position;
    const char *text;
    double numbers[3];
};

static int compare_entries(const void *left, const void *right, void *ascending)
{
    const struct entry *a = left, *b = right;
    int sign = *(bool *)ascending ? 1 : -1;
    /* What is unknown comes last in either direction. */
    if (!a->text != !b->text)
        return a->text ? -1 : 1;
    if (a->text && strverscmp(a->text, b->text))
        return sign * strverscmp(a->text, b->text);
    for (size_t i = 0; i < LENGTH(a->numbers); i++) {
        if (!isnan(a->numbers[i]) != !isnan(b->numbers[i]))
            return isnan(a->numbers[i]) ? 1 : -1;
        if (islessgreater(a->numbers[i], b->numbers[i]))
            return a->numbers[i] < b->numbers[i] ? -sign : sign;
    }
    return a->position < b->position ? -1 : 1;
}

json_t *query_arrange(const struct query *query, const struct schema *schema, enum table_id table,
                      const json_t *rows, const struct column *column, bool ascending)
{
    struct entry *entries = must(calloc(json_array_size(rows) + 1, sizeof *entries));
    size_t count = 0, i;
    json_t *row, *arranged = json_array();
    json_array_foreach (rows, i, row) {
        if (!passes_filter(schema, table, row, query->filter))
            continue;
        struct entry entry = {row, i};
        if (column) {
            entry.text = field_text(row, column->key);
            entry.numbers[0] = column->unit == UNIT_FLAG ? field_true(row, column->key)
                                                         : field_number(row, column->key);
            entry.numbers[1] = field_number(row, column->of);
            /* Of locks that nobody has waited for, the busy ones are the next worry. */
            entry.numbers[2] = field_number(row, "tries");
        }
        entries[count++] = entry;
    }
    qsort_r(entries, count, sizeof *entries, compare_entries, &ascending);
    for (i = 0; i < count; i++)
        json_array_append(arranged, entries[i].row);
    free(entries);
    return arranged;
}

json_t *query_rows(const struct query *query, const struct sample *sample, enum table_id table)
{
    bool ascending;
    const struct column *column = query_order_in(query, sample, table, &ascending);
    json_t *rows =
        query_arrange(query, sample->schema, table, sample_table(sample, table), column, ascending);
    enum table_id family = tables[table].family;
    while (tables[family].ranked && json_array_size(rows) > query->limits[family])
        json_array_remove(rows, json_array_size(rows) - 1);
    return rows;
}

#include "src/model/decode.h"

#include <string.h>

#include "src/model/wire.h"

enum { MAJOR_PRIORITY = 2, DEFAULT_PRIORITY = 3, MAX_TABLE_NAME = 48 };

static bool check_hello(const json_t *hello, struct problem *problem)
{
    json_t *version = json_object_get(hello, "gctop");
    if (!json_is_integer(version) || json_integer_value(version) < 1)
        return problem_set(problem, "is not a gctop agent: its first line is no hello "
                                    "(see gctop-protocol(7))");
    if (json_integer_value(version) > PROTOCOL_VERSION)
        return problem_set(problem, "speaks protocol %lld, and this gctop only %d: upgrade gctop",
                           json_integer_value(version), PROTOCOL_VERSION);
    if (wire_text(hello, "error"))
        return problem_set(problem, "refused: %.200s", wire_text(hello, "error"));
    if (json_array_size(json_object_get(hello, "columns")) > MAX_AGENT_COLUMNS)
        return problem_set(problem, "declares more than %d columns", MAX_AGENT_COLUMNS);
    if (json_array_size(json_object_get(hello, "tables")) > MAX_AGENT_TABLES)
        return problem_set(problem, "declares more than %d tables", MAX_AGENT_TABLES);
    return true;
}

static bool text_is(const json_t *object, const char *key, const char *wanted)
{
    const char *text = wire_text(object, key);
    return text && strcmp(text, wanted) == 0;
}

static const char *text_or(const json_t *object, const char *key, const char *otherwise)
{
    return wire_text(object, key) ? wire_text(object, key) : otherwise;
}

/* A table's name is a key of the snapshot and of the JSON output, and a word in --sort. */
static bool is_free_name(const struct schema *schema, const char *name)
{
    static const char *const taken[] = {
        "about", "advice",  "deadlocks", "deep",     "detail",        "error",
        "final", "gctop",   "name",      "overview", "pause",         "period",
        "pid",   "summary", "target",    "time",     "memory_ranges", "uptime_ns"};
    if (!name || !*name || strlen(name) > MAX_TABLE_NAME ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return false;
    for (size_t i = 0; i < LENGTH(taken); i++)
        if (strcmp(name, taken[i]) == 0)
            return false;
    return !table_builtin_named(name) && !schema_table_named(schema, name);
}

static void add_table(struct schema *schema, enum table_id id, const json_t *declared)
{
    static const struct column columns[] = {
        {.id = COL_ID, .label = "ID", .priority = 1, .help = "The runtime's id for the row"},
        {.id = COL_NAME, .label = "NAME", .priority = 1, .help = "Its name"},
        {.id = COL_SITE, .label = "SITE", .priority = 2, .help = "The code that it is about"},
        {.id = COL_STACK,
         .label = "STACK",
         .unit = UNIT_STACK,
         .priority = PRIORITY_HIDDEN,
         .help = "The whole stack, innermost first"},
    };
    const char *name = wire_text(declared, "name");
    if (!is_free_name(schema, name))
        return;
    schema->tables[id] = table_copy(&(struct table){.id = id,
                                                    .family = id,
                                                    .name = name,
                                                    .title = text_or(declared, "title", name),
                                                    .pane = text_or(declared, "pane", "heaps"),
                                                    .columns = columns,
                                                    .column_count = LENGTH(columns),
                                                    .identity = {COL_ID},
                                                    .default_sort = COL_ID,
                                                    .ranked = true,
                                                    .printed = PRINTED_IF_FILLED});
    schema->offered[id] = true;
}

/* The schema's own copy of a table, so that the built-in one stays as it is. */
static struct table *own_table(struct schema *schema, enum table_id id)
{
    const struct table *table = schema->tables[id];
    if (id < TABLE_AGENT && table == table_builtin(id)) {
        schema->tables[id] = table_copy(table);
        table_release(table);
    }
    return (struct table *)schema->tables[id];
}

/* What the agent ranks high says more of its rows than the minor graphs of a built-in table. */
static void graph_if_major(struct table *table, enum column_id id)
{
    if (table->family != TABLE_HEAPS || table_column(table, id)->priority > MAJOR_PRIORITY)
        return;
    for (size_t i = 1; i < TRENDS_A_ROW; i++) {
        if (table->trends[i] < COL_OTHER) {
            table->trends[i] = id;
            return;
        }
    }
}

/* An agent's own table is sorted by its first figure, and has graphs of its first few. */
static void feature_column(struct table *table, enum column_id id)
{
    if (table->id < TABLE_AGENT) {
        graph_if_major(table, id);
        return;
    }
    if (table->default_sort == COL_ID)
        table->default_sort = id;
    for (size_t i = 0; i < TRENDS_A_ROW; i++) {
        if (!table->trends[i]) {
            table->trends[i] = id;
            return;
        }
    }
}

static void add_column(struct table *table, const json_t *declared)
{
    const char *key = wire_text(declared, "key");
    double wanted = wire_number(declared, "priority");
    int priority = wanted >= 1 && wanted <= 9 ? (int)wanted : DEFAULT_PRIORITY;
    struct column column = {.key = key,
                            .label = text_or(declared, "label", key),
                            .help = text_or(declared, "help", key),
                            .unit = unit_named(wire_text(declared, "unit")),
                            .priority = priority};
    if (column.unit == UNIT_STACK)
        column.priority = PRIORITY_HIDDEN;
    /* What a counter is doing now matters more than what it has come to. */
    if (column.unit >= UNIT_COUNT && text_is(declared, "type", "counter")) {
        column.kind = COUNTER;
        column.priority += 3;
    }
    const struct column *added = table_add_column(table, column);
    if (added && column.kind == COUNTER)
        table_add_rate(table, added->id, priority);
    if (added && column.unit >= UNIT_COUNT)
        feature_column(table, table->columns[table->column_count - 1].id);
}

static void add_to_family(struct schema *schema, const json_t *declared)
{
    const struct table *named = schema_table_named(schema, wire_text(declared, "table"));
    enum table_id family = named && wire_text(declared, "key") ? named->family : TABLE_NONE;
    for (size_t id = 0; id < MAX_TABLES; id++)
        if (schema->tables[id] && schema->tables[id]->family == family)
            add_column(own_table(schema, id), declared);
}

static void read_offers(struct schema *schema, const json_t *hello)
{
    json_t *groupings = json_object_get(hello, "groupings"), *names, *name;
    const char *family;
    size_t i;
    json_object_foreach (groupings, family, names)
        json_array_foreach (names, i, name)
            schema->offered[table_grouping(table_builtin_named(family), json_string_value(name))] =
                true;
    json_array_foreach (json_object_get(hello, "selectable"), i, name) {
        const struct table *table = schema_table_named(schema, json_string_value(name));
        if (table && table->ranked)
            schema->offered[table->id] = true;
    }
    schema->offered[TABLE_NONE] = false;
    double most = wire_number(hello, "max_selections");
    if (most >= 1)
        schema->max_selections = (size_t)fmin(most, MAX_SELECTIONS);
}

static void read_facts(struct schema *schema, const json_t *hello)
{
    struct arena *arena = &schema->arena;
    struct cell instance = wire_to_cell(&(struct column){0}, json_object_get(hello, "instance"));
    schema->instance = arena_text(arena, instance.type ? instance.text : "");
    cell_free(instance);
    schema->runtime = arena_text(arena, text_or(hello, "runtime", ""));
    schema->version = arena_text(arena, text_or(hello, "version", ""));
    schema->name = arena_text(arena, text_or(hello, "name", ""));
    schema->view = arena_text(arena, text_or(hello, "view", ""));
    schema->view_note = arena_text(arena, text_or(hello, "view_note", ""));
    schema->explicit_reason = arena_text(arena, text_or(hello, "explicit_reason", ""));
    schema->pause_scope = text_is(hello, "pause_scope", "heap")      ? PAUSES_ONE_HEAP
                          : text_is(hello, "pause_scope", "program") ? PAUSES_PROGRAM
                                                                     : PAUSES_UNDECLARED;
    schema->is_tree = wire_is_tree(hello);
    schema->pid = wire_number(hello, "pid");
    schema->ppid = wire_number(hello, "ppid");
    schema->settings = wire_to_pairs(json_object_get(hello, "settings"), arena);
    schema->glossary = wire_to_pairs(json_object_get(hello, "glossary"), arena);
}

struct schema *decode_hello(const char *line, size_t size, struct problem *problem)
{
    json_t *hello = wire_parse(line, size, problem), *declared;
    size_t i;
    if (!check_hello(hello, problem)) {
        json_decref(hello);
        return NULL;
    }
    struct schema *schema = schema_new();
    schema->hello = memcpy(arena_array(&schema->arena, size + 1, 1), line, size);
    read_facts(schema, hello);
    json_array_foreach (json_object_get(hello, "tables"), i, declared)
        add_table(schema, TABLE_AGENT + i, declared);
    json_array_foreach (json_object_get(hello, "columns"), i, declared)
        add_to_family(schema, declared);
    read_offers(schema, hello);
    json_decref(hello);
    return schema;
}

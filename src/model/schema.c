#include "src/model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/decode.h"
#include "src/model/rows.h"

static const struct {
    const char *name;
    enum unit unit;
} units[] = {
    {"bytes", UNIT_BYTES}, {"ns", UNIT_NS}, {"percent", UNIT_PERCENT}, {"text", UNIT_TEXT}};

const char *schema_unit_name(enum unit unit)
{
    for (size_t i = 0; i < LENGTH(units); i++)
        if (unit == units[i].unit)
            return units[i].name;
    return "count";
}

enum unit schema_unit(const char *name)
{
    for (size_t i = 0; name && i < LENGTH(units); i++)
        if (strcmp(name, units[i].name) == 0)
            return units[i].unit;
    return UNIT_COUNT;
}

static const struct column *by_key(const struct schema *schema, enum table_id table,
                                   const char *key)
{
    FOR_COLUMNS (column, schema, table)
        if (strcmp(column->key, key) == 0)
            return column;
    return NULL;
}

const struct column *schema_column(const struct schema *schema, enum table_id table,
                                   const char *name)
{
    const struct column *found = by_key(schema, table, name);
    FOR_COLUMNS (column, schema, table)
        if (!found && (strcasecmp(column->label, name) == 0 || strcasecmp(column->key, name) == 0))
            found = column;
    return found;
}

static void add_column(struct schema *schema, enum table_id table, struct column column)
{
    if (by_key(schema, table, column.key))
        return;
    size_t count = ++schema->column_count[table];
    schema->columns[table] = must(reallocarray(schema->columns[table], count, sizeof column));
    schema->columns[table][count - 1] = column;
}

static const char *joined(struct schema *schema, const char *a, const char *b)
{
    json_t *text = must(json_sprintf("%s%s", a, b));
    json_array_append_new(schema->strings, text);
    return json_string_value(text);
}

static void add_rate(struct schema *schema, enum table_id table, struct column counter,
                     int priority)
{
    bool share = counter.unit == UNIT_NS;
    add_column(schema, table,
               (struct column){
                   joined(schema, counter.key, "_per_s"),
                   joined(schema, counter.label, share ? "%" : "/s"),
                   share ? UNIT_SHARE : counter.unit, RATE, priority,
                   joined(schema, counter.help, share ? " (share of the time now)" : " (a second)"),
                   counter.key});
}

struct schema *schema_plain(void)
{
    struct schema *schema = must(calloc(1, sizeof *schema));
    schema->references = 1;
    schema->strings = json_array();
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        const struct table *table = &tables[id];
        schema->columns[id] = must(malloc(sizeof(struct column)));
        for (size_t i = 0; table->family == id && i < table->column_count; i++)
            add_column(schema, id, table->columns[i]);
        for (size_t i = 0; table->family == id && i < table->column_count; i++)
            if (table->columns[i].kind == COUNTER && table->columns[i].unit != UNIT_HIST)
                add_rate(schema, id, table->columns[i], PRIORITY_HIDDEN);
    }
    return schema;
}

static void add_agent_column(struct schema *schema, json_t *declared)
{
    enum table_id table = tables_find(field_text(declared, "table"));
    const char *key = field_text(declared, "key"), *label = field_text(declared, "label");
    const char *help = field_text(declared, "help");
    json_int_t priority = json_integer_value(json_object_get(declared, "priority"));
    if (table == TABLE_COUNT || !key || by_key(schema, table, key))
        return;
    table = tables[table].family;
    struct column column = {key,
                            label ? label : key,
                            schema_unit(field_text(declared, "unit")),
                            GAUGE,
                            priority < 1 || priority > 9 ? 3 : (int)priority,
                            help ? help : key};
    if (column.unit == UNIT_TEXT || !field_is(declared, "type", "counter")) {
        add_column(schema, table, column);
        return;
    }
    /* What a counter is doing now matters more than what it has come to. */
    int rate_priority = column.priority;
    column.kind = COUNTER;
    column.priority += 3;
    add_column(schema, table, column);
    add_rate(schema, table, column, rate_priority);
}

static bool check_hello(json_t *hello, struct problem *problem)
{
    json_t *version = json_object_get(hello, "gctop");
    if (!json_is_integer(version) || json_integer_value(version) < 1)
        return problem_set(problem, "is not a gctop agent: its first line is no hello "
                                    "(see gctop-protocol(7))");
    if (json_integer_value(version) > PROTOCOL_VERSION)
        return problem_set(problem, "speaks protocol %lld, and this gctop only %d: upgrade gctop",
                           json_integer_value(version), PROTOCOL_VERSION);
    if (field_text(hello, "error"))
        return problem_set(problem, "refused: %.200s", field_text(hello, "error"));
    if (json_array_size(json_object_get(hello, "columns")) > MAX_AGENT_COLUMNS)
        return problem_set(problem, "declares more than %d columns", MAX_AGENT_COLUMNS);
    return true;
}

struct schema *schema_parse(const char *line, size_t size, struct problem *problem)
{
    json_t *hello = decode_line(line, size, problem), *declared;
    if (!check_hello(hello, problem)) {
        json_decref(hello);
        return NULL;
    }
    struct schema *schema = schema_plain();
    size_t index;
    schema->hello = hello;
    json_array_foreach (json_object_get(hello, "columns"), index, declared)
        add_agent_column(schema, declared);
    return schema;
}

struct schema *schema_retain(struct schema *schema)
{
    schema->references++;
    return schema;
}

void schema_release(struct schema *schema)
{
    if (!schema || --schema->references)
        return;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        free(schema->columns[i]);
    json_decref(schema->strings);
    json_decref(schema->hello);
    json_decref(schema->recorded);
    free(schema);
}

const char *schema_text(const struct schema *schema, const char *key)
{
    const char *text = field_text(schema->hello, key);
    return text ? text : "";
}

bool schema_continues(const struct schema *a, const struct schema *b)
{
    /* Without a token, a new connection may be a new program. */
    json_t *token = json_object_get(a->hello, "instance");
    return a == b || (json_equal(token, json_object_get(b->hello, "instance")) &&
                      !islessgreater(field_number(a->hello, "pid"), field_number(b->hello, "pid")));
}

#include "src/model/decode.h"

#include "src/model/rows.h"

enum { MAX_VALUES = 1000000, MAX_CONTAINERS = 200000, MAX_BUCKETS = 64 };

/* A parsed value takes a hundred times the bytes of its shortest spelling, so count first. */
static bool has_too_many_values(const char *line, size_t size)
{
    size_t values = 0, containers = 0;
    bool quoted = false;
    for (size_t i = 0; size > MAX_CONTAINERS && i < size; i++) {
        quoted ^= line[i] == '"';
        values += !quoted && line[i] == ',';
        containers += !quoted && (line[i] == '{' || line[i] == '[');
        i += line[i] == '\\';
    }
    return values > MAX_VALUES || containers > MAX_CONTAINERS;
}

json_t *decode_line(const char *line, size_t size, struct problem *problem)
{
    json_error_t error;
    if (has_too_many_values(line, size)) {
        problem_set(problem, "sent too many rows in one line; an agent must cut a table to %d",
                    MAX_ROWS);
        return NULL;
    }
    json_t *value = json_loadb(line, size, JSON_ALLOW_NUL, &error);
    if (json_is_object(value))
        return value;
    problem_set(problem, "sent a line that is not a JSON object (%s); see gctop-protocol(7)",
                value ? "it is an array" : error.text);
    json_decref(value);
    return NULL;
}

static bool is_histogram(const json_t *value)
{
    size_t i = 0;
    while (json_is_number(json_array_get(value, i)) &&
           json_number_value(json_array_get(value, i)) >= 0)
        i++;
    return json_is_array(value) && i == json_array_size(value) && i <= MAX_BUCKETS;
}

static const char *expected_type(const struct column *column, const json_t *value)
{
    switch (column->unit) {
    case UNIT_TEXT:
        return json_is_string(value) ? NULL : "a string";
    case UNIT_FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case UNIT_HIST:
        return is_histogram(value) ? NULL : "an array of at most 64 counts";
    default:
        return json_is_number(value) ? NULL : "a number";
    }
}

static bool check_row(const struct schema *schema, enum table_id table, json_t *row,
                      struct problem *problem)
{
    const char *name = tables[table].name;
    if (!json_is_object(row))
        return problem_set(problem, "a row of %s that is not an object", name);
    FOR_COLUMNS (column, schema, table) {
        json_t *value = column->kind < RATE ? json_object_get(row, column->key) : NULL;
        if (json_is_null(value))
            json_object_del(row, column->key);
        else if (column->unit == UNIT_TEXT && json_is_integer(value))
            json_object_set_new(row, column->key, json_sprintf("%lld", json_integer_value(value)));
        else if (value && expected_type(column, value))
            return problem_set(problem, "%s.%.80s that is not %s", name, column->key,
                               expected_type(column, value));
    }
    for (size_t i = 0; i < 2 && tables[table].identity[i]; i++)
        if (!json_object_get(row, tables[table].identity[i]))
            return problem_set(problem, "a row of %s with no %s", name, tables[table].identity[i]);
    return true;
}

static bool check_table(const struct schema *schema, enum table_id table, json_t *value,
                        struct problem *problem)
{
    if (!tables[table].identity[0])
        return check_row(schema, table, value, problem);
    if (!json_is_array(value))
        return problem_set(problem, "%s that is not an array", tables[table].name);
    if (json_array_size(value) > MAX_ROWS)
        return problem_set(problem, "more than %d rows of %s", MAX_ROWS, tables[table].name);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_row(schema, table, json_array_get(value, i), problem))
            return false;
    return true;
}

bool decode_snapshot(const struct schema *schema, json_t *snapshot, struct problem *problem)
{
    json_t *uptime = json_object_get(snapshot, "uptime_ns");
    if (json_object_get(snapshot, "gctop") && field_text(snapshot, "error"))
        return problem_set(problem, "refused: %.200s", field_text(snapshot, "error"));
    if (json_object_get(snapshot, "pid") && json_object_get(schema->hello, "pid") &&
        field_number(snapshot, "pid") != field_number(schema->hello, "pid"))
        return problem_set(problem, "changed its pid after its hello; a new process needs a new "
                                    "connection");
    bool sound = !uptime || json_is_null(uptime) || json_is_number(uptime) ||
                 problem_set(problem, "uptime_ns that is not a number");
    json_object_del(snapshot, tables[TABLE_TARGETS].name);
    for (enum table_id table = 0; sound && table < TABLE_COUNT; table++) {
        json_t *value = json_object_get(snapshot, tables[table].name);
        if (json_is_null(value))
            json_object_del(snapshot, tables[table].name);
        else if (value)
            sound = check_table(schema, table, value, problem);
    }
    return sound || problem_set(problem, "sent %s; see gctop-protocol(7)", problem->text);
}

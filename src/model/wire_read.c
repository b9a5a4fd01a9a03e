#include "src/model/wire.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/limits.h"

enum { MAX_VALUES = 1000000, MAX_CONTAINERS = 200000 };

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

json_t *wire_parse(const char *line, size_t size, struct problem *problem)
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

double wire_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *wire_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool wire_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool wire_is_tree(const json_t *hello)
{
    const char *scope = wire_text(hello, "scope");
    return scope && strcmp(scope, "tree") == 0;
}

json_t *wire_object(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

struct pairs wire_to_pairs(const json_t *object, struct arena *arena)
{
    struct pairs pairs = {.at = arena_array(arena, json_object_size(object), sizeof *pairs.at)};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value)
        if (json_is_string(value))
            pairs.at[pairs.count++] =
                (struct pair){.name = arena_text(arena, name),
                              .value = arena_text(arena, json_string_value(value))};
    return pairs;
}

static struct cell to_text(const json_t *value)
{
    char digits[24];
    if (!json_is_integer(value))
        return cell_of_text(json_string_value(value));
    snprintf(digits, sizeof digits, "%lld", json_integer_value(value));
    return cell_of_text(digits);
}

static struct cell to_hist(const json_t *array)
{
    size_t count = json_array_size(array);
    if (!json_is_array(array) || count > MAX_BUCKETS)
        return (struct cell){0};
    struct cell cell = cell_of_hist(count);
    for (size_t i = 0; i < count; i++) {
        const json_t *bucket = json_array_get(array, i);
        if (!json_is_number(bucket) || (cell.hist->buckets[i] = json_number_value(bucket)) < 0) {
            cell_free(cell);
            return (struct cell){0};
        }
    }
    return cell;
}

/* Rising pairs of an index and a count. */
static struct cell to_fine_hist(const json_t *array)
{
    json_int_t index = -1;
    double count;
    json_t *pair = json_array_get(array, json_array_size(array) - 1);
    size_t i;
    if (!json_is_array(array) || (pair && json_unpack(pair, "[IF]", &index, &count) != 0) ||
        index < -1 || index >= FINE_STEPS * MAX_BUCKETS)
        return (struct cell){0};
    struct cell cell = cell_of_hist((size_t)(index + 1));
    cell.hist->fine = true;
    json_array_foreach (array, i, pair) {
        index = json_integer_value(json_array_get(pair, 0));
        if ((size_t)index < cell.hist->count)
            cell.hist->buckets[index] = fmax(json_number_value(json_array_get(pair, 1)), 0);
    }
    return cell;
}

static struct cell to_stack(const json_t *array)
{
    const char *frames[MAX_FRAMES];
    size_t depth = 0;
    for (; depth < json_array_size(array) && depth < MAX_FRAMES; depth++)
        if (!(frames[depth] = json_string_value(json_array_get(array, depth))))
            return (struct cell){0};
    return json_is_array(array) ? cell_of_stack(frames, depth) : (struct cell){0};
}

struct cell wire_to_cell(const struct column *column, const json_t *value)
{
    if (column->unit == UNIT_TEXT)
        return to_text(value);
    if (column->unit == UNIT_HIST)
        return column->fine ? to_fine_hist(value) : to_hist(value);
    if (column->unit == UNIT_STACK)
        return to_stack(value);
    if (column->unit == UNIT_FLAG && json_is_boolean(value))
        return (struct cell){.type = CELL_FLAG, .flag = json_is_true(value)};
    if (column->unit >= UNIT_COUNT && json_is_integer(value))
        return (struct cell){.type = CELL_INTEGER, .integer = json_integer_value(value)};
    if (column->unit >= UNIT_COUNT && json_is_real(value))
        return (struct cell){.type = CELL_REAL, .real = json_real_value(value)};
    return (struct cell){0};
}

static const struct row *to_growth(const struct table *table, const json_t *object)
{
    struct row *rates = row_new(table);
    double window_s = wire_number(object, "window_ns") / 1e9;
    FOR_COLUMNS (column, table)
        if (column->kind == COUNTER)
            row_set_number(rates, column->id, wire_number(object, column->key) / window_s);
    return rates;
}

struct row *wire_to_row(const struct table *table, const json_t *object,
                        const struct column **wrong)
{
    struct row *row = row_new(table);
    for (void *at = json_object_iter((json_t *)object); at;
         at = json_object_iter_next((json_t *)object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        const struct column *column = table_column_by_key(table, key);
        if (column) {
            struct cell cell = row->cells[column - table->columns] = wire_to_cell(column, value);
            if (wrong && column_is_sent(column) && !cell.type && !json_is_null(value))
                *wrong = column;
        } else if (strcmp(key, "growth") == 0) {
            row->growth = to_growth(table, value);
        } else if (strcmp(key, "age_ns") == 0 && json_is_number(value)) {
            row->age_ns = json_number_value(value);
        }
    }
    return row;
}

/* The table that an object's "table" and "group" name, or NULL. */
static const struct table *named_table(const json_t *object, const struct schema *schema)
{
    const struct table *table = schema_table_named(schema, wire_text(object, "table"));
    const char *group = wire_text(object, "group");
    return table && group ? schema->tables[table_grouping(table->id, group)] : table;
}

static const struct column *named_column(const struct table *table, const char *key)
{
    return table && key ? table_column_by_key(table, key) : NULL;
}

void wire_to_selections(const json_t *array, struct schema *schema, struct selections *selections)
{
    json_t *object;
    size_t i;
    *selections = (struct selections){.most = MAX_SELECTIONS};
    json_array_foreach (array, i, object) {
        const struct table *table = named_table(object, schema);
        const char *by = wire_text(object, "by");
        struct selection selection = {
            .table = table,
            .sort = named_column(table, wire_text(object, "sort")),
            .per = named_column(table, wire_text(object, "per")),
            .by_growth = by && strcmp(by, "growth") == 0,
            .ascending = wire_flag(object, "ascending"),
            .limit = (size_t)fmin(fmax(wire_number(object, "limit"), 0), MAX_LIMIT),
            .filter = arena_text(&schema->arena, wire_text(object, "filter"))};
        if (selection.sort && !wire_text(object, "class") && !wire_text(object, "owner"))
            selections_add(selections, selection);
    }
}

static const struct culprit_detail *to_culprit_detail(const json_t *object)
{
    if (!object)
        return NULL;
    struct arena arena = {0};
    struct pairs fields = wire_to_pairs(json_object_get(object, "fields"), &arena);
    struct cell stack = to_stack(json_object_get(object, "stack"));
    const struct culprit_detail *detail = culprit_detail_new(
        timestamp_parse(wire_text(object, "time")), stack.type ? stack.stack : NULL, &fields);
    cell_free(stack);
    arena_free(&arena);
    return detail;
}

struct advice_list wire_to_advice(const json_t *array, const struct schema *schema)
{
    struct advice_list list = {0};
    json_t *object;
    size_t i;
    json_array_foreach (array, i, object) {
        struct advice piece = {0};
        if (json_unpack(object, "{ss ss ss ss ss}", "rule", &piece.rule, "summary", &piece.summary,
                        "evidence", &piece.evidence, "meaning", &piece.meaning, "remedy",
                        &piece.remedy) != 0) {
            advice_clear(&list);
            break;
        }
        const json_t *culprit = json_object_get(object, "culprit");
        const struct table *table = named_table(culprit, schema);
        piece.predates_watch = wire_flag(object, "predates_watch");
        piece.provisional = wire_flag(object, "provisional");
        piece.finds_growth = wire_flag(object, "finds_growth");
        piece.offers_memory = wire_flag(object, "offers_memory");
        piece.culprit = table ? wire_to_row(table, json_object_get(culprit, "row"), NULL) : NULL;
        advice_append(&list, &piece)->detail =
            to_culprit_detail(json_object_get(culprit, "detail"));
        row_release(piece.culprit);
    }
    return list;
}

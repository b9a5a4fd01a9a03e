#include "src/model/baseline.h"

#include <stdlib.h>

#include "src/model/decode.h"
#include "src/model/derive.h"

struct baseline *baseline_new(struct sample *start)
{
    struct baseline *baseline = must(calloc(1, sizeof *baseline));
    baseline->start = sample_retain(start);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        baseline->rows[table] = rows_index(table, sample_table(start, table));
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        json_decref(baseline->rows[table]);
    sample_release(baseline->start);
    free(baseline);
}

bool baseline_applies(const struct baseline *baseline, const struct sample *sample)
{
    return schema_continues(baseline->start->schema, sample->schema) &&
           !(field_number(sample->data, "uptime_ns") <
             field_number(baseline->start->data, "uptime_ns"));
}

/* A row that a whole table lacked did not exist, so all that it has counted came later. */
static bool starts_at_zero(const struct baseline *baseline, enum table_id table)
{
    return table != TABLE_GAUGES &&
           (sample_is_whole(baseline->start, table) || !tables[table].ranked);
}

void baseline_notice(struct baseline *baseline, const struct sample *sample)
{
    json_t *row;
    size_t i;
    char key[ROW_KEY_BYTES];
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        json_t *seen = baseline->rows[table];
        if (starts_at_zero(baseline, table))
            continue;
        json_array_foreach (sample_table(sample, table), i, row) {
            if (json_object_get(seen, rows_key(table, row, key)))
                continue;
            /* The oldest makes room, and starts again if it comes back. */
            if (json_object_size(seen) >= MAX_ROWS / 10)
                json_object_del(seen, json_object_iter_key(json_object_iter(seen)));
            json_object_set_nocheck(seen, key, row);
            baseline->late[table] = true;
        }
    }
}

static bool is_negative(const json_t *value)
{
    bool negative = json_number_value(value) < 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        negative |= is_negative(json_array_get(value, i));
    return negative;
}

static void subtract_row(const struct schema *schema, enum table_id table, json_t *row,
                         const json_t *before)
{
    FOR_COLUMNS (column, schema, table) {
        json_t *then = json_object_get(before, column->key);
        if (!then || !derive_is_counter(table, row, column->key))
            continue;
        if (column->kind == COUNTER) {
            json_t *since = value_add(json_object_get(row, column->key), then, -1);
            json_object_set_new(row, column->key, since);
            if (is_negative(since))
                json_object_del(row, column->key);
        } else if (column->kind == PEAK &&
                   field_number(row, column->key) <= json_number_value(then)) {
            json_object_del(row, column->key);
        }
    }
}

static void subtract_clocks(const struct sample *start, const struct sample *sample,
                            enum table_id table, json_t *about)
{
    /* No field has this name, so it gives the clock of the table as a whole. */
    double ns = sample_counted_ns(sample, table, "") - sample_counted_ns(start, table, "");
    field_set(about, "counted_ns",
              isnan(ns) ? 1e6 * (double)(sample->time_ms - start->time_ms) : ns);
    json_t *by_field = json_object_get(about, "counted_by_field"), *value;
    json_t *by_field_before = json_object_get(sample_about(start, table), "counted_by_field");
    const char *key;
    json_object_foreach (by_field, key, value) {
        /* A field with no clock and no value at the start was not being counted yet. */
        double then_ns = field_number(by_field_before, key);
        field_set(by_field, key, json_number_value(value) - (isnan(then_ns) ? 0 : then_ns));
    }
}

static void drop_earlier_collections(const struct sample *start, struct sample *sample)
{
    json_t *recent = sample_table(sample, TABLE_RECENT);
    while (field_number(json_array_get(recent, 0), "at_ns") <=
           field_number(start->data, "uptime_ns"))
        json_array_remove(recent, 0);
}

struct sample *baseline_subtract(struct baseline *baseline, const struct sample *sample)
{
    const struct sample *start = baseline->start;
    struct sample *since = sample_copy(sample);
    baseline_notice(baseline, sample);
    for (enum table_id table = 0; table < TABLE_TARGETS; table++) {
        json_t *rows = sample_table(since, table), *row;
        json_t *about = field_object(field_object(since->data, "about"), tables[table].name);
        size_t i;
        char key[ROW_KEY_BYTES];
        if (json_is_object(rows))
            subtract_row(since->schema, table, rows, sample_table(start, table));
        json_array_foreach (rows, i, row)
            subtract_row(since->schema, table, row,
                         json_object_get(baseline->rows[table], rows_key(table, row, key)));
        subtract_row(since->schema, table, json_object_get(about, "sums"),
                     json_object_get(sample_about(start, table), "sums"));
        if (tables[table].family == table)
            subtract_clocks(start, sample, table, about);
        if (baseline->late[table])
            json_object_set_new(about, "from_first_seen", json_true());
    }
    drop_earlier_collections(start, since);
    derive_totals(since);
    return since;
}

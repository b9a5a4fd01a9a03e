#include "src/model/derive.h"

#include <string.h>

void derive_add_row(const struct schema *schema, enum table_id table, json_t *total,
                    const json_t *row)
{
    FOR_COLUMNS (column, schema, table) {
        json_t *value = json_object_get(row, column->key);
        json_t *so_far = json_object_get(total, column->key);
        if (!value || column->kind >= RATE || column->unit < UNIT_HIST)
            continue;
        if (column->kind != PEAK)
            json_object_set_new(total, column->key, value_add(so_far, value, 1));
        else if (!so_far || json_number_value(value) > json_number_value(so_far))
            json_object_set(total, column->key, value);
    }
}

static void group_locks(struct sample *sample, enum table_id table)
{
    const char *key = tables[table].identity[0];
    json_t *groups = json_array(), *by_name = json_object(), *most_wait = json_object(), *lock;
    size_t i;
    json_array_foreach (sample_table(sample, TABLE_LOCKS), i, lock) {
        const char *name = field_text(lock, key) ? field_text(lock, key) : "(none)";
        json_t *group = json_object_get(by_name, name);
        if (!group) {
            json_array_append_new(groups, group = json_pack("{ss}", key, name));
            json_object_set(by_name, name, group);
        }
        derive_add_row(sample->schema, table, group, lock);
        if (!json_object_get(lock, "instances"))
            field_set(group, "instances", fmax(field_number(group, "instances"), 0) + 1);
        double wait_ns = fmax(field_number(lock, "wait_ns"), 0);
        if (field_text(lock, "site") && !(wait_ns <= field_number(most_wait, name))) {
            field_set(most_wait, name, wait_ns);
            json_object_set(group, "site", json_object_get(lock, "site"));
        }
    }
    json_object_set_new(sample->data, tables[table].name, groups);
    if (!sample_is_whole(sample, TABLE_LOCKS))
        json_object_set_new(field_object(field_object(sample->data, "about"), tables[table].name),
                            "partial", json_true());
    json_decref(by_name);
    json_decref(most_wait);
}

static void sum_rows(struct sample *sample, enum table_id from)
{
    enum table_id table = tables[from].family;
    json_t *row;
    size_t i;
    if (json_is_object(json_object_get(sample_about(sample, table), "sums")) ||
        !sample_is_whole(sample, from))
        return;
    json_t *about = field_object(field_object(sample->data, "about"), tables[table].name);
    json_t *sums = field_object(about, "sums");
    json_array_foreach (sample_table(sample, from), i, row)
        derive_add_row(sample->schema, table, sums, row);
}

void derive_groups(struct sample *sample)
{
    bool has_classes = sample_table(sample, TABLE_LOCK_CLASSES);
    if (sample_table(sample, TABLE_LOCKS) && !has_classes)
        group_locks(sample, TABLE_LOCK_CLASSES);
    /* An agent that groups for itself sends owners when they are wanted. */
    if (sample_table(sample, TABLE_LOCKS) && !sample_table(sample, TABLE_LOCK_OWNERS) &&
        (!has_classes || sample_is_whole(sample, TABLE_LOCKS)))
        group_locks(sample, TABLE_LOCK_OWNERS);
    sum_rows(sample, TABLE_HEAPS);
    sum_rows(sample, TABLE_LOCK_CLASSES);
}

static void set_percentile(json_t *gc, const char *key, double share)
{
    double ns = hist_percentile_ns(json_object_get(gc, "pause_hist"), share);
    field_set(gc, key, isnan(ns) ? ns : fmin(ns, field_number(gc, "max_ns")));
}

static void derive_gc(struct sample *sample)
{
    json_t *row;
    size_t i;
    set_percentile(sample_table(sample, TABLE_GC), "pause_p50_ns", 0.5);
    set_percentile(sample_table(sample, TABLE_GC), "pause_p99_ns", 0.99);

    bool all_timed = !(sample_counted_ns(sample, TABLE_REASONS, "time_ns") <
                       0.99 * sample_counted_ns(sample, TABLE_REASONS, "count"));
    json_array_foreach (sample_table(sample, TABLE_REASONS), i, row)
        field_set(row, "mean_ns",
                  all_timed ? round(field_number(row, "time_ns") / field_number(row, "count"))
                            : NAN);

    double all_ns = 0;
    json_array_foreach (sample_table(sample, TABLE_PHASES), i, row)
        all_ns += fmax(field_number(row, "time_ns"), 0);
    json_array_foreach (sample_table(sample, TABLE_PHASES), i, row)
        field_set(row, "share_percent", 100 * field_number(row, "time_ns") / all_ns);

    json_array_foreach (sample_table(sample, TABLE_RECENT), i, row) {
        double ago_ns = field_number(sample->data, "uptime_ns") - field_number(row, "at_ns");
        field_set(row, "ago_ns", ago_ns < 0 ? 0 : ago_ns);
    }
}

void derive_totals(struct sample *sample)
{
    json_t *row;
    size_t i;
    derive_gc(sample);
    double counted_ns = sample_counted_ns(sample, TABLE_LOCKS, "wait_ns");
    for (enum table_id table = TABLE_LOCKS; table <= TABLE_LOCK_OWNERS; table++) {
        json_array_foreach (sample_table(sample, table), i, row) {
            field_set(row, "collision_percent",
                      100 * field_number(row, "collisions") / field_number(row, "tries"));
            field_set(row, "duration_percent", 100 * field_number(row, "wait_ns") / counted_ns);
        }
    }
}

bool derive_is_counter(enum table_id table, const json_t *row, const char *key)
{
    return json_object_get(row, key) && (table != TABLE_GAUGES || field_is(row, "type", "counter"));
}

/* The time between two samples, for each rate of one table. */
struct window {
    enum table_id table;
    bool open; /* there is a previous sample to compare with */
    size_t count;
    struct {
        const struct column *column;
        double seconds;
    } rates[MAX_TABLE_COLUMNS];
};

static void open_window(struct window *window, const struct sample *sample,
                        const struct sample *previous, enum table_id table)
{
    window->table = table;
    window->open = previous;
    window->count = 0;
    FOR_COLUMNS (column, sample->schema, table) {
        if (column->kind != RATE)
            continue;
        double ns = NAN;
        if (previous && table != TABLE_HOST)
            ns = sample_counted_ns(sample, table, column->of) -
                 sample_counted_ns(previous, table, column->of);
        if (previous && isnan(ns))
            ns = 1e6 * (double)(sample->time_ms - previous->time_ms);
        window->rates[window->count].column = column;
        window->rates[window->count++].seconds = ns > 0 ? ns / 1e9 : NAN;
    }
}

/* `before` is NULL for a row that the previous sample lacks; `born` if it did not exist then. */
static void set_rates(const struct window *window, json_t *row, const json_t *before, bool born)
{
    json_t *growth = window->open ? json_object_get(row, "growth") : NULL;
    bool aged = json_object_get(row, "age_ns") || json_object_get(before, "age_ns");
    aged = aged && window->table != TABLE_HOST;
    for (size_t i = 0; i < window->count; i++) {
        const struct column *column = window->rates[i].column;
        if (!derive_is_counter(window->table, row, column->of))
            continue;
        double start = before ? field_number(before, column->of) : born ? 0 : NAN;
        double rate = (field_number(row, column->of) - start) / window->rates[i].seconds;
        if (aged || (!before && growth))
            rate = 1e9 * field_number(growth, column->of) / field_number(growth, "window_ns");
        field_set(row, column->key, rate >= 0 ? rate : NAN);
    }
}

static void derive_table_rates(struct sample *sample, const struct sample *previous,
                               enum table_id table)
{
    struct window window;
    json_t *rows = sample_table(sample, table), *row;
    json_t *rows_before = previous ? sample_table(previous, table) : NULL;
    open_window(&window, sample, previous, table);
    if (json_is_object(rows))
        set_rates(&window, rows, rows_before, false);
    json_t *sums = json_object_get(sample_about(sample, table), "sums");
    if (json_is_object(sums))
        set_rates(&window, sums,
                  previous ? json_object_get(sample_about(previous, table), "sums") : NULL, false);
    if (!window.count || !json_array_size(rows))
        return;

    /* Threads and gauges can come into an agent's view long after they began to count. */
    bool born = previous && sample_is_whole(previous, table) && table != TABLE_GAUGES &&
                (json_array_size(rows_before) || !tables[table].ranked);
    json_t *index = rows_index(table, rows_before);
    char key[ROW_KEY_BYTES];
    size_t i;
    json_array_foreach (rows, i, row)
        set_rates(&window, row, json_object_get(index, rows_key(table, row, key)), born);
    json_decref(index);
}

void derive_rates(struct sample *sample, const struct sample *previous)
{
    if (previous &&
        (!schema_continues(sample->schema, previous->schema) ||
         field_number(sample->data, "uptime_ns") < field_number(previous->data, "uptime_ns")))
        previous = NULL;
    for (enum table_id table = 0; table < TABLE_TARGETS; table++)
        derive_table_rates(sample, previous, table);
}

static void set_mean_rates(const struct sample *sample, enum table_id table, json_t *row)
{
    FOR_COLUMNS (column, sample->schema, table) {
        if (column->kind == RATE && derive_is_counter(table, row, column->of))
            field_set(row, column->key,
                      1e9 * field_number(row, column->of) /
                          sample_counted_ns(sample, table, column->of));
        else if (column->kind == RATE)
            json_object_del(row, column->key);
    }
}

void derive_mean_rates(struct sample *sample)
{
    for (enum table_id table = 0; table < TABLE_TARGETS; table++) {
        json_t *rows = table == TABLE_HOST ? NULL : sample_table(sample, table), *row;
        size_t i;
        set_mean_rates(sample, table, rows);
        set_mean_rates(sample, table, json_object_get(sample_about(sample, table), "sums"));
        json_array_foreach (rows, i, row)
            set_mean_rates(sample, table, row);
    }
}

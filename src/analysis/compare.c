#include "src/analysis/compare.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/derive.h"

static const struct compared {
    enum table_id table;
    const char *key;
} compared[] = {
    {TABLE_GC, "count"},
    {TABLE_GC, "time_ns"},
    {TABLE_GC, "pause_ns"},
    {TABLE_GC, "concurrent_ns"},
    {TABLE_GC, "pause_p50_ns"},
    {TABLE_GC, "pause_p99_ns"},
    {TABLE_GC, "max_ns"},
    {TABLE_GC, "allocated_bytes"},
    {TABLE_GC, "live_bytes"},
    {TABLE_HOST, "cpu_ns"},
    {TABLE_HOST, "rss_bytes"},
    {TABLE_HOST, "throttled_ns"},
    {TABLE_REASONS, "count"},
    {TABLE_REASONS, "time_ns"},
    {TABLE_PHASES, "time_ns"},
    {TABLE_LOCK_CLASSES, "wait_ns"},
    {TABLE_LOCK_CLASSES, "collisions"},
    {TABLE_HEAPS, "heap_bytes"},
    {TABLE_STORES, "size_bytes"},
    {TABLE_GAUGES, "value"},
};

static const char *const sides[] = {"before", "after"};
static const char *const rate_sides[] = {"before_per_s", "after_per_s"};

/* By name where there is one: the ids of heaps differ from run to run. */
static json_t *row_label(enum table_id table, const json_t *row)
{
    if (table == TABLE_REASONS)
        return json_sprintf("%s %s", field_text(row, "kind"), field_text(row, "reason"));
    if (!tables[table].identity[0])
        return json_null();
    const char *name = table == TABLE_LOCK_CLASSES ? NULL : field_text(row, "name");
    return json_string(name && *name ? name : field_text(row, tables[table].identity[0]));
}

static const char *unit_name(const struct column *column, enum table_id table, const json_t *row)
{
    enum unit unit = table == TABLE_GAUGES ? schema_unit(field_text(row, "unit")) : column->unit;
    return schema_unit_name(unit);
}

static void add_to(json_t *change, const char *key, double value)
{
    double so_far = field_number(change, key);
    field_set(change, key, isnan(so_far) ? value : so_far + value);
}

/* `changes` has them by label. Rows with the same label add up. */
static void take_side(json_t *changes, const struct compared *what, const struct sample *sample,
                      int side)
{
    const struct column *column = schema_column(sample->schema, what->table, what->key);
    json_t *table = sample_table(sample, what->table), *row;
    json_t *rows = json_is_array(table) ? json_incref(table) : json_pack("[O*]", table);
    char rate_key[64];
    size_t i;
    snprintf(rate_key, sizeof rate_key, "%s_per_s", what->key);
    json_array_foreach (rows, i, row) {
        json_t *label = row_label(what->table, row);
        json_t *change =
            field_object(changes, json_is_string(label) ? json_string_value(label) : "");
        json_object_update_new(change, json_pack("{ss so ss ss}", "table", tables[what->table].name,
                                                 "row", label, "field", what->key, "unit",
                                                 unit_name(column, what->table, row)));
        add_to(change, sides[side], field_number(row, what->key));
        if (column->kind == COUNTER && derive_is_counter(what->table, row, what->key))
            add_to(change, rate_sides[side], field_number(row, rate_key));
    }
    json_decref(rows);
}

/* A reason, a phase or a lock class that a complete table lacks did not occur. */
static bool absent_is_zero(const struct compared *what, const struct sample *sample)
{
    return (what->table == TABLE_REASONS || what->table == TABLE_PHASES ||
            what->table == TABLE_LOCK_CLASSES) &&
           sample_is_whole(sample, what->table) &&
           sample_counted_ns(sample, what->table, what->key) > 0;
}

static void complete(json_t *change, const struct compared *what, const struct sample *both[2])
{
    bool counter = json_object_get(change, rate_sides[0]) || json_object_get(change, rate_sides[1]);
    for (int side = 0; side < 2; side++) {
        double missing = absent_is_zero(what, both[side]) ? 0 : NAN;
        if (!json_object_get(change, sides[side])) {
            field_set(change, sides[side], missing);
            field_set(change, rate_sides[side], counter ? missing : NAN);
        }
        field_set(change, rate_sides[side], field_number(change, rate_sides[side]));
    }
    field_set(change, "change_percent",
              100 * (field_number(change, sides[1]) / field_number(change, sides[0]) - 1));
    field_set(change, "rate_change_percent",
              100 *
                  (field_number(change, rate_sides[1]) / field_number(change, rate_sides[0]) - 1));
}

static bool is_whole_job(const struct sample *totals)
{
    return sample_is_final(totals) &&
           field_true(json_object_get(totals->data, "period"), "from_start");
}

/* Two runs of a job do the same work. Other periods differ in length, so a counter's rate counts.
 */
static double level(const json_t *change, int side, bool jobs)
{
    bool rated = !isnan(field_number(change, rate_sides[0]) + field_number(change, rate_sides[1]));
    return field_number(change, rated && !jobs ? rate_sides[side] : sides[side]);
}

/*
 * A change weighs its share of all that its table has of that figure, so that a rare reason which
 * doubles comes after a common one that halves. Amounts too small to matter weigh less.
 */
static double weight(const json_t *change, double table_total, bool jobs)
{
    double before = level(change, 0, jobs), after = level(change, 1, jobs);
    bool counter = !isnan(field_number(change, rate_sides[0])) && !jobs;
    double least = field_is(change, "unit", "ns")        ? 1e7
                   : field_is(change, "unit", "bytes")   ? 16 << 20
                   : field_is(change, "unit", "percent") ? 100
                   : counter                             ? 0.1
                                                         : 100;
    double scale = fmax(fmax(before, after), least);
    /* A runtime's own gauges say more about why than about how much. */
    scale = field_is(change, "table", "gauges") ? 4 * scale : fmax(scale, table_total);
    return isnan(after - before) ? -1 : fabs(after - before) / scale;
}

struct ranked {
    json_t *change;
    double weight;
    size_t position;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->weight > b->weight       ? -1
           : a->weight < b->weight     ? 1
           : a->position < b->position ? -1
                                       : 1;
}

json_t *compare_figures(const struct sample *before, const struct sample *after)
{
    const struct sample *both[2] = {before, after};
    bool jobs = is_whole_job(before) && is_whole_job(after);
    struct ranked *ranked = NULL;
    size_t count = 0;
    for (const struct compared *what = compared; what < compared + LENGTH(compared); what++) {
        json_t *changes = json_object(), *change;
        const char *label;
        double totals[2] = {0};
        take_side(changes, what, before, 0);
        take_side(changes, what, after, 1);
        json_object_foreach (changes, label, change) {
            complete(change, what, both);
            for (int side = 0; side < 2; side++)
                totals[side] += fmax(level(change, side, jobs), 0);
        }
        ranked = must(reallocarray(ranked, count + json_object_size(changes) + 1, sizeof *ranked));
        json_object_foreach (changes, label, change) {
            bool has_figure = fmax(level(change, 0, jobs), level(change, 1, jobs)) > 0;
            if (has_figure || (what->table == TABLE_GC && !isnan(level(change, 0, jobs)))) {
                ranked[count] = (struct ranked){
                    json_incref(change), weight(change, fmax(totals[0], totals[1]), jobs), count};
                count++;
            }
        }
        json_decref(changes);
    }
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(sorted, ranked[i].change);
    free(ranked);
    return sorted;
}

json_t *compare_settings(const struct sample *before, const struct sample *after)
{
    json_t *old = json_object_get(before->schema->hello, "settings");
    json_t *new = json_object_get(after->schema->hello, "settings");
    json_t *names = json_object(), *changed = json_array(), *ignored;
    const char *name;
    json_object_update(names, old);
    json_object_update(names, new);
    json_object_foreach (names, name, ignored)
        if (!json_equal(json_object_get(old, name), json_object_get(new, name)))
            json_array_append_new(changed,
                                  json_pack("{ss ss? ss?}", "name", name, "before",
                                            field_text(old, name), "after", field_text(new, name)));
    json_decref(names);
    return changed;
}

static bool has_rule(const struct sample *sample, const json_t *wanted)
{
    json_t *piece;
    size_t i;
    json_array_foreach (json_object_get(sample->data, "advice"), i, piece)
        if (field_is(piece, "rule", field_text(wanted, "rule")))
            return true;
    return false;
}

json_t *compare_advice(const struct sample *before, const struct sample *after)
{
    json_t *advice = must(json_pack("{s[] s[] s[]}", "gone", "remains", "new")), *piece;
    size_t i;
    json_array_foreach (json_object_get(before->data, "advice"), i, piece)
        if (!has_rule(after, piece))
            json_array_append(json_object_get(advice, "gone"), piece);
    json_array_foreach (json_object_get(after->data, "advice"), i, piece)
        json_array_append(json_object_get(advice, has_rule(before, piece) ? "remains" : "new"),
                          piece);
    return advice;
}

#include "ui/print/series.h"

#include <string.h>

#include "src/model/derive.h"
#include "src/model/query.h"

#define OTHER "(other)"

/* The labels of a table's rows: their names, and the fields that they are taken from. */
static const struct labelled {
    enum table_id table;
    const char *labels[3], *fields[3];
    const char *weight; /* who gets in first, where not all can */
} labelled[] = {
    {TABLE_REASONS, {"kind", "reason"}, {"kind", "reason"}, "count"},
    {TABLE_PHASES, {"phase", "group", "stw"}, {"name", "group", "stw"}, "time_ns"},
    {TABLE_LOCK_CLASSES, {"class"}, {"class"}, "wait_ns"},
    {TABLE_HEAPS, {"space"}, {"id"}, "heap_bytes"},
};

/* Takes over the row and the labels. */
static void add_row(json_t *collected, const char *rows, json_t *row, json_t *labels)
{
    if (!json_object_get(collected, rows))
        json_object_set_new(collected, rows, json_array());
    json_object_set_new(row, "labels", labels ? labels : json_null());
    json_array_append_new(json_object_get(collected, rows), row);
}

/* A place, once given, is kept: so no series moves into or out of the sum of the others. */
static bool admit(const struct exported *target, const char *rows, const char *key, bool deserving)
{
    json_t *admitted = field_object(target->admitted, rows);
    if (deserving && json_object_size(admitted) < MAX_EXPORTED_ROWS)
        json_object_set_nocheck(admitted, key, json_true());
    return json_object_get(admitted, key);
}

/* With no row, those of the sum of the others. */
static json_t *labels_for(const struct labelled *how, const json_t *row)
{
    json_t *labels = json_object();
    for (size_t i = 0; i < LENGTH(how->labels) && how->labels[i]; i++) {
        json_t *value = json_object_get(row, how->fields[i]);
        if (!row || json_is_boolean(value))
            json_object_set_new(labels, how->labels[i],
                                json_string(!row                  ? OTHER
                                            : json_is_true(value) ? "true"
                                                                  : "false"));
        else if (json_is_string(value))
            json_object_set(labels, how->labels[i], value);
    }
    return labels;
}

static void collect_table(json_t *collected, const struct exported *target,
                          const struct labelled *how)
{
    const struct sample *sample = target->sample;
    const char *name = tables[how->table].name;
    json_t *rows = query_arrange(&(struct query){0}, sample->schema, how->table,
                                 sample_table(sample, how->table),
                                 schema_column(sample->schema, how->table, how->weight), false);
    json_t *others = json_object(), *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        char key[ROW_KEY_BYTES];
        bool deserving =
            json_array_size(rows) <= MAX_EXPORTED_ROWS / 2 || field_number(row, how->weight) != 0;
        if (admit(target, name, rows_key(how->table, row, key), deserving))
            add_row(collected, name, json_copy(row), labels_for(how, row));
        else if (deserving)
            derive_add_row(sample->schema, how->table, others, row);
    }
    if (json_object_size(others))
        add_row(collected, name, json_incref(others), labels_for(how, NULL));
    json_decref(others);
    json_decref(rows);
}

static void add_figure(json_t *collected, const struct exported *target, const char *name,
                       enum unit unit, bool counter, json_t *value, json_t *limit)
{
    if (value && unit != UNIT_TEXT && admit(target, "figures", name, true))
        add_row(collected, schema_unit_name(unit),
                json_pack("{sO sO*}", counter ? "total" : "value", value, "limit", limit),
                json_pack("{ss}", "figure", name));
}

static void collect_figures(json_t *collected, const struct exported *target)
{
    const struct sample *sample = target->sample;
    json_t *gauge;
    size_t i;
    json_array_foreach (sample_table(sample, TABLE_GAUGES), i, gauge)
        add_figure(collected, target, field_text(gauge, "name"),
                   schema_unit(field_text(gauge, "unit")), field_is(gauge, "type", "counter"),
                   json_object_get(gauge, "value"), json_object_get(gauge, "limit"));
    for (enum table_id table = 0; table < TABLE_TARGETS; table++) {
        json_t *totals = table == TABLE_GC ? sample_table(sample, table)
                                           : json_object_get(sample_about(sample, table), "sums");
        FOR_COLUMNS (column, sample->schema, table) {
            /* A sum over heaps or threads falls as they end, which a counter must not. */
            bool counter = column->kind == COUNTER;
            char name[256];
            if (!strchr(column->key, '.') || strlen(column->key) > 200 || column->kind >= RATE ||
                (counter && table != TABLE_GC && table != TABLE_LOCKS))
                continue;
            snprintf(name, sizeof name, "%s.%s", tables[table].name, column->key);
            add_figure(collected, target, name, column->unit, counter,
                       json_object_get(totals, column->key), NULL);
        }
    }
}

static void collect_target(json_t *collected, const struct exported *target)
{
    const struct sample *sample = target->sample;
    const struct schema *schema = sample->schema;
    json_t *row = json_object(), *piece;
    size_t i, deadlocks = json_array_size(json_object_get(sample->data, "deadlocks"));
    /* The hello's name: a title that the program keeps changing would start new series. */
    json_object_set_new(collected, "labels",
                        json_pack("{so ss ss so*}", "pid", json_sprintf("%d", target->pid),
                                  "runtime", schema_text(schema, "runtime"), "name",
                                  schema_text(schema, "name"), "socket",
                                  json_string(target->socket)));
    field_set(row, "up", target->answering);
    add_row(collected, "target", row, NULL);
    if (target->ended)
        return;
    field_set(row, "uptime_ns", field_number(sample->data, "uptime_ns"));
    field_set(row, "deadlocks", deadlocks ? (double)deadlocks : NAN);
    if (sample_table(sample, TABLE_HEAPS))
        field_set(row, "heaps", sample_population(sample, TABLE_HEAPS));
    add_row(collected, "info", json_pack("{si}", "value", 1),
            json_pack("{ss}", "version", schema_text(schema, "version")));
    json_array_foreach (json_object_get(sample->data, "advice"), i, piece)
        add_row(collected, "advice", json_pack("{si}", "value", 1),
                json_pack("{ss}", "rule", field_text(piece, "rule")));
}

json_t *series_collect(const struct exported *target)
{
    const struct sample *sample = target->sample;
    json_t *collected = json_object();
    collect_target(collected, target);
    if (target->ended)
        return collected;
    add_row(collected, "gc", json_copy(sample_table(sample, TABLE_GC)), NULL);
    add_row(collected, "host", json_copy(sample_table(sample, TABLE_HOST)), NULL);
    add_row(collected, "heap_sums",
            json_copy(json_object_get(sample_about(sample, TABLE_HEAPS), "sums")), NULL);
    for (const struct labelled *how = labelled; how < labelled + LENGTH(labelled); how++)
        if (how->table != TABLE_HEAPS || (sample_is_whole(sample, TABLE_HEAPS) &&
                                          sample_population(sample, TABLE_HEAPS) <= FEW_HEAPS))
            collect_table(collected, target, how);
    collect_figures(collected, target);
    return collected;
}

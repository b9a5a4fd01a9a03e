/* The typed figures are laid over the agent's own line, so that keys we do not know stay in. */
#include "ui/print/json.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/arrange.h"

enum { WORST_ROWS = 3 };

static json_t *parse(const char *line, size_t size)
{
    return must(wire_parse(line, size, &(struct problem){0}));
}

/* Whatever is unknown is there as null, so that every row of a table has the same fields. */
static json_t *complete_row(const struct table *table, const struct row *row, json_t *original)
{
    json_t *object = json_object();
    FOR_COLUMNS (column, table)
        json_object_set_new_nocheck(object, column->key, wire_of_cell(row_cell(row, column->id)));
    json_object_update_missing(object, original);
    json_object_del(object, "growth");
    return object;
}

static json_t *complete_rows(const struct rows *rows, const json_t *originals)
{
    json_t *array = json_array();
    FOR_ROWS (row, rows)
        json_array_append_new(
            array, complete_row(row->table, row, json_array_get(originals, (size_t)row->position)));
    return array;
}

static json_t *table_value(const struct table *table, const struct rows *rows, const json_t *line)
{
    json_t *original = json_object_get(line, table->name);
    return table_is_object(table) ? complete_row(table, rows_at(rows, 0), original)
                                  : complete_rows(rows, original);
}

/* A rate is there, if only as null, wherever its counter is. */
static void overlay_sums(json_t *object, const struct row *sums)
{
    FOR_COLUMNS (column, sums->table) {
        if (row_has(sums, column_basis(column)))
            json_object_set_new(object, column->key, wire_of_cell(row_cell(sums, column->id)));
        else
            json_object_del(object, column->key);
    }
}

static json_t *about_object(json_t *line, const char *table)
{
    return wire_object(wire_object(line, "about"), table);
}

static void overlay_about(json_t *line, const char *table, const struct about *about)
{
    if (about->sums)
        overlay_sums(wire_object(about_object(line, table), "sums"), about->sums);
    if (!isnan(about->counted_ns))
        json_object_set_new(about_object(line, table), "counted_ns",
                            wire_of_number(about->counted_ns));
    if (!isnan(about->population))
        json_object_set_new(about_object(line, table), "population",
                            wire_of_number(about->population));
    for (size_t i = 0; i < about->figure_count; i++)
        if (!isnan(about->figures[i].counted_ns))
            json_object_set_new(wire_object(about_object(line, table), "counted_by_field"),
                                about->figures[i].key,
                                wire_of_number(about->figures[i].counted_ns));
    if (about->partial)
        json_object_set_new(about_object(line, table), "partial", json_true());
    if (about->from_first_seen)
        json_object_set_new(about_object(line, table), "from_first_seen", json_true());
}

static json_t *figures_json(const struct timeline *timeline)
{
    json_t *object = json_object();
    for (size_t i = 0; i < timeline->figure_count; i++) {
        const struct timeline_figure *figure = &timeline->figures[i];
        json_object_set_new(object, figure->name,
                            json_pack("{so so ss so}", "first", wire_of_number(figure->first),
                                      "peak", wire_of_number(figure->peak), "peak_time",
                                      timestamp_of(figure->peak_ms).text, "last",
                                      wire_of_number(figure->last)));
    }
    return object;
}

static json_t *worst_json(const struct sample *totals)
{
    json_t *object = json_object();
    struct query query;
    query_init(&query, WORST_ROWS);
    FOR_TABLES (table, totals->schema) {
        const struct sample *sample = totals->period->timeline.worst[table->id].sample;
        if (!sample)
            continue;
        struct rows rows = arrange_table(&query, sample, table->id);
        json_object_set_new(object, table->name,
                            json_pack("{ss so}", "time", timestamp_of(sample->time_ms).text, "rows",
                                      complete_rows(&rows, NULL)));
        rows_clear(&rows);
    }
    return object;
}

json_t *print_json_period(const struct sample *totals)
{
    const struct period_facts *period = totals->period;
    return must(json_pack(
        "{so so ss ss so sI sb so}", "figures", figures_json(&period->timeline), "worst",
        worst_json(totals), "from", timestamp_of(period->from_ms).text, "to",
        timestamp_of(totals->time_ms).text, "duration_ns", wire_of_number(period->duration_ns),
        "samples", (json_int_t)period->timeline.sample_count, "from_start", period->from_start,
        "stopped_percent", wire_of_number(period->stopped_share / 1e7)));
}

/* The sample's line with all but its tables brought up to date. */
static json_t *overlaid_line(const struct sample *sample)
{
    json_t *line = parse(sample->line, sample->line_size);
    FOR_TABLES (table, sample->schema)
        overlay_about(line, table->name, sample_about(sample, table->id));
    json_object_set_new(line, "advice", wire_of_advice(&sample->advice));
    json_object_del(line, "targets");
    if (sample->period) {
        json_object_del(line, "pause");
        json_object_set_new(line, "period", print_json_period(sample));
    }
    return line;
}

json_t *print_json_whole(const struct sample *sample)
{
    json_t *line = overlaid_line(sample);
    FOR_TABLES (table, sample->schema)
        if (sample_has_table(sample, table->id))
            json_object_set_new(line, table->name,
                                table_value(table, sample_rows(sample, table->id), line));
    return line;
}

/* Whichever grouping is chosen, its rows stand under the name of its family. */
static void set_table(const struct printer *printer, const struct sample *sample,
                      const struct table *family, json_t *line)
{
    const struct table *table = query_table(printer->query, sample->schema, family->id);
    struct rows rows = arrange_table(printer->query, sample, table->id);
    json_object_set_new(line, family->name, table_value(table, &rows, line));
    if (query_is_partial(printer->query, sample, table->id, rows.count))
        json_object_set_new(about_object(line, family->name), "partial_ranking", json_true());
    rows_clear(&rows);
}

static json_t *target_of(const struct sample *sample)
{
    json_t *target = parse(sample->schema->hello, strlen(sample->schema->hello));
    json_object_del(target, "glossary");
    json_object_set_new(target, "name", wire_of_text(sample->name));
    return target;
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    json_t *line = overlaid_line(sample);
    json_t *object = must(json_pack("{ss sn sn sb}", "time", timestamp_of(sample->time_ms).text,
                                    "target", "uptime_ns", "final", false));
    FOR_TABLES (table, sample->schema) {
        bool wanted =
            !*printer->query->pane || print_is_chosen(printer, table) || table_is_object(table);
        /* A grouping comes after its family, which has taken its rows by then. */
        if (wanted && table->family == table->id)
            set_table(printer, sample, table, line);
        else
            json_object_del(line, table->name);
    }
    json_object_update_new(object, line);
    json_object_set_new(object, "target", target_of(sample));
    print_json_line(printer->out, object);
}

/* In ASCII and without DEL, so that no name from the target can steer a terminal. */
void print_json_line(FILE *out, json_t *value)
{
    char *text =
        must(json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
    for (char *rest = text; rest;) {
        fputs(strsep(&rest, "\x7f"), out);
        fputs(rest ? "\\u007F" : "\n", out);
    }
    free(text);
    json_decref(value);
}

static void print_targets(struct printer *printer, const struct rows *rows)
{
    print_json_line(printer->out, complete_rows(rows, NULL));
}

const struct format json_format = {
    .name = "json", .default_limit = 100, .sample = print_sample, .targets = print_targets};

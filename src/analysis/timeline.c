#include "src/analysis/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

/* Less than a twentieth of one thread's time is not worth telling of. */
#define LEAST_SHARE 5e7

enum { MAX_FIGURES = 96, WORST_ROWS = 5 };

/* Of a table that is not one object, its sums are meant. */
static const struct {
    const char *name, *label;
    enum table_id table;
    enum column_id column;
} main_figures[] = {
    {.name = "host.rss_bytes", .label = "RSS", .table = TABLE_HOST, .column = COL_RSS_BYTES},
    {.name = "host.cpu_ns_per_s", .label = "CPU", .table = TABLE_HOST, .column = COL_CPU_NS_PER_S},
    {.name = "host.throttled_ns_per_s",
     .label = "throttled",
     .table = TABLE_HOST,
     .column = COL_THROTTLED_NS_PER_S},
    {.name = "heaps.heap_bytes", .label = "heap", .table = TABLE_HEAPS, .column = COL_HEAP_BYTES},
    {.name = "gc.live_bytes", .label = "live data", .table = TABLE_GC, .column = COL_LIVE_BYTES},
    {.name = "gc.floor_bytes",
     .label = "kept in the heap",
     .table = TABLE_GC,
     .column = COL_FLOOR_BYTES},
    {.name = "gc.time_ns_per_s",
     .label = "time in GC",
     .table = TABLE_GC,
     .column = COL_TIME_NS_PER_S},
    {.name = "gc.stopped_ns_per_s",
     .label = "time stopped",
     .table = TABLE_GC,
     .column = COL_STOPPED_NS_PER_S},
    {.name = "gc.allocated_bytes_per_s",
     .label = "allocated a second",
     .table = TABLE_GC,
     .column = COL_ALLOCATED_BYTES_PER_S},
    {.name = "locks.wait_ns_per_s",
     .label = "waiting for locks",
     .table = TABLE_LOCKS,
     .column = COL_WAIT_NS_PER_S},
};

const struct timeline_figure *timeline_find(const struct timeline *timeline, const char *name)
{
    for (size_t i = 0; i < timeline->figure_count; i++)
        if (strcmp(timeline->figures[i].name, name) == 0)
            return &timeline->figures[i];
    return NULL;
}

static struct timeline_figure *add_figure(struct timeline *timeline, const char *name,
                                          const char *label, enum unit unit, double first)
{
    timeline->figures = must(
        reallocarray(timeline->figures, timeline->figure_count + 1, sizeof *timeline->figures));
    struct timeline_figure *figure = &timeline->figures[timeline->figure_count++];
    *figure = (struct timeline_figure){.name = arena_text(&timeline->texts, name),
                                       .label = arena_text(&timeline->texts, label),
                                       .unit = unit,
                                       .first = first,
                                       .least = first,
                                       .peak = -INFINITY};
    for (size_t i = 0; i < TIMELINE_MARKS; i++)
        figure->marks[i] = NAN;
    return figure;
}

static void note(struct timeline *timeline, int64_t time_ms, const char *name, const char *label,
                 enum unit unit, double value)
{
    struct timeline_figure *figure = (struct timeline_figure *)timeline_find(timeline, name);
    if (isnan(value) || (!figure && timeline->figure_count == MAX_FIGURES))
        return;
    if (!figure)
        figure = add_figure(timeline, name, label, unit, value);
    if (value > figure->peak) {
        figure->peak = value;
        figure->peak_ms = time_ms;
    }
    figure->least = fmin(figure->least, value);
    figure->last = value;
    float *mark = &figure->marks[timeline->mark_count - 1];
    *mark = fmaxf(*mark, (float)value);
}

/* A counter is followed by its rate. */
static void note_gauge(struct timeline *timeline, int64_t time_ms, const struct row *gauge)
{
    const char *name = row_text(gauge, COL_NAME), *label = row_text(gauge, COL_LABEL);
    enum unit unit = unit_named(row_text(gauge, COL_UNIT));
    label = label ? label : name;
    if (!row_is_counting(gauge, COL_VALUE)) {
        note(timeline, time_ms, name, label, unit, row_number(gauge, COL_VALUE));
        return;
    }
    char *rate_label = must_format(unit == UNIT_NS ? "%s" : "%s a second", label);
    note(timeline, time_ms, name, rate_label, unit == UNIT_NS ? UNIT_SHARE : unit,
         row_number(gauge, COL_VALUE_PER_S));
    free(rate_label);
}

/* When the marks run out, each comes to stand for twice as many samples. */
static void advance(struct timeline *timeline, size_t samples)
{
    timeline->samples_a_mark += !timeline->samples_a_mark;
    timeline->sample_count += samples;
    for (; timeline->sample_count > timeline->samples_a_mark * TIMELINE_MARKS;
         timeline->samples_a_mark *= 2) {
        for (size_t k = 0; k < timeline->figure_count; k++) {
            float *marks = timeline->figures[k].marks;
            for (size_t i = 0; i < TIMELINE_MARKS; i++)
                marks[i] = 2 * i < TIMELINE_MARKS ? fmaxf(marks[2 * i], marks[2 * i + 1]) : NAN;
        }
    }
    timeline->mark_count = (timeline->sample_count - 1) / timeline->samples_a_mark + 1;
}

double timeline_severity(const struct sample *sample, enum table_id table)
{
    double top[WORST_ROWS + 1] = {0}, sum = 0;
    FOR_ROWS (row, sample_rows(sample, table)) {
        double value = row_is_idle(row) ? 0 : row_number(row, row->table->default_sort);
        size_t place = WORST_ROWS;
        for (; place && value > top[place - 1]; place--)
            top[place] = top[place - 1];
        top[place] = value;
    }
    for (size_t i = 0; i < WORST_ROWS; i++)
        sum += top[i];
    const struct table *known = sample->schema->tables[table];
    const struct column *order = table_column(known, known->default_sort);
    return order && order->unit == UNIT_SHARE && sum < LEAST_SHARE ? 0 : sum;
}

static void note_worst(struct timeline *timeline, const struct sample *sample)
{
    FOR_TABLES (table, sample->schema) {
        const struct column *order = table_column(table, table->default_sort);
        /* A counter, like the latest collection, is always at its highest at the end. */
        if (!order || order->kind == COUNTER || order->unit == UNIT_ID)
            continue;
        double severity = timeline_severity(sample, table->id);
        if (severity > timeline->worst[table->id].severity) {
            timeline->worst[table->id].severity = severity;
            sample_replace(&timeline->worst[table->id].sample, sample);
        }
    }
}

void timeline_add(struct timeline *timeline, const struct sample *sample)
{
    advance(timeline, 1 + (timeline->sample_count ? sample->skipped : 0));
    for (size_t i = 0; i < LENGTH(main_figures); i++) {
        const struct table *table = sample->schema->tables[main_figures[i].table];
        enum column_id column = main_figures[i].column;
        note(timeline, sample->time_ms, main_figures[i].name, main_figures[i].label,
             table_column(table, column)->unit,
             table_is_object(table) ? row_number(sample_row(sample, table->id), column)
                                    : sample_sum(sample, table->id, column));
    }
    FOR_ROWS (gauge, sample_rows(sample, TABLE_GAUGES))
        note_gauge(timeline, sample->time_ms, gauge);
    note_worst(timeline, sample);
}

bool timeline_has_moved(const struct timeline_figure *figure)
{
    double least = figure->unit == UNIT_BYTES   ? 4 << 20
                   : figure->unit == UNIT_SHARE ? LEAST_SHARE
                   : figure->unit == UNIT_NS    ? 1e7
                                                : 5;
    return figure->peak - figure->least >= fmax(least, figure->peak / 10);
}

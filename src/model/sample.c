#include "src/model/sample.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct sample *sample_new(const struct schema *schema, int64_t time_ms)
{
    struct sample *sample = must(malloc(sizeof *sample));
    *sample = (struct sample){.references = 1,
                              .schema = schema_retain(schema),
                              .time_ms = time_ms,
                              .uptime_ns = NAN,
                              .name = schema->name,
                              .pause.elapsed_ns = NAN,
                              .line = "{}",
                              .line_size = 2};
    for (size_t i = 0; i < MAX_TABLES; i++)
        sample->tables[i].about = (struct about){.population = NAN,
                                                 .matched = NAN,
                                                 .dropped = NAN,
                                                 .counted_ns = NAN,
                                                 .age_ns = NAN,
                                                 .confirmed_ns = NAN};
    return sample;
}

static void copy_table(struct sample *copy, struct sample_table *table)
{
    struct rows shared = table->rows;
    struct about *about = &table->about;
    table->rows = (struct rows){0};
    FOR_ROWS (row, &shared)
        rows_take(&table->rows, row_copy(row));
    about->sums = row_copy(about->sums);
    if (about->figure_count)
        about->figures =
            memcpy(arena_array(&copy->arena, about->figure_count, sizeof *about->figures),
                   about->figures, about->figure_count * sizeof *about->figures);
}

struct sample *sample_copy(const struct sample *sample)
{
    struct sample *copy = must(malloc(sizeof *copy));
    *copy = *sample;
    copy->references = 1;
    copy->arena = (struct arena){0};
    copy->origin = sample_retain(sample);
    copy->advice = advice_copy(&sample->advice);
    schema_retain(copy->schema);
    row_retain(copy->detail.identity);
    for (size_t i = 0; i < MAX_TABLES; i++)
        copy_table(copy, &copy->tables[i]);
    return copy;
}

const struct sample *sample_retain(const struct sample *sample)
{
    if (sample)
        ((struct sample *)sample)->references++;
    return sample;
}

static void clear_timeline(struct timeline *timeline)
{
    for (size_t i = 0; i < MAX_TABLES; i++)
        sample_release(timeline->worst[i].sample);
    free(timeline->figures);
    arena_free(&timeline->texts);
}

void sample_release(const struct sample *shared)
{
    struct sample *sample = (struct sample *)shared;
    if (!sample || --sample->references)
        return;
    for (size_t i = 0; i < MAX_TABLES; i++) {
        rows_clear(&sample->tables[i].rows);
        row_release(sample->tables[i].about.sums);
    }
    if (sample->period && !(sample->origin && sample->origin->period == sample->period))
        clear_timeline((struct timeline *)&sample->period->timeline);
    row_release(sample->detail.identity);
    advice_clear(&sample->advice);
    arena_free(&sample->arena);
    sample_release(sample->origin);
    schema_release(sample->schema);
    free(sample);
}

void sample_replace(const struct sample **held, const struct sample *sample)
{
    const struct sample *old = *held;
    *held = sample_retain(sample);
    sample_release(old);
}

bool sample_continues(const struct sample *earlier, const struct sample *later)
{
    return earlier && schema_is_same_run(earlier->schema, later->schema) &&
           !(later->uptime_ns < earlier->uptime_ns);
}

const struct rows *sample_rows(const struct sample *sample, enum table_id table)
{
    static const struct rows none;
    return sample ? &sample->tables[table].rows : &none;
}

const struct row *sample_row(const struct sample *sample, enum table_id table)
{
    return rows_at(sample_rows(sample, table), 0);
}

bool sample_has_table(const struct sample *sample, enum table_id table)
{
    return sample->tables[table].sent;
}

const struct about *sample_about(const struct sample *sample, enum table_id table)
{
    return &sample->tables[table].about;
}

const struct about *sample_family_about(const struct sample *sample, enum table_id table)
{
    const struct table *known = sample->schema->tables[table];
    return sample_about(sample, known ? known->family : table);
}

const struct figure_note *about_figure(const struct about *about, const char *key)
{
    for (size_t i = 0; key && i < about->figure_count; i++)
        if (strcmp(about->figures[i].key, key) == 0)
            return &about->figures[i];
    return NULL;
}

const struct figure_note *sample_figure_note(const struct sample *sample, enum table_id table,
                                             enum column_id id)
{
    const struct about *about = sample_family_about(sample, table);
    const struct column *column =
        about->figure_count ? table_column(sample->schema->tables[table], id) : NULL;
    return column ? about_figure(about, column->key) : NULL;
}

const struct figure_note *sample_gauge_note(const struct sample *sample, const struct row *gauge)
{
    return about_figure(sample_about(sample, TABLE_GAUGES), row_text(gauge, COL_NAME));
}

double sample_sum(const struct sample *sample, enum table_id table, enum column_id column)
{
    return row_number(sample_family_about(sample, table)->sums, column);
}

double sample_population(const struct sample *sample, enum table_id table)
{
    return fmax(sample_about(sample, table)->population, (double)sample_rows(sample, table)->count);
}

bool sample_is_whole(const struct sample *sample, enum table_id table)
{
    return sample_has_table(sample, table) && !sample_about(sample, table)->partial &&
           sample_population(sample, table) <= (double)sample_rows(sample, table)->count;
}

double sample_counted_ns(const struct sample *sample, enum table_id table, enum column_id column)
{
    const struct figure_note *note = sample_figure_note(sample, table, column);
    double ns = note && !isnan(note->counted_ns) ? note->counted_ns
                                                 : sample_family_about(sample, table)->counted_ns;
    return isnan(ns) ? sample->uptime_ns : ns;
}

double sample_gc_share(const struct sample *sample)
{
    const struct row *gc = sample_row(sample, TABLE_GC);
    return row_number(gc, row_has(gc, COL_TIME_NS) ? COL_TIME_NS_PER_S : COL_PAUSE_NS_PER_S);
}

bool sample_lacks_deep(const struct sample *sample, enum table_id table)
{
    return sample_family_about(sample, table)->needs_deep && !sample->deep.on;
}

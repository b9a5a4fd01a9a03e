#include "src/model/baseline.h"

#include <stdlib.h>

#include "src/base/problem.h"
#include "src/model/derive.h"

enum { MAX_REMEMBERED_ROWS = 5000 };

struct baseline *baseline_new(const struct sample *start)
{
    struct baseline *baseline = must(calloc(1, sizeof *baseline));
    baseline->start = sample_retain(start);
    FOR_TABLES (table, start->schema)
        row_index_put_all(&baseline->rows[table->id], sample_rows(start, table->id));
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    for (size_t i = 0; i < MAX_TABLES; i++)
        row_index_clear(&baseline->rows[i]);
    sample_release(baseline->start);
    free(baseline);
}

/* A row that a whole table lacked did not exist, so all that it has counted came later. */
static bool starts_at_zero(const struct baseline *baseline, const struct table *table)
{
    return table->id != TABLE_GAUGES &&
           (sample_is_whole(baseline->start, table->id) || !table->ranked);
}

void baseline_notice(struct baseline *baseline, const struct sample *sample)
{
    FOR_TABLES (table, sample->schema) {
        struct row_index *seen = &baseline->rows[table->id];
        if (starts_at_zero(baseline, table))
            continue;
        FOR_ROWS (row, sample_rows(sample, table->id)) {
            if (row_index_find(seen, row))
                continue;
            /* The oldest make room, and start again if they come back. */
            if (seen->rows.count >= MAX_REMEMBERED_ROWS)
                row_index_drop_oldest(seen, MAX_REMEMBERED_ROWS / 10);
            row_index_put(seen, row);
            baseline->late[table->id] = true;
        }
    }
}

/* `row` is of the copy, which is not shared yet. */
static void subtract_row(const struct row *copied, const struct row *before)
{
    struct row *row = (struct row *)copied;
    if (!row || !before)
        return;
    FOR_COLUMNS (column, row->table) {
        if (!row_has(before, column->id))
            continue;
        if (row_is_counting(row, column->id)) {
            row_set(row, column->id,
                    cell_add(row_cell(row, column->id), row_cell(before, column->id), -1));
            if (cell_is_negative(row_cell(row, column->id)))
                row_set(row, column->id, (struct cell){0});
        } else if (column->kind == PEAK &&
                   row_number(row, column->id) <= row_number(before, column->id)) {
            row_set(row, column->id, (struct cell){0});
        }
    }
}

static void subtract_clocks(const struct sample *start, const struct sample *sample,
                            const struct table *table, struct about *about)
{
    double ns = sample_counted_ns(sample, table->id, COL_NONE) -
                sample_counted_ns(start, table->id, COL_NONE);
    about->counted_ns = isnan(ns) ? 1e6 * (double)(sample->time_ms - start->time_ms) : ns;
    for (struct figure_note *note = about->figures;
         note && note < about->figures + about->figure_count; note++) {
        const struct figure_note *then = about_figure(sample_about(start, table->id), note->key);
        /* A field with no clock at the start was not being counted yet. */
        note->counted_ns -= then && !isnan(then->counted_ns) ? then->counted_ns : 0;
    }
}

static void drop_earlier_collections(const struct sample *start, struct sample *sample)
{
    struct rows *recent = &sample->tables[TABLE_RECENT].rows;
    while (row_number(rows_at(recent, 0), COL_AT_NS) <= start->uptime_ns)
        rows_remove(recent, 0);
}

struct sample *baseline_subtract(struct baseline *baseline, const struct sample *sample)
{
    const struct sample *start = baseline->start;
    struct sample *since = sample_copy(sample);
    baseline_notice(baseline, sample);
    FOR_TABLES (table, since->schema) {
        struct about *about = &since->tables[table->id].about;
        FOR_ROWS (row, sample_rows(since, table->id))
            subtract_row(row, row_index_find(&baseline->rows[table->id], row));
        subtract_row(about->sums, sample_about(start, table->id)->sums);
        if (table->family == table->id)
            subtract_clocks(start, sample, table, about);
        about->from_first_seen = baseline->late[table->id];
    }
    drop_earlier_collections(start, since);
    derive_totals(since);
    return since;
}

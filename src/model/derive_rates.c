#include "src/model/derive.h"

/* A slope follows about this much of the recent past. */
#define SLOPE_SPAN_S 15.0

/* The time between two samples, for each rate of one table. */
struct window {
    bool open; /* there is a previous sample to compare with */
    size_t count;
    struct {
        const struct column *column;
        double seconds;
    } rates[MAX_TABLE_COLUMNS];
};

static double clock_ns(const struct sample *sample, enum table_id table,
                       const struct column *column)
{
    if (table == TABLE_HOST)
        return row_number(sample_row(sample, table), COL_MONOTONIC_NS);
    return column->kind == SLOPE ? sample->uptime_ns : sample_counted_ns(sample, table, column->of);
}

static void open_window(struct window *window, const struct sample *sample,
                        const struct sample *previous, const struct table *table)
{
    window->open = previous;
    window->count = 0;
    FOR_COLUMNS (column, table) {
        if (column->kind != RATE && column->kind != SLOPE)
            continue;
        double ns =
            previous ? clock_ns(sample, table->id, column) - clock_ns(previous, table->id, column)
                     : NAN;
        if (previous && isnan(ns))
            ns = 1e6 * (double)(sample->time_ms - previous->time_ms);
        window->rates[window->count].column = column;
        window->rates[window->count++].seconds = ns > 0 ? ns / 1e9 : NAN;
    }
}

/* `before` is NULL for a row that the previous sample lacks; `born` if it did not exist then. */
static double rate_of(const struct window *window, size_t index, const struct row *row,
                      const struct row *before, bool born)
{
    const struct column *column = window->rates[index].column;
    double start = before ? row_number(before, column->of) : born ? 0 : NAN;
    double seconds = window->rates[index].seconds;
    double rate = (row_number(row, column->of) - start) / seconds;
    if (column->kind == SLOPE) {
        double earlier = row_number(before, column->id);
        return isnan(earlier) ? rate : rate + (earlier - rate) * exp(-seconds / SLOPE_SPAN_S);
    }
    if (!row_is_counting(row, column->of))
        return NAN;
    bool aged = !isnan(row->age_ns) || (before && !isnan(before->age_ns));
    if (aged || (!before && row->growth))
        rate = window->open ? row_number(row->growth, column->of) : NAN;
    return rate >= 0 ? rate : NAN;
}

static void set_rates(const struct window *window, const struct row *row, const struct row *before,
                      bool born)
{
    for (size_t i = 0; row && i < window->count; i++)
        row_set_number((struct row *)row, window->rates[i].column->id,
                       rate_of(window, i, row, before, born));
}

static void derive_table_rates(struct sample *sample, const struct sample *previous,
                               const struct table *table)
{
    const struct rows *rows = sample_rows(sample, table->id);
    const struct rows *rows_before = sample_rows(previous, table->id);
    const struct row *sums = sample_about(sample, table->id)->sums;
    struct row_index index = {0};
    struct window window;
    if (!rows->count && !sums)
        return;
    open_window(&window, sample, previous, table);
    if (!window.count)
        return;
    set_rates(&window, sums, previous ? sample_about(previous, table->id)->sums : NULL, false);

    /* Threads and gauges can come into an agent's view long after they began to count. */
    bool born = previous && sample_is_whole(previous, table->id) && table->id != TABLE_GAUGES &&
                (rows_before->count || !table->ranked);
    row_index_put_all(&index, rows_before);
    FOR_ROWS (row, rows)
        set_rates(&window, row, row_index_find(&index, row), born);
    row_index_clear(&index);
}

void derive_rates(struct sample *sample, const struct sample *previous)
{
    if (!sample_continues(previous, sample))
        previous = NULL;
    FOR_TABLES (table, sample->schema)
        derive_table_rates(sample, previous, table);
}

static void set_mean_rates(const struct sample *sample, const struct row *row)
{
    if (!row)
        return;
    FOR_COLUMNS (column, row->table)
        if (column->kind == RATE)
            row_set_number((struct row *)row, column->id,
                           row_is_counting(row, column->of)
                               ? 1e9 * row_number(row, column->of) /
                                     sample_counted_ns(sample, row->table->id, column->of)
                               : NAN);
}

void derive_mean_rates(struct sample *sample)
{
    FOR_TABLES (table, sample->schema) {
        set_mean_rates(sample, sample_about(sample, table->id)->sums);
        if (table->id != TABLE_HOST)
            FOR_ROWS (row, sample_rows(sample, table->id))
                set_mean_rates(sample, row);
    }
}

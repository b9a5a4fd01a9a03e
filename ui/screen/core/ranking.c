#include "ui/screen/core/ranking.h"

#include "src/model/arrange.h"

enum { STEADIED_ROWS = 64, QUIET_LOCK_LINES = 3 };

static double recent_mean(const struct watch *watch, const struct row *row, size_t trend)
{
    double values[RANKED_SAMPLES], sum = 0, count = 0;
    watch_row_trend(watch, row, trend, values, RANKED_SAMPLES);
    for (size_t i = 0; i < RANKED_SAMPLES; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        count += !isnan(values[i]);
    }
    return count ? sum / count : row_number(row, row->table->trends[trend]);
}

/* An insertion sort of the top rows. Those with equal or unknown means keep their order. */
static void rank_by_recent_mean(const struct watch *watch, struct rows *rows, size_t trend)
{
    double means[STEADIED_ROWS];
    for (size_t i = 0; i < rows->count && i < STEADIED_ROWS; i++) {
        const struct row *row = rows->at[i];
        double mean = recent_mean(watch, row, trend);
        size_t place = i;
        for (; place && means[place - 1] < mean; place--) {
            means[place] = means[place - 1];
            rows->at[place] = rows->at[place - 1];
        }
        means[place] = mean;
        rows->at[place] = row;
    }
}

/* Locks that nobody has waited for only fill the first few lines. Returns how many it drops. */
static size_t drop_quiet_locks(struct rows *rows)
{
    size_t before = rows->count;
    for (size_t i = rows->count; i-- > QUIET_LOCK_LINES;)
        if (row_number(rows->at[i], COL_COLLISIONS) == 0 &&
            !(row_number(rows->at[i], COL_WAIT_NS) > 0))
            rows_remove(rows, i);
    return before - rows->count;
}

static struct rows gather(struct watch *watch, enum table_id table)
{
    struct grid *grid = &watch->grids[table];
    struct rows rows = {0};
    if (table == TABLE_RECENT)
        rows = watch_collections(watch);
    else
        rows_extend(&rows, sample_rows(watch->shown, table));
    grid->gone = watch->shown->time_ms == watch->latest->time_ms ? &watch->gone[table].rows : NULL;
    if (grid->gone)
        rows_extend(&rows, grid->gone);
    return rows;
}

struct grid *ranking_arrange(struct watch *watch, const struct query *query, enum table_id id)
{
    const struct table *table = watch->shown->schema->tables[id];
    struct grid *grid = &watch->grids[id];
    struct layout *layout = &grid->layout;
    struct rows all = gather(watch, id);
    layout->sort = query_order_in(query, watch->shown, id, &layout->ascending);
    struct rows rows = arrange_rows(&all, query->filter, layout->sort, layout->ascending);
    arrange_keep_matching(&rows, query_pattern(query, table->family));
    rows_clear(&all);

    bool largest_first = layout->sort && !layout->ascending;
    for (size_t trend = 0; largest_first && trend < TRENDS_A_ROW; trend++)
        if (layout->sort->kind == RATE && layout->sort->id == table->trends[trend] &&
            id != TABLE_WAITS)
            rank_by_recent_mean(watch, &rows, trend);
    bool by_wait =
        largest_first && table->family == TABLE_LOCKS && layout->sort->id == table->default_sort;
    grid->quiet_count = by_wait && !query_filters(query, TABLE_LOCKS) ? drop_quiet_locks(&rows) : 0;
    grid_set_rows(grid, table, rows);
    return grid;
}

#include "ui/screen/panes/charts.h"

#include "ui/screen/widgets/graph.h"

static void draw_over_time(const struct screen *screen, struct area area, const char *title,
                           enum style style, enum table_id table, size_t trend, enum unit unit)
{
    double values[GRAPH_MAX_VALUES];
    int count = min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES);
    int64_t span_ms = watch_trend(&screen->watch, table, NULL, trend, values, count);
    draw_rule(area_take_top(&area, 1), STYLE_BOLD, title, "");
    graph_over_time(area, style, values, unit, span_ms);
}

void charts_pauses(const struct screen *screen, struct area area)
{
    if (json_object_get(sample_table(screen->watch.shown, TABLE_GC), "pause_hist"))
        draw_over_time(screen, area, "Longest pause a sample, at least", STYLE_GC, TRENDS_OF_GC,
                       TREND_LONGEST_PAUSE, UNIT_NS);
    else
        draw_over_time(screen, area, "Collections a second", STYLE_GC, TRENDS_OF_GC, TREND_GC_RATE,
                       UNIT_COUNT);
}

void charts_waiting(const struct screen *screen, struct area area)
{
    draw_over_time(screen, area, "Waiting for all locks", STYLE_LOCK, TRENDS_OF_SUMS,
                   TREND_LOCK_SHARE, UNIT_SHARE);
}

void charts_heap_size(const struct screen *screen, struct area area)
{
    draw_over_time(screen, area, "All heaps", STYLE_HEAP, TRENDS_OF_SUMS, TREND_HEAP_BYTES,
                   UNIT_BYTES);
}

static void draw_histogram(struct area area, const char *title, enum style style, const json_t *row,
                           const char *key)
{
    char percentiles[TEXT_BYTES] = "";
    if (area.width >= 60)
        graph_percentiles(percentiles, json_object_get(row, key), field_number(row, "max_ns"));
    draw_rule(area_take_top(&area, 1), STYLE_BOLD, title, percentiles);
    graph_histogram(area, style, json_object_get(row, key));
}

void charts_pause_histogram(const struct screen *screen, struct area area)
{
    draw_histogram(area, "Pauses by length", STYLE_GC, sample_table(screen->watch.shown, TABLE_GC),
                   "pause_hist");
}

void charts_wait_histogram(const struct screen *screen, struct area area)
{
    const json_t *row = grid_row(&screen->watch.grids[screen->query->lock_table]);
    draw_histogram(area, "Waits of the selected row", STYLE_LOCK, row, "hist");
}

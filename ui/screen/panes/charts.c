#include "ui/screen/panes/charts.h"

#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/screen/widgets/graph.h"

/* Further below its limit than this, RSS is drawn to its own scale, or growth would not show. */
#define NEAR_LIMIT_SHARE 0.25

static void draw_over_time(const struct screen *screen, struct area area, const char *title,
                           enum style style, enum overall_trend trend, enum unit unit)
{
    double values[GRAPH_MAX_VALUES];
    int count = min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES);
    int64_t span_ms = watch_overall_trend(&screen->watch, trend, values, count);
    draw_rule(area_take_top(&area, 1), STYLE_BOLD, title, "");
    graph_over_time(area, style, values, unit, span_ms, 0);
}

void charts_pauses(const struct screen *screen, struct area area)
{
    if (row_has(sample_row(screen->watch.shown, TABLE_GC), COL_PAUSE_HIST))
        draw_over_time(screen, area, "Longest pause of each sample", STYLE_GC, TREND_LONGEST_PAUSE,
                       UNIT_NS);
    else
        draw_over_time(screen, area, "Collections a second", STYLE_GC, TREND_GC_RATE, UNIT_COUNT);
}

void charts_waiting(const struct screen *screen, struct area area)
{
    draw_over_time(screen, area, "Waiting for all locks", STYLE_LOCK, TREND_LOCK_SHARE, UNIT_SHARE);
}

void charts_cpu(const struct screen *screen, struct area area)
{
    draw_over_time(screen, area, "CPU of all threads", STYLE_GC, TREND_CPU_SHARE, UNIT_SHARE);
}

void charts_heap_size(const struct screen *screen, struct area area)
{
    if (isnan(sample_sum(screen->watch.shown, TABLE_HEAPS, COL_HEAP_BYTES)))
        charts_resident(screen, area);
    else
        draw_over_time(screen, area, "All heaps", STYLE_HEAP, TREND_HEAP_BYTES, UNIT_BYTES);
}

void charts_resident(const struct screen *screen, struct area area)
{
    const struct row *host = sample_row(screen->watch.shown, TABLE_HOST);
    double values[GRAPH_MAX_VALUES], limit = row_number(host, COL_MEMORY_LIMIT_BYTES);
    double share = row_number(host, COL_RSS_BYTES) / limit;
    char remark[TEXT_BYTES] = "";
    int count = min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES);
    int64_t span_ms = watch_overall_trend(&screen->watch, TREND_RSS_BYTES, values, count);
    if (!isnan(share))
        remarks_add(remark, "", "%s of the %s limit", FIGURE(100 * share, UNIT_PERCENT),
                    FIGURE(limit, UNIT_BYTES));
    draw_rule(area_take_top(&area, 1), STYLE_BOLD, "RSS", remark);
    graph_over_time(area, STYLE_HEAP, values, UNIT_BYTES, span_ms,
                    share >= NEAR_LIMIT_SHARE ? limit : 0);
}

static void draw_histogram(struct area area, const char *title, enum style style,
                           const struct row *row, enum column_id column)
{
    char percentiles[TEXT_BYTES] = "";
    if (area.width >= 60)
        graph_percentiles(percentiles, row);
    draw_rule(area_take_top(&area, 1), STYLE_BOLD, title, percentiles);
    graph_histogram(area, style, row_hist(row, column));
}

void charts_pause_histogram(const struct screen *screen, struct area area)
{
    draw_histogram(area, "Pauses by length", STYLE_GC, sample_row(screen->watch.shown, TABLE_GC),
                   COL_PAUSE_HIST);
}

void charts_wait_histogram(const struct screen *screen, struct area area)
{
    const struct row *row = grid_row(&screen->watch.grids[screen_table(screen, TABLE_LOCKS)->id]);
    draw_histogram(area, "Waits of the selected row", STYLE_LOCK, row, COL_HIST);
}

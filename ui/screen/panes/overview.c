/* The top rows of each table that this target fills. Those that come first get room first. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

enum { VERY_WIDE = 190, LINES_A_BAND = 6, CHART_HEIGHT = 30 };

static bool has_real_waits(const struct sample *sample)
{
    FOR_ROWS (row, sample_rows(sample, TABLE_WAITS))
        if (!row_text_is(row, COL_KIND, "idle"))
            return true;
    return false;
}

static void add_if_filled(const struct screen *screen, struct plan *plan, enum table_id table)
{
    if (plan_has_rows(screen, table) && !plan_includes(plan, table))
        plan_below(plan, table, 1);
}

static void plan_main_tables(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    add_if_filled(screen, plan, TABLE_MEMBERS);
    if (plan_has_rows(screen, TABLE_HEAPS)) {
        plan_below(plan, TABLE_HEAPS, 60);
        if (plan_has_rows(screen, TABLE_THREADS) && area.width >= VERY_WIDE)
            plan_beside(plan, TABLE_THREADS, 40);
    }
    if (plan_has_rows(screen, TABLE_REASONS) || sample_lacks_deep(sample, TABLE_REASONS))
        plan_reasons(plan, area, plan_has_rows(screen, TABLE_PHASES));
    plan_below(plan, TABLE_LOCKS, 1);
    add_if_filled(screen, plan, TABLE_HOLDERS);
    /* The table with the culprit of the first advice, and not a grouping of it. */
    const struct row *culprit = sample->advice.count ? sample->advice.pieces->culprit : NULL;
    if (culprit && culprit->table->default_sort && sample->schema->tables[culprit->table->family])
        add_if_filled(screen, plan, culprit->table->family);
}

/* A table with no rows takes one line. */
static bool has_room(const struct screen *screen, const struct plan *plan, struct area area)
{
    int lines = LINES_A_BAND;
    for (const struct band *band = plan->bands; band < plan->bands + plan->count; band++) {
        double rows =
            sample_population(screen->watch.shown, screen_table(screen, band->boxes->table)->id);
        lines += rows > 0 ? (int)fmin(2 + rows, LINES_A_BAND + area.height / 12.0) : 1;
    }
    return lines <= area.height + 1;
}

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    static const enum table_id others[] = {TABLE_ALLOCATIONS, TABLE_WAITS, TABLE_THREADS,
                                           TABLE_STORES, TABLE_MEMORY};
    const struct sample *sample = screen->watch.shown;
    plan_main_tables(screen, plan, area);
    plan_agent_tables(screen, plan);
    for (size_t i = 0; i < LENGTH(others); i++)
        if (has_room(screen, plan, area) && (others[i] != TABLE_WAITS || has_real_waits(sample)))
            add_if_filled(screen, plan, others[i]);
    if (has_room(screen, plan, area) && area.height >= CHART_HEIGHT)
        plan_charts(plan, sample_row(sample, TABLE_GC) ? charts_pauses : charts_resident,
                    charts_waiting);
}

const struct pane overview_pane = {
    .key = '1',
    .name = "overview",
    .title = "Overview",
    .plan = plan_boxes,
    .main_table = TABLE_MEMBERS,
    .is_overview = true,
};

/* Why the collector runs, where its time goes, and its latest collections. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    bool long_phase_names = screen->watch.grids[TABLE_PHASES].widths.cells[0] > 16;
    if (!plan_reasons(plan, area, area.width >= WIDE || !long_phase_names))
        plan_below(plan, TABLE_PHASES, 1);
    plan_agent_tables(screen, plan);
    const struct row *gc = sample_row(screen->watch.shown, TABLE_GC);
    if (gc && area.height >= 15)
        plan_charts(plan, charts_pauses,
                    row_has(gc, COL_PAUSE_HIST) ? charts_pause_histogram : NULL);
    if (screen->watch.collections.count || plan_has_rows(screen, TABLE_RECENT))
        plan_below(plan, TABLE_RECENT, 1);
}

static bool has_tab(const struct screen *screen)
{
    return sample_row(screen->watch.shown, TABLE_GC) || plan_has_content(screen, &gc_pane);
}

const struct pane gc_pane = {
    .key = '3',
    .name = "gc",
    .title = "GC",
    .plan = plan_boxes,
    .has_tab = has_tab,
    .main_table = TABLE_REASONS,
};

/* The locks that threads wait for, and the code that holds them meanwhile. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    int rows = grid_count(&screen->watch.grids[screen_table(screen, TABLE_LOCKS)->id]);
    plan_below(plan, TABLE_LOCKS, 1);
    if (plan_has_rows(screen, TABLE_HOLDERS) || sample_lacks_deep(sample, TABLE_HOLDERS)) {
        plan_below(plan, TABLE_HOLDERS, 1);
        rows += 2 + (int)sample_rows(sample, TABLE_HOLDERS)->count;
    }
    plan_agent_tables(screen, plan);
    if (plan_has_rows(screen, TABLE_LOCKS) && (area.height >= 30 || rows < area.height - 8))
        plan_charts(plan, charts_waiting, charts_wait_histogram);
}

const struct pane locks_pane = {
    .key = '4',
    .name = "locks",
    .title = "Locks",
    .plan = plan_boxes,
    .main_table = TABLE_LOCKS,
};

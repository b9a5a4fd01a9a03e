/* The locks that threads wait for. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    plan_below(plan, TABLE_LOCKS, 1);
    plan_agent_tables(screen, plan);
    if (area.height >= 30 ||
        sample_population(screen->watch.shown, screen_table(screen, TABLE_LOCKS)->id) <
            area.height - 8)
        plan_charts(plan, charts_waiting, charts_wait_histogram);
}

const struct pane locks_pane = {
    .key = '4',
    .name = "locks",
    .title = "Locks",
    .plan = plan_boxes,
    .main_table = TABLE_LOCKS,
};

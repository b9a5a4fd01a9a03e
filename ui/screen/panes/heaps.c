/* Heaps, and the stores that hold data outside them. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    plan_below(plan, TABLE_HEAPS, 1);
    if (plan_has_rows(screen, TABLE_STORES))
        plan_below(plan, TABLE_STORES, 1);
    plan_agent_tables(screen, plan);
    if (plan_has_rows(screen, TABLE_HEAPS) &&
        sample_population(screen->watch.shown, screen_table(screen, TABLE_HEAPS)->id) <
            area.height - 8)
        plan_charts(plan, charts_heap_size, NULL);
}

static bool has_tab(const struct screen *screen)
{
    return plan_has_content(screen, &heaps_pane);
}

const struct pane heaps_pane = {
    .key = '2',
    .name = "heaps",
    .title = "Heaps",
    .plan = plan_boxes,
    .has_tab = has_tab,
    .main_table = TABLE_HEAPS,
};

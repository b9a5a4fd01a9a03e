/* Threads, and the places where they wait. */
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    (void)area;
    if (plan_has_rows(screen, TABLE_WAITS))
        plan_below(plan, TABLE_WAITS, 1);
    plan_below(plan, TABLE_THREADS, 1);
    plan_agent_tables(screen, plan);
}

static bool has_tab(const struct screen *screen)
{
    return plan_has_content(screen, &threads_pane);
}

const struct pane threads_pane = {
    .key = '5',
    .name = "threads",
    .title = "Threads",
    .plan = plan_boxes,
    .has_tab = has_tab,
    .main_table = TABLE_THREADS,
};

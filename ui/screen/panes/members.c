/* The processes of a service that is watched as one. */
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    (void)area;
    plan_below(plan, TABLE_MEMBERS, 1);
    plan_agent_tables(screen, plan);
}

static bool has_tab(const struct screen *screen)
{
    return plan_has_content(screen, &members_pane);
}

const struct pane members_pane = {
    .key = '9',
    .name = "members",
    .title = "Service",
    .plan = plan_boxes,
    .main_table = TABLE_MEMBERS,
    .has_tab = has_tab,
};

/* Where the process's memory is, how close that is to its limit, and which code allocates it. */
#include "ui/format/summary.h"
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"
#include "ui/screen/widgets/items.h"

enum { SIDE_BY_SIDE = 110 };

static int count_figure_lines(const struct screen *screen, int width)
{
    struct summary figures = {0};
    summary_memory(&figures, screen->watch.shown);
    return items_count_lines(&figures, 0, width - 2);
}

static void draw_figures(const struct screen *screen, struct area area)
{
    struct summary figures = {0};
    summary_memory(&figures, screen->watch.shown);
    items_draw_lines(&figures, 0, area_inset(area));
}

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    struct box chart = {.chart = charts_resident, .weight = 45};
    plan_add(plan,
             (struct box){.chart = draw_figures, .count_lines = count_figure_lines, .weight = 1},
             false);
    plan_below(plan, TABLE_MEMORY, 55);
    if (area.width >= SIDE_BY_SIDE)
        plan_add(plan, chart, true);
    if (sample->schema->offered[TABLE_ALLOCATIONS] || plan_has_rows(screen, TABLE_ALLOCATIONS) ||
        screen->focus == TABLE_ALLOCATIONS)
        plan_below(plan, TABLE_ALLOCATIONS, 1);
    plan_agent_tables(screen, plan);
    if (area.width < SIDE_BY_SIDE)
        plan_add(plan, chart, false);
}

static bool has_tab(const struct screen *screen)
{
    return sample_row(screen->watch.shown, TABLE_HOST) || plan_has_content(screen, &memory_pane);
}

const struct pane memory_pane = {
    .key = '8',
    .name = "memory",
    .title = "Memory",
    .plan = plan_boxes,
    .main_table = TABLE_MEMORY,
    .has_tab = has_tab,
};

/* Threads, and the places where they wait. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

enum { TITLE_AND_HEADING_LINES = 2, LEAST_BAND_LINES = 7 };

static bool has_stacks(const struct sample *sample, enum table_id table)
{
    FOR_ROWS (row, sample_rows(sample, table))
        if (row_stack(row, COL_STACK))
            return true;
    return false;
}

static void draw_selected_stack(const struct screen *screen, struct area area)
{
    const struct row *row = grid_row(&screen->watch.grids[screen_table(screen, screen->focus)->id]);
    const struct stack *stack = row_stack(row, COL_STACK);
    struct page page = page_begin(area, 0);
    page_heading(&page, "Stack of the selected row", "innermost first");
    if (stack && stack->depth)
        page_stack(&page, stack, row_text(row, COL_SITE));
    else
        page_paragraph(&page, STYLE_NOTE, "This sample has none for it.");
    page_end(&page);
}

static double lines_left(const struct screen *screen, const struct plan *plan, double lines)
{
    for (size_t i = 0; i < plan->count; i++)
        lines -= TITLE_AND_HEADING_LINES +
                 fmax(sample_population(screen->watch.shown, plan->bands[i].boxes->table), 0);
    return lines;
}

/* The lines that the tables leave go to the selected row's stack, and then to graphs. */
static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    if (plan_has_rows(screen, TABLE_WAITS))
        plan_below(plan, TABLE_WAITS, 1);
    plan_below(plan, TABLE_THREADS, 1);
    plan_agent_tables(screen, plan);

    size_t most =
        plan->count + (size_t)fmax(lines_left(screen, plan, area.height) / LEAST_BAND_LINES, 0);
    bool with_stack = has_stacks(sample, TABLE_THREADS) || has_stacks(sample, TABLE_WAITS);
    if (with_stack && plan->count < most)
        plan_charts(plan, draw_selected_stack, NULL);
    if (sample_row(sample, TABLE_HOST) && plan->count < most)
        plan_charts(plan, charts_cpu, NULL);
    if (!with_stack && plan_has_rows(screen, TABLE_LOCKS) && plan->count < most)
        plan_charts(plan, charts_waiting, NULL);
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

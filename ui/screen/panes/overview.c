/* The top rows of each main table. */
#include "ui/screen/panes/charts.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/plan.h"

enum { VERY_WIDE = 190 };

static void plan_boxes(const struct screen *screen, struct plan *plan, struct area area)
{
    const struct sample *sample = screen->watch.shown;
    bool collects = sample_row(sample, TABLE_GC) || plan_has_rows(screen, TABLE_REASONS) ||
                    sample_about(sample, TABLE_REASONS)->needs_deep;
    bool has_heaps = plan_has_rows(screen, TABLE_HEAPS),
         threads = plan_has_rows(screen, TABLE_THREADS);
    if (has_heaps || collects)
        plan_below(plan, TABLE_HEAPS, 60);
    if (has_heaps && threads && area.width >= VERY_WIDE) {
        plan_beside(plan, TABLE_THREADS, 40);
        threads = false;
    }
    if (collects)
        plan_reasons(plan, area, true);
    plan_below(plan, TABLE_LOCKS, 1);
    if (threads && (area.height >= 34 || !collects))
        plan_below(plan, TABLE_THREADS, 1);
    plan_agent_tables(screen, plan);
    if (area.height >= 48 && collects)
        plan_charts(plan, charts_pauses, charts_waiting);
}

const struct pane overview_pane = {
    .key = '1',
    .name = "overview",
    .title = "Overview",
    .plan = plan_boxes,
    .main_table = TABLE_HEAPS,
    .is_overview = true,
};

#include "ui/screen/panes/plan.h"

void plan_add(struct plan *plan, struct box box, bool beside)
{
    if (!beside || !plan->count) {
        if (plan->count == MAX_BANDS)
            return;
        plan->count++;
    }
    struct band *band = &plan->bands[plan->count - 1];
    if (band->count < MAX_BOXES)
        band->boxes[band->count++] = box;
}

bool plan_includes(const struct plan *plan, enum table_id table)
{
    for (size_t band = 0; band < plan->count; band++)
        for (size_t box = 0; box < plan->bands[band].count; box++)
            if (plan->bands[band].boxes[box].table == table)
                return true;
    return false;
}

void plan_below(struct plan *plan, enum table_id table, int weight)
{
    plan_add(plan, (struct box){.table = table, .weight = weight}, false);
}

void plan_beside(struct plan *plan, enum table_id table, int weight)
{
    plan_add(plan, (struct box){.table = table, .weight = weight}, true);
}

void plan_charts(struct plan *plan, chart_function *left, chart_function *right)
{
    plan_add(plan, (struct box){.chart = left, .weight = 1}, false);
    if (right)
        plan_add(plan, (struct box){.chart = right, .weight = 1}, true);
}

bool plan_reasons(struct plan *plan, struct area area, bool with_phases)
{
    plan_below(plan, TABLE_REASONS, area.width < WIDE ? 47 : 55);
    with_phases &= area.width >= 76;
    if (with_phases)
        plan_beside(plan, TABLE_PHASES, area.width < WIDE ? 33 : 45);
    return with_phases;
}

bool plan_has_rows(const struct screen *screen, enum table_id table)
{
    return sample_population(screen->watch.shown, table) > 0 ||
           sample_population(screen->watch.shown, screen_table(screen, table)->id) > 0;
}

void plan_agent_tables(const struct screen *screen, struct plan *plan)
{
    FOR_TABLES (table, screen->watch.shown->schema)
        if (table->id >= TABLE_AGENT && screen_pane_of(screen, table->id) == screen->pane &&
            (plan_has_rows(screen, table->id) ||
             !sample_lacks_deep(screen->watch.shown, table->id)))
            plan_below(plan, table->id, 1);
}

bool plan_has_content(const struct screen *screen, const struct pane *pane)
{
    const struct sample *sample = screen->watch.shown;
    FOR_TABLES (table, sample->schema)
        if (table->pane && !table_is_object(table) && screen_pane_of(screen, table->id) == pane &&
            (sample_population(sample, table->id) > 0 || sample_lacks_deep(sample, table->id)))
            return true;
    return false;
}

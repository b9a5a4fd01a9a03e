/* How a pane says which boxes it has. */
#ifndef UI_SCREEN_PANES_PLAN_H
#define UI_SCREEN_PANES_PLAN_H

#include "ui/screen/core/state.h"

/* From this width on, tables have room for their minor columns. */
enum { WIDE = 120 };

/* Adds a table in a band of its own, or beside the box before it. */
void plan_below(struct plan *plan, enum table_id table, int weight);
void plan_beside(struct plan *plan, enum table_id table, int weight);
/* Adds any box. */
void plan_add(struct plan *plan, struct box box, bool beside);
bool plan_includes(const struct plan *plan, enum table_id table);
/* Adds a band of charts. `right` may be NULL. */
void plan_charts(struct plan *plan, chart_function *left, chart_function *right);
/* Adds the reasons, and beside them the phases if they fit. Returns whether they did. */
bool plan_reasons(struct plan *plan, struct area area, bool with_phases);
/* Adds the tables that the agent has declared for the open pane. */
void plan_agent_tables(const struct screen *screen, struct plan *plan);
/* Whether some table of a pane has rows, or would with deep probes. */
bool plan_has_content(const struct screen *screen, const struct pane *pane);
bool plan_has_rows(const struct screen *screen, enum table_id table);

#endif

/* The panes that are made of tables and graphs, and how they share the screen. */
#ifndef SCREEN_PANES_H
#define SCREEN_PANES_H

#include "ui/screen/state.h"

extern const char *const pane_names[PANE_COUNT];

/* The numbered names of all panes, on one line. */
void panes_draw_tabs(struct screen *screen, struct area line);
void panes_draw(struct screen *screen, struct area area);
/* The pane that is a table's own. */
enum pane panes_home_of(enum table_id table);
/* Switches to a pane, with the focus on its main table. */
void panes_open(struct screen *screen, enum pane pane);

#endif

/* A pane's tables and charts: how they share the screen, and drawing them. */
#ifndef UI_SCREEN_PANES_BOXES_H
#define UI_SCREEN_PANES_BOXES_H

#include "ui/screen/core/state.h"

/* Sets the view's plan and tables, and arranges their grids. */
void boxes_place(struct screen *screen, struct area area);
void boxes_draw(const struct screen *screen);

#endif

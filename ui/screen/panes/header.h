/* The summary at the top of every pane. */
#ifndef UI_SCREEN_PANES_HEADER_H
#define UI_SCREEN_PANES_HEADER_H

#include "ui/screen/core/state.h"

/* How many lines it takes of this area. */
int header_height(const struct screen *screen, struct area area);
void header_draw(const struct screen *screen, struct area area);

#endif

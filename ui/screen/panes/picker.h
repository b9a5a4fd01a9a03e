/* The list of runtimes to choose from: a machine's, a command's tree, or a recording's. */
#ifndef UI_SCREEN_PANES_PICKER_H
#define UI_SCREEN_PANES_PICKER_H

#include "ui/screen/core/state.h"

void picker_place(struct screen *screen, struct area area);
void picker_draw(const struct screen *screen, struct area area);

#endif

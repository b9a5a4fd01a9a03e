/* The list of runtimes to choose from: a machine's, a command's tree, or a recording's. */
#ifndef SCREEN_PICKER_H
#define SCREEN_PICKER_H

#include "ui/screen/state.h"

void picker_draw(struct screen *screen, struct area area);

#endif

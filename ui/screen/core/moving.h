/* The keys that move the selection, and scroll. */
#ifndef UI_SCREEN_CORE_MOVING_H
#define UI_SCREEN_CORE_MOVING_H

#include "ui/screen/core/state.h"

void act_move(struct screen *screen, int code);
void act_scroll_sideways(struct screen *screen, int code);

#endif

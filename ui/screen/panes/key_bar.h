/* The bottom line: the keys that are of use now, or a prompt. */
#ifndef UI_SCREEN_PANES_KEY_BAR_H
#define UI_SCREEN_PANES_KEY_BAR_H

#include "ui/screen/core/state.h"

void key_bar_draw(const struct screen *screen, struct area line);

#endif

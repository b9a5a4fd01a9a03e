/* Hands keys and clicks to the prompt, or to their actions. */
#ifndef UI_SCREEN_CORE_INPUT_H
#define UI_SCREEN_CORE_INPUT_H

#include "ui/screen/core/state.h"
#include "ui/screen/core/terminal.h"

void input_press(struct screen *screen, struct press press);
void input_mouse(struct screen *screen, enum mouse_action action, int x, int y);

#endif

/* What the keys do, but for sorting, moving and filtering. Each is given the key that was pressed.
 */
#ifndef UI_SCREEN_CORE_ACTIONS_H
#define UI_SCREEN_CORE_ACTIONS_H

#include "ui/screen/core/state.h"

enum { ESCAPE = 0x1b };
#define CONTROL(letter) ((letter)&0x1f)

void act_pane(struct screen *screen, int code);
void act_next_table(struct screen *screen, int code);
void act_enter(struct screen *screen, int code);
void act_back(struct screen *screen, int code);
void act_zero(struct screen *screen, int code);
void act_pause(struct screen *screen, int code);
void act_step(struct screen *screen, int code);
void act_find_advice(struct screen *screen, int code);
void act_jump(struct screen *screen, int code);
void act_save(struct screen *screen, int code);
void act_interval(struct screen *screen, int code);
void act_deep(struct screen *screen, int code);
void act_help(struct screen *screen, int code);
void act_quit(struct screen *screen, int code);
void act_redraw(struct screen *screen, int code);
void act_suspend(struct screen *screen, int code);

#endif

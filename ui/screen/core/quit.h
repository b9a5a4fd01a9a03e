/* Quitting, which first ends a command that gctop started. */
#ifndef UI_SCREEN_CORE_QUIT_H
#define UI_SCREEN_CORE_QUIT_H

#include "ui/screen/core/state.h"

/* A command gets SIGTERM, and the screen stays until it has ended. It is killed only on request. */
void quit_request(struct screen *screen);
/* After a command has ended: its last words, which may say why, can still be on their way. */
void quit_after_output(struct screen *screen);

#endif

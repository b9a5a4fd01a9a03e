/* Saving the history as a recording, a few samples at a time between frames. */
#ifndef UI_SCREEN_CORE_SAVE_H
#define UI_SCREEN_CORE_SAVE_H

#include "ui/screen/core/state.h"

/* Starts to write it to a new file, and says in the end how that went. */
void save_history(struct screen *screen, const char *path);
/* Writes all that is left, before the history goes. */
void save_finish(struct screen *screen);

#endif

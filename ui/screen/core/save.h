/* Saving the history as a recording. */
#ifndef UI_SCREEN_CORE_SAVE_H
#define UI_SCREEN_CORE_SAVE_H

#include "ui/screen/core/state.h"

/* Writes it to a new file, and says how that went. */
void save_history(struct screen *screen, const char *path);

#endif

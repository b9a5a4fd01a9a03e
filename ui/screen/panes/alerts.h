/* What the lines above the key bar say. Each text is empty while there is nothing to say. */
#ifndef UI_SCREEN_PANES_ALERTS_H
#define UI_SCREEN_PANES_ALERTS_H

#include "ui/screen/core/state.h"

/* The answer to the last key, or that gctop is waiting for its command to end. */
const char *alerts_message(const struct screen *screen);
/* That the target has ended, or does not answer. */
void alerts_trouble(const struct screen *screen, char out[static TEXT_BYTES]);
void alerts_deadlock(const struct screen *screen, char out[static TEXT_BYTES]);
/* The summary of the first piece of advice, in the overview. */
const char *alerts_advice(const struct screen *screen);

#endif

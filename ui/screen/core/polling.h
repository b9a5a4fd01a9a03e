/* From what is on the screen to what the target is asked for. */
#ifndef UI_SCREEN_CORE_POLLING_H
#define UI_SCREEN_CORE_POLLING_H

#include "ui/screen/core/state.h"

enum { MOST_POLLED_ROWS = 2000 };

/* Fits the query to the view, and polls at once if the rows at hand will not do. */
void polling_update(struct screen *screen);

#endif

/* The summary at the top of every pane. */
#ifndef SCREEN_HEADER_H
#define SCREEN_HEADER_H

#include "ui/screen/state.h"

/* Takes its lines from the top of the area. */
void header_draw(struct screen *screen, struct area *area);

#endif

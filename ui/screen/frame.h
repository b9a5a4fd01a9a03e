/* One frame: header, tabs, body, alerts and the key bar. */
#ifndef UI_SCREEN_FRAME_H
#define UI_SCREEN_FRAME_H

#include "ui/screen/core/state.h"

/* Sets `screen->view`, and keeps the focus and the scrolling within what there is. */
void frame_lay_out(struct screen *screen);
void frame_draw(const struct screen *screen);

#endif

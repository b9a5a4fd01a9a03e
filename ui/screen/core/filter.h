/* Filtering the table in focus, and searching it. */
#ifndef UI_SCREEN_CORE_FILTER_H
#define UI_SCREEN_CORE_FILTER_H

#include "ui/screen/core/state.h"

/* What narrows the table in focus: its own filter, or else that of --filter. It may be "". */
const char *filter_text(const struct screen *screen);
/* Sets its own, in place of that of --filter. NULL is none. */
void filter_set(struct screen *screen, const char *text);

void act_filter(struct screen *screen, int code);
void act_search(struct screen *screen, int code);

#endif

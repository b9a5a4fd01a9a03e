/* The titled graphs that the panes show beside their tables. */
#ifndef SCREEN_CHARTS_H
#define SCREEN_CHARTS_H

#include "ui/screen/state.h"

void charts_pauses(struct screen *screen, struct area area);
void charts_waiting(struct screen *screen, struct area area);
void charts_heap_size(struct screen *screen, struct area area);
void charts_pause_histogram(struct screen *screen, struct area area);
void charts_wait_histogram(struct screen *screen, struct area area);

#endif

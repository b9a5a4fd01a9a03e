/* The titled graphs that the panes show beside their tables. */
#ifndef UI_SCREEN_PANES_CHARTS_H
#define UI_SCREEN_PANES_CHARTS_H

#include "ui/screen/core/state.h"

void charts_pauses(const struct screen *screen, struct area area);
void charts_waiting(const struct screen *screen, struct area area);
void charts_cpu(const struct screen *screen, struct area area);
void charts_heap_size(const struct screen *screen, struct area area);
/* RSS, against its cgroup's limit once that is near enough to show. */
void charts_resident(const struct screen *screen, struct area area);
void charts_pause_histogram(const struct screen *screen, struct area area);
void charts_wait_histogram(const struct screen *screen, struct area area);

#endif

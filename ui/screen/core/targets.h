/* What the screen watches: the target that it was given, or one from the picker. */
#ifndef UI_SCREEN_CORE_TARGETS_H
#define UI_SCREEN_CORE_TARGETS_H

#include "ui/screen/core/state.h"

bool targets_open(struct screen *screen, struct problem *problem);
bool targets_are_recorded(const struct screen *screen);
/* Watches the picker's selected row. */
void targets_pick(struct screen *screen);
/* Shows a feed, which may be NULL, with a fresh history. */
void targets_watch(struct screen *screen, struct feed *feed);
/* The feed that adds up a tree, or NULL. */
struct feed *targets_sum(const struct source *source);
/* Whether there is a picker to go back to, and going there. */
bool targets_have_picker(const struct screen *screen);
void targets_show_picker(struct screen *screen);
void targets_set_interval(struct screen *screen, unsigned interval_ms);
void targets_close(struct screen *screen);

#endif

/* Going from a tree's sum to one of its processes, and back. */
#ifndef UI_SCREEN_CORE_MEMBERS_H
#define UI_SCREEN_CORE_MEMBERS_H

#include "ui/screen/core/state.h"

/* Opens a row of a table: a tree's member as a target, and any other as a detail. */
void members_open_row(struct screen *screen, const struct row *row);
void members_leave(struct screen *screen);

#endif

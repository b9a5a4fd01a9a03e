/* Puts the tables of one process together, and brings them up to date for each poll. */
#ifndef NATIVE_SERVER_SNAPSHOT_H
#define NATIVE_SERVER_SNAPSHOT_H

#include "runtime/native/server/tables/view.h"

/* NULL if memory ran out. */
struct view *view_open(struct region *region, size_t lock_slots, pid_t pid, uid_t uid);
void view_close(struct view *view);

#endif

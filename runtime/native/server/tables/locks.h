/*
 * The table of locks: those that only the sampler sees, a row for each site's tally of recycled
 * slots, and the region's slots.
 */
#ifndef NATIVE_SERVER_LOCKS_H
#define NATIVE_SERVER_LOCKS_H

#include "runtime/native/server/tables/view.h"

void locks_init(struct view *view);

#endif

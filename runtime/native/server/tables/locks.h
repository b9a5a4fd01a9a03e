/*
 * The table of locks: the region's slots, then a row for each site's tally of recycled ones, then
 * the locks that only the sampler sees.
 */
#ifndef NATIVE_SERVER_LOCKS_H
#define NATIVE_SERVER_LOCKS_H

#include "runtime/native/server/tables/view.h"

void locks_init(struct view *view);

#endif

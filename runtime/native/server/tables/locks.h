/*
 * The table of locks: those that only the sampler sees, a row for each site's tally of recycled
 * slots, and the region's slots.
 */
#ifndef NATIVE_SERVER_LOCKS_H
#define NATIVE_SERVER_LOCKS_H

#include "runtime/native/server/tables/view.h"

/* A row must keep its place, so the parts of a fixed size come first. */
enum { LOCKS_FIRST_TALLY = MAX_SAMPLED_LOCKS, LOCKS_FIRST_SLOT = LOCKS_FIRST_TALLY + REGION_SITES };

void locks_init(struct view *view);

#endif

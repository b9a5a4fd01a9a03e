/* Gives each stack a number among the region's sites. */
#ifndef NATIVE_SITES_H
#define NATIVE_SITES_H

#include "runtime/native/agent/stacks/unwind.h"

uint16_t sites_number(struct tracker *tracker, const struct unwound *stack);
/* The whole stack of the calling thread. */
uint16_t sites_here(struct tracker *tracker);
/* Only as much of it as tells where a lock comes from: the wrappers, and their caller. */
uint16_t sites_origin(struct tracker *tracker);

#endif

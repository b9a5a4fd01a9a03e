/* Gives each place that calls a lock function a number among the region's sites. */
#ifndef NATIVE_SITES_H
#define NATIVE_SITES_H

#include "runtime/native/agent/process/tracker.h"

/* The site of this return address alone. */
uint16_t sites_direct(struct tracker *tracker, uintptr_t caller);
/* The same, with the frames above it for as long as they might be the standard library's. */
uint16_t sites_unwound(struct tracker *tracker, uintptr_t caller);

#endif

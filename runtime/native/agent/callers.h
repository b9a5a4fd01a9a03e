/* Gives each place that calls a lock function a number among the region's sites. */
#ifndef NATIVE_CALLERS_H
#define NATIVE_CALLERS_H

#include "runtime/native/agent/tracker.h"

/* The site of this return address alone. */
uint16_t callers_direct(struct tracker *tracker, uintptr_t caller);
/* The same, with the frames above it for as long as they might be the standard library's. */
uint16_t callers_unwound(struct tracker *tracker, uintptr_t caller);

#endif

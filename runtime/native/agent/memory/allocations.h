/* Counts the sampled allocations into the region, by their stacks. */
#ifndef NATIVE_ALLOCATIONS_H
#define NATIVE_ALLOCATIONS_H

#include "runtime/common/malloc_sampler.h"

/* NULL unless the server has asked for samples. */
const struct malloc_listener *allocations_listener(void);
/* For a sample that found no room to be followed, and so counts as freed at once. */
void allocations_count_unfollowed(void);

#endif

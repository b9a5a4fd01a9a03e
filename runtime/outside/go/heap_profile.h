/* The allocation sites that the Go runtime samples by itself, scaled as pprof scales them. */
#ifndef OUTSIDE_GO_HEAP_PROFILE_H
#define OUTSIDE_GO_HEAP_PROFILE_H

#include "runtime/outside/go/stacks.h"
#include "runtime/probe/base/cost_budget.h"
#include "runtime/probe/profiles/allocation_table.h"

struct go_heap_profile {
    struct allocation_table allocations;

    struct go_stacks *stacks;
    struct cost_budget budget;
    struct go_bucket *buckets;
    size_t count, capacity;
    uint64_t newest_bucket;
};

/* `profile` starts zeroed. */
void go_heap_profile_init(struct go_heap_profile *profile, struct go_stacks *stacks);
void go_heap_profile_free(struct go_heap_profile *profile);
/* Returns whether the table is now up to date: it is not while the profile is off, or too costly.
 */
bool go_heap_profile_refresh(struct go_heap_profile *profile);

#endif

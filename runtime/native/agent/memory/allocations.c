#include "runtime/native/agent/memory/allocations.h"

#include "runtime/native/agent/process/sandbox.h"
#include "runtime/native/agent/stacks/sites.h"

/* A thread asks for the listener every 128 KB or so, which makes this about 4 MB. */
enum { LOOKS_BEFORE_START = 32, SITE_BITS = 16 };

static uint16_t generation(const struct region *region)
{
    return (uint16_t)count_get(&region->sampling.generation);
}

static uint32_t count_allocation(size_t size, uint64_t weight_bytes)
{
    (void)size;
    struct tracker *tracker = tracker_if_started();
    if (!tracker)
        return 0;
    uint16_t site = sites_here(tracker);
    struct region_allocations *counts = &tracker->region->allocations[site];
    count_add(&counts->allocated_bytes, weight_bytes);
    count_add(&counts->live_bytes, weight_bytes);
    count_add(&counts->samples, 1);
    return (uint32_t)generation(tracker->region) << SITE_BITS | site;
}

static void count_free(uint32_t token, uint64_t weight_bytes)
{
    struct tracker *tracker = tracker_if_started();
    if (tracker && token >> SITE_BITS == generation(tracker->region))
        count_add(&tracker->region->allocations[(uint16_t)token].live_bytes, -weight_bytes);
}

/* A program that takes no lock can still leak, so one that allocates much gets a region too. */
const struct malloc_listener *allocations_listener(void)
{
    static struct malloc_listener listener = {.allocated = count_allocation, .freed = count_free};
    static THREAD_LOCAL unsigned looks;
    bool may_start = ++looks % LOOKS_BEFORE_START == 0 && !sandbox_is_likely();
    struct tracker *tracker = may_start ? tracker_get() : tracker_if_started();
    if (!tracker)
        return NULL;
    struct region_sampling *sampling = &tracker->region->sampling;
    uint64_t interval_bytes = count_get(&sampling->interval_bytes);
    if (!interval_bytes)
        return NULL;
    if (listener.interval_bytes != interval_bytes)
        listener.interval_bytes = interval_bytes;
    return &listener;
}

void allocations_count_unfollowed(void)
{
    struct tracker *tracker = tracker_if_started();
    if (tracker)
        count_add(&tracker->region->sampling.unfollowed, 1);
}

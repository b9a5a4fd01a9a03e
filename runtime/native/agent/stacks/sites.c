#include "runtime/native/agent/stacks/sites.h"

#include <string.h>

#include "runtime/native/agent/stacks/modules.h"

static uint16_t find_site(struct tracker *tracker, const uint64_t *returns, size_t depth,
                          size_t wrapper_depth, size_t max_sites);

static uint16_t add_site(struct tracker *tracker, const uint64_t *returns, size_t depth,
                         size_t wrapper_depth, size_t max_sites)
{
    struct region *region = tracker->region;
    uint16_t number = tracker_claim(&region->sites_used, max_sites);
    if (!number)
        return 0;
    struct region_site *site = &region->sites[number];
    for (size_t i = 0; i < depth; i++)
        modules_record(region, returns[i] - 1);
    memcpy(site->returns, returns, depth * sizeof *returns);
    if (wrapper_depth && wrapper_depth < depth)
        site->top = find_site(tracker, returns, wrapper_depth, 0, REGION_SITES);
    return number;
}

static bool is_same(const struct region_site *site, const uint64_t *returns, size_t depth)
{
    for (size_t i = 0; i < depth; i++)
        if (site->returns[i] != returns[i])
            return false;
    return depth == SITE_FRAMES || !site->returns[depth];
}

/* 0 if it is new and `max_sites` are in use. The index has room to spare, so the search ends. */
static uint16_t find_site(struct tracker *tracker, const uint64_t *returns, size_t depth,
                          size_t wrapper_depth, size_t max_sites)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < depth; i++)
        hash = (hash + returns[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint16_t added = 0;
    for (size_t at = hash >> 40;; at++) {
        _Atomic uint16_t *place = &tracker->site_index[at % LENGTH(tracker->site_index)];
        uint16_t number = *place;
        if (!number && !added &&
            !(added = add_site(tracker, returns, depth, wrapper_depth, max_sites)))
            return 0;
        if (!number && atomic_compare_exchange_strong(place, &number, added))
            return added;
        if (is_same(&tracker->region->sites[number], returns, depth))
            return number;
    }
}

/* There are many more stacks than lines, so as room runs out the new ones are cut shorter. */
uint16_t sites_number(struct tracker *tracker, const struct unwound *stack)
{
    const uint64_t *returns = stack->returns;
    if (!stack->depth)
        return OTHER_SITES;
    uint16_t number =
        find_site(tracker, returns, stack->depth, stack->wrapper_depth, REGION_SITES / 2);
    if (!number)
        number = find_site(tracker, returns, stack->wrapper_depth, 0, REGION_SITES * 7 / 8);
    if (!number)
        number = find_site(tracker, returns, 1, 0, REGION_SITES);
    return number ? number : OTHER_SITES;
}

uint16_t sites_here(struct tracker *tracker)
{
    struct unwound stack;
    unwind_here(tracker, 0, &stack);
    return sites_number(tracker, &stack);
}

uint16_t sites_origin(struct tracker *tracker)
{
    struct unwound stack;
    unwind_here(tracker, 2, &stack);
    stack.wrapper_depth = stack.depth;
    return sites_number(tracker, &stack);
}

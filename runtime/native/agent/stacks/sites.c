#include "runtime/native/agent/stacks/sites.h"

#include <string.h>
#include <unwind.h>

#include "runtime/native/agent/stacks/modules.h"

/*
 * Without optimisation, four of the standard library's frames can lie between a std::mutex and
 * the line that locks it. Only the server can tell them by name, but all are short functions. So
 * the walk ends at the first call that lies further than this into its function.
 */
enum { WRAPPER_BYTES = 256, OWN_FRAMES = 8 };

/* Follows a lone return address that is known to need no walk, in a site's last frame. */
#define NO_WRAPPER UINT64_C(1)

struct walk {
    uintptr_t caller;
    uint64_t returns[SITE_FRAMES];
    size_t depth, skipped;
};

static uint16_t add_site(struct region *region, const uint64_t returns[SITE_FRAMES])
{
    uint16_t number = tracker_claim(&region->sites_used, REGION_SITES);
    for (size_t i = 0; number && i < SITE_FRAMES && returns[i]; i++)
        modules_record(region, returns[i] - 1);
    if (number)
        memcpy(region->sites[number].returns, returns, sizeof region->sites[number].returns);
    return number;
}

/* The index has twice as many places as there are sites, so the search ends. */
static uint16_t find_site(struct tracker *tracker, const uint64_t returns[SITE_FRAMES], bool add)
{
    struct region *region = tracker->region;
    uint64_t hash = 0;
    for (size_t i = 0; i < SITE_FRAMES && returns[i]; i++)
        hash = (hash + returns[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint16_t added = 0;
    for (size_t at = hash >> 40;; at++) {
        _Atomic uint16_t *place = &tracker->site_index[at % LENGTH(tracker->site_index)];
        uint16_t number = *place;
        if (!number && !add)
            return 0;
        if (!number && !added && !(added = add_site(region, returns)))
            return OTHER_SITES;
        if (!number && atomic_compare_exchange_strong(place, &number, added))
            return added;
        if (memcmp(region->sites[number].returns, returns, SITE_FRAMES * sizeof *returns) == 0)
            return number;
    }
}

uint16_t sites_direct(struct tracker *tracker, uintptr_t caller)
{
    return find_site(tracker, (const uint64_t[SITE_FRAMES]){caller}, true);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    uintptr_t address = _Unwind_GetIP(frame);
    if (!walk->depth && address != walk->caller)
        return ++walk->skipped < OWN_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
    walk->returns[walk->depth++] = address;
    bool goes_on =
        walk->depth < SITE_FRAMES && address - _Unwind_GetRegionStart(frame) <= WRAPPER_BYTES;
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The unwinder is linked in: backtrace() would load libgcc_s on first use, and that allocates. */
uint16_t sites_unwound(struct tracker *tracker, uintptr_t caller)
{
    const uint64_t lone[SITE_FRAMES] = {caller, [SITE_FRAMES - 1] = NO_WRAPPER};
    uint16_t known = find_site(tracker, lone, false);
    if (known)
        return known;
    struct walk walk = {caller};
    _Unwind_Backtrace(visit, &walk);
    if (walk.depth <= 1)
        return find_site(tracker, lone, true);
    /* There are many more stacks than callers, and they must leave room for those. */
    bool has_room = count_get(&tracker->region->sites_used) < REGION_SITES * 3 / 4;
    known = find_site(tracker, walk.returns, has_room);
    return known ? known : sites_direct(tracker, caller);
}

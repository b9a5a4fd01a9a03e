#include "runtime/native/agent/locks/holds.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/native/agent/stacks/holder_stack.h"
#include "runtime/native/agent/stacks/sites.h"

/*
 * A stack takes a microsecond or two. Holds that are shorter than this are added up, and the one
 * that brings their sum past it stands for them all.
 */
#define MIN_CHARGED_HOLD_NS UINT64_C(400000)

THREAD_LOCAL struct latest_take holds_latest_take;

void holds_note_wait(struct region *region, struct region_lock *slot)
{
    if (!slot->history || lockstat_waiters(&slot->counts))
        return;
    struct region_contention *contention = &region->contentions[slot->history];
    count_set(&contention->charged_ns, count_get(&slot->counts.wait_ns));
    count_set(&contention->since_ns, clock_now_ns());
}

static struct hold pool_short_hold(struct region_contention *contention, struct hold hold)
{
    hold.caused_wait_ns += count_get(&contention->pooled_wait_ns);
    hold.holds += count_get(&contention->pooled_holds);
    hold.hold_ns += count_get(&contention->pooled_hold_ns);
    bool is_due = hold.hold_ns >= MIN_CHARGED_HOLD_NS;
    count_set(&contention->pooled_wait_ns, is_due ? 0 : hold.caused_wait_ns);
    count_set(&contention->pooled_holds, is_due ? 0 : hold.holds);
    count_set(&contention->pooled_hold_ns, is_due ? 0 : hold.hold_ns);
    return is_due ? hold : (struct hold){.slot = NULL};
}

struct hold holds_end(const void *lock)
{
    struct tracker *tracker = tracker_if_started();
    struct region_lock *slot = tracker ? slots_find(tracker, lock) : NULL;
    if (!slot || !slot->history || slot->is_ignored || !lockstat_waiters(&slot->counts))
        return (struct hold){.slot = NULL};
    struct region_contention *contention = &tracker->region->contentions[slot->history];
    uint64_t now_ns = clock_now_ns(), since_ns = count_get(&contention->since_ns);
    struct hold hold = {.slot = slot, .holds = 1};
    hold.caused_wait_ns = region_claim_wait(contention, &slot->counts, now_ns);
    hold.hold_ns = since_ns && since_ns < now_ns ? now_ns - since_ns : 0;
    count_set(&contention->since_ns, now_ns);
    return hold.hold_ns >= MIN_CHARGED_HOLD_NS ? hold : pool_short_hold(contention, hold);
}

/* NULL if it is new and `max_holders` are in use. The index has room to spare. */
static struct region_holder *find_holder(struct tracker *tracker, union holder_key key,
                                         size_t max_holders)
{
    struct region *region = tracker->region;
    uint16_t added = 0;
    for (size_t at = key.word * UINT64_C(0x9e3779b97f4a7c15) >> 40;; at++) {
        _Atomic uint16_t *place = &tracker->holder_index[at % LENGTH(tracker->holder_index)];
        uint16_t number = *place;
        if (!number && !added) {
            if (!(added = tracker_claim(&region->holders_used, max_holders)))
                return NULL;
            count_set(&region->holders[added].key, key.word);
        }
        if (!number && atomic_compare_exchange_strong(place, &number, added))
            return &region->holders[added];
        if (count_get(&region->holders[number].key) == key.word)
            return &region->holders[number];
    }
}

/* As room runs out, the locks from one origin share a record, and then so do the stacks' callers.
 */
static struct region_holder *choose_holder(struct tracker *tracker, union holder_key key,
                                           bool is_static)
{
    struct region_holder *holder = find_holder(tracker, key, REGION_HOLDERS / 2);
    if (!is_static)
        key.slot = 0;
    if (!holder)
        holder = find_holder(tracker, key, REGION_HOLDERS * 3 / 4);
    key.site = region_top_site(tracker->region, key.site);
    return holder ? holder : find_holder(tracker, key, REGION_HOLDERS);
}

void holds_charge(const struct hold *hold, const void *lock)
{
    struct tracker *tracker = tracker_if_started();
    if (!tracker || !hold->slot || !hold->caused_wait_ns)
        return;
    int saved_errno = errno;
    struct unwound stack;
    union holder_key key = {.word = 0};
    key.took_it = holder_stack(
        tracker, holds_latest_take.lock == lock ? holds_latest_take.caller : 0, &stack);
    key.site = sites_number(tracker, &stack);
    key.origin = hold->slot->origin;
    key.slot = hold->slot - tracker->region->locks;
    struct region_holder *holder = choose_holder(tracker, key, hold->slot->is_static);
    if (holder) {
        atomic_store_explicit(&holder->tid, gettid(), memory_order_relaxed);
        count_add(&holder->holds, hold->holds);
        count_add(&holder->hold_ns, hold->hold_ns);
        count_add(&holder->caused_wait_ns, hold->caused_wait_ns);
    } else {
        count_add(&tracker->region->dropped_holds, 1);
    }
    errno = saved_errno;
}

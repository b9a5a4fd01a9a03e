#include "runtime/native/agent/locks/slots.h"

#include <string.h>

#include "runtime/native/agent/stacks/modules.h"
#include "runtime/native/agent/stacks/sites.h"

enum { HISTORIES_FOR_ORIGINS = 1024 };

static struct region_lock *next_slot(struct region *region, const struct region_lock *slot)
{
    return slot->next ? &region->locks[slot->next] : NULL;
}

struct region_lock *slots_find(struct tracker *tracker, const void *lock)
{
    struct region_lock *slot = tracker->buckets[slots_bucket(lock)];
    while (slot && count_get(&slot->address) != (uintptr_t)lock)
        slot = next_slot(tracker->region, slot);
    return slot;
}

static struct lock_history *own_history(struct region *region, _Atomic uint16_t *number,
                                        size_t limit)
{
    uint16_t none = 0;
    if (!*number)
        atomic_compare_exchange_strong(number, &none,
                                       tracker_claim(&region->histories_used, limit));
    return *number ? &region->histories[*number] : NULL;
}

struct lock_history *slots_history(struct region *region, struct region_lock *slot)
{
    struct lock_history *history =
        own_history(region, &slot->history, REGION_HISTORIES - HISTORIES_FOR_ORIGINS);
    return history ? history
                   : own_history(region, &region->sites[slot->origin].history, REGION_HISTORIES);
}

static void fold_into_origin(struct region *region, struct region_lock *slot)
{
    struct region_site *origin = &region->sites[slot->origin];
    bool collided = count_get(&slot->counts.collisions);
    lockstat_fold(&origin->tally, &slot->counts);
    memset(&slot->counts, 0, sizeof slot->counts);
    if (!collided || !slot->history)
        return;
    struct lock_history *total = own_history(region, &origin->history, REGION_HISTORIES);
    if (total)
        lockstat_fold_history(total, &region->histories[slot->history]);
    memset(&region->histories[slot->history], 0, sizeof *total);
    memset(&region->contentions[slot->history], 0, sizeof *region->contentions);
}

static bool take_over(struct region *region, struct region_lock *slot, uint64_t address,
                      uint16_t origin)
{
    uint64_t seen = slot->address;
    atomic_fetch_add(&region->recycling, 1);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a slot always lies in a region. */
    if (!region->reading && seen & DESTROYED && !count_get(&slot->counts.pending) &&
        atomic_compare_exchange_strong(&slot->address, &seen, address)) {
        fold_into_origin(region, slot);
        slot->origin = origin;
        slot->is_ignored = false;
    }
    atomic_fetch_sub(&region->recycling, 1);
    return slot->address == address;
}

/* A lock that is made again at the same address by the same code carries on in its old slot. */
static struct region_lock *reuse(struct region *region, struct region_lock *chain, uint64_t address,
                                 uint16_t origin, bool is_static)
{
    struct region_lock *vacant = NULL;
    for (struct region_lock *slot = chain; slot; slot = next_slot(region, slot)) {
        uint64_t seen = slot->address;
        if (seen == (address | DESTROYED) && (slot->is_static || slot->origin == origin) &&
            atomic_compare_exchange_strong(&slot->address, &seen, address))
            return slot;
        if (seen == address)
            return slot;
        if (!vacant && seen & DESTROYED && !slot->is_static)
            vacant = slot;
    }
    return vacant && !is_static && take_over(region, vacant, address, origin) ? vacant : NULL;
}

static count_t *dropped_word(struct tracker *tracker, const void *lock, uint64_t *bit)
{
    uint64_t hash = ((uintptr_t)lock * UINT64_C(0x9e3779b97f4a7c15) >> 32) % DROPPED_BITS;
    *bit = UINT64_C(1) << hash % 64;
    return &tracker->dropped[hash / 64];
}

static void drop(struct tracker *tracker, const void *lock)
{
    uint64_t bit;
    count_t *word = dropped_word(tracker, lock, &bit);
    if (!(atomic_fetch_or(word, bit) & bit))
        count_add(&tracker->region->dropped_locks, 1);
}

static bool was_dropped(struct tracker *tracker, const void *lock)
{
    uint64_t bit;
    return count_get(&tracker->region->dropped_locks) &&
           count_get(dropped_word(tracker, lock, &bit)) & bit;
}

static struct region_lock *insert(struct tracker *tracker, const void *lock, uint16_t origin,
                                  bool is_static)
{
    struct region *region = tracker->region;
    struct region_lock *_Atomic *bucket = &tracker->buckets[slots_bucket(lock)];
    struct region_lock *chain = *bucket, *fresh = NULL;
    tracker_note_thread(region);
    do {
        struct region_lock *slot = reuse(region, chain, (uintptr_t)lock, origin, is_static);
        /* Another thread got there first. The server passes over a slot that has no address. */
        if (slot && fresh)
            fresh->address = 0;
        if (slot)
            return slot;
        if (!fresh && !(fresh = tracker_claim_lock(tracker))) {
            drop(tracker, lock);
            return NULL;
        }
        fresh->next = chain ? chain - region->locks : 0;
        fresh->is_static = is_static;
        atomic_store_explicit(&fresh->origin, origin, memory_order_relaxed);
        atomic_store_explicit(&fresh->address, (uintptr_t)lock, memory_order_release);
    } while (!atomic_compare_exchange_strong(bucket, &chain, fresh));
    return fresh;
}

static void set_mark(uintptr_t *mark)
{
    if (mark)
        __atomic_store_n(mark, MARKED, __ATOMIC_RELEASE);
}

static void retire(struct region_lock *slot, const void *lock)
{
    atomic_store_explicit(&slot->address, (uintptr_t)lock | DESTROYED, memory_order_release);
}

/* The mark comes first, so that a thread that finds the new slot does not take it for an old one.
 */
static struct region_lock *add(struct tracker *tracker, const void *lock, uintptr_t *mark,
                               uint16_t origin)
{
    bool is_static = modules_record(tracker->region, (uintptr_t)lock);
    if (!is_static)
        set_mark(mark);
    return insert(tracker, lock, origin, is_static);
}

/* Of the threads that find a slot left by an earlier lock, one retires it. */
static struct region_lock *replace(struct tracker *tracker, struct region_lock *slot,
                                   const void *lock, uintptr_t *mark)
{
    uint16_t origin = sites_origin(tracker);
    uintptr_t seen = __atomic_load_n(mark, __ATOMIC_ACQUIRE);
    if (seen == BEING_MARKED)
        return NULL;
    if (seen != MARKED && slot->origin != origin) {
        if (!__atomic_compare_exchange_n(mark, &seen, BEING_MARKED, false, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE))
            return seen == MARKED ? add(tracker, lock, mark, origin) : NULL;
        retire(slot, lock);
    }
    return add(tracker, lock, mark, origin);
}

struct region_lock *slots_search(const void *lock, uintptr_t *mark)
{
    struct tracker *tracker = tracker_get();
    if (!tracker)
        return NULL;
    struct region_lock *slot = slots_find(tracker, lock);
    if (slot)
        return slots_is_current(slot, mark) ? slot : replace(tracker, slot, lock, mark);
    return was_dropped(tracker, lock) ? NULL : add(tracker, lock, mark, sites_origin(tracker));
}

void slots_initialised(struct tracker *tracker, const void *lock, uintptr_t *mark)
{
    /* The lock that was here before may have been freed without being destroyed. */
    slots_destroyed(tracker, lock);
    uint16_t origin = sites_origin(tracker);
    if (!tracker->region->sites[origin].initialises)
        tracker->region->sites[origin].initialises = true;
    add(tracker, lock, mark, origin);
}

void slots_destroyed(struct tracker *tracker, const void *lock)
{
    struct region_lock *slot = slots_find(tracker, lock);
    if (slot)
        retire(slot, lock);
}

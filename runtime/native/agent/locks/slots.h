/*
 * Finds a lock's slot in the region by its address, through a hash table with no lock. A slot
 * never leaves its chain; once its lock is destroyed, the next lock of that chain takes it over.
 */
#ifndef NATIVE_SLOTS_H
#define NATIVE_SLOTS_H

#include "runtime/native/agent/process/tracker.h"

/* No lock is under 32 bytes. Neighbours get neighbouring buckets, and so touch few pages. */
static inline size_t slots_bucket(const void *lock)
{
    uintptr_t address = (uintptr_t)lock;
    return ((address >> 5) + (address >> 25) * 40503) % BUCKETS;
}

/* The slot of a lock that heads its chain, as nearly all do; else NULL. */
static inline struct region_lock *slots_peek(struct tracker *tracker, const void *lock)
{
    struct region_lock *slot =
        atomic_load_explicit(&tracker->buckets[slots_bucket(lock)], memory_order_acquire);
    return slot && count_get(&slot->address) == (uintptr_t)lock ? slot : NULL;
}

struct region_lock *slots_search(const void *lock, uintptr_t caller);

/* The slot of a lock that is being taken, made if need be. NULL if the lock is not counted. */
static inline struct region_lock *slots_get(const void *lock, uintptr_t caller)
{
    struct tracker *tracker = tracker_current;
    struct region_lock *slot = tracker ? slots_peek(tracker, lock) : NULL;
    return slot || tracker_stood_down ? slot : slots_search(lock, caller);
}

/* `tracker` may be NULL. */
void slots_initialised(struct tracker *tracker, const void *lock, uintptr_t caller);
void slots_destroyed(struct tracker *tracker, const void *lock);
/* The lock's history, made at its first wait. When those run out, its origin's; or NULL. */
struct lock_history *slots_history(struct region *region, struct region_lock *slot);

#endif

/*
 * Finds a lock's slot in the region by its address, through a hash table with no lock. A slot
 * never leaves its chain; once its lock is destroyed, the next lock of that chain takes it over.
 */
#ifndef NATIVE_SLOTS_H
#define NATIVE_SLOTS_H

#include "runtime/native/agent/locks/mutex_state.h"
#include "runtime/native/agent/process/tracker.h"

/* No lock is under 32 bytes. Neighbours get neighbouring buckets, and so touch few pages. */
static inline size_t slots_bucket(const void *lock)
{
    uintptr_t address = (uintptr_t)lock;
    return ((address >> 5) + (address >> 25) * 40503) % BUCKETS;
}

/*
 * A std::mutex is freed without being destroyed, and the next one at its address looks the same.
 * So a lock on the heap or a stack gets a mark, in a word that glibc zeroes and never reads.
 * These give that word, or NULL for a lock that uses it or may be shared with another process.
 */
static inline uintptr_t *slots_mutex_mark(pthread_mutex_t *mutex)
{
    return mutex->__data.__kind & (KIND_ROBUST | KIND_SHARED)
               ? NULL
               : (uintptr_t *)&mutex->__data.__list.__next;
}

static inline uintptr_t *slots_rwlock_mark(pthread_rwlock_t *lock)
{
#ifdef __LP64__
    return lock->__data.__shared ? NULL : &lock->__data.__pad2;
#else
    return (void)lock, NULL;
#endif
}

enum { UNMARKED, MARKED, BEING_MARKED };

static inline bool slots_is_current(const struct region_lock *slot, const uintptr_t *mark)
{
    return !mark || __atomic_load_n(mark, __ATOMIC_ACQUIRE) == MARKED || slot->is_static;
}

/* The slot at a lock's address if it heads its chain, as nearly all do; else NULL. */
static inline struct region_lock *slots_peek(struct tracker *tracker, const void *lock)
{
    struct region_lock *slot =
        atomic_load_explicit(&tracker->buckets[slots_bucket(lock)], memory_order_acquire);
    return slot && count_get(&slot->address) == (uintptr_t)lock ? slot : NULL;
}

/* The slot at a lock's address, or NULL. */
struct region_lock *slots_find(struct tracker *tracker, const void *lock);
struct region_lock *slots_search(const void *lock, uintptr_t *mark);

/* The slot of a lock that is being taken, made if need be. NULL if the lock is not counted. */
static inline struct region_lock *slots_get(const void *lock, uintptr_t *mark)
{
    struct tracker *tracker = tracker_current;
    struct region_lock *slot = tracker ? slots_peek(tracker, lock) : NULL;
    return slot && slots_is_current(slot, mark) ? slot : slots_search(lock, mark);
}

void slots_initialised(struct tracker *tracker, const void *lock, uintptr_t *mark);
void slots_destroyed(struct tracker *tracker, const void *lock);
/* The lock's history, made at its first wait. When those run out, its origin's; or NULL. */
struct lock_history *slots_history(struct region *region, struct region_lock *slot);

#endif

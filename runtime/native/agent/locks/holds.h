/*
 * Charges the time that threads wait for a lock to the code that holds it. Each release that finds
 * waiters is charged all that they have waited since the release before.
 */
#ifndef NATIVE_HOLDS_H
#define NATIVE_HOLDS_H

#include "runtime/native/agent/locks/slots.h"

/* The lock that this thread took last, and the return address of that call. */
extern HIDDEN THREAD_LOCAL struct latest_take {
    const void *lock;
    uintptr_t caller;
} holds_latest_take;

static inline void holds_note_take(const void *lock, uintptr_t caller)
{
    holds_latest_take.lock = lock;
    holds_latest_take.caller = caller;
}

/* What a hold is to be charged. `slot` is NULL if it is nothing. */
struct hold {
    struct region_lock *slot;
    uint64_t caused_wait_ns, holds, hold_ns;
};

/* Before a thread starts to wait. */
void holds_note_wait(struct region *region, struct region_lock *slot);
/* While the lock is still held. */
struct hold holds_end(const void *lock);
/* Takes the stack, so it is best done once the lock is free. */
void holds_charge(const struct hold *hold, const void *lock);

#endif

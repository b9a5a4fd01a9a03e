/*
 * Charges the waits for a lock to the sites that held it meanwhile.
 *
 * A lock knows the sum of its waits at any moment, those in progress included. Whoever releases it
 * while others wait is charged with the growth of that sum, and so is a hold that is still going
 * on at a poll. The time that a woken waiter needs to get a CPU is charged to nobody.
 */
#ifndef PROBE_HOLDS_H
#define PROBE_HOLDS_H

#include "runtime/probe/api/locks.h"
#include "runtime/probe/profiles/holder_table.h"

struct holder_table *holds_table(void);

/* This thread's id, without a system call. */
pid_t holds_tid(void);

/* By a thread that has just taken the lock for itself alone. `site` must outlast the hold. */
static inline void holds_begin(gctop_lock *lock, const char *site, pid_t tid)
{
    atomic_store_explicit(&lock->held_at, site, memory_order_relaxed);
    atomic_store_explicit(&lock->holder, tid, memory_order_relaxed);
}

/* Before it releases the lock. Returns the site. */
static inline const char *holds_end(gctop_lock *lock)
{
    const char *site = atomic_load_explicit(&lock->held_at, memory_order_relaxed);
    holds_begin(lock, NULL, 0);
    return site;
}

/* After holds_end, and still before the release. It does nothing if nobody waits. */
void holds_charge(gctop_lock *lock, const char *site);
/* Before a reader releases it. The reader that a waiter needed last is charged with its wait. */
void holds_reader_leaves(gctop_lock *lock, const char *site);
/* By a waiter: after it has counted its wait as begun, and as ended. */
void holds_wait_began(struct lock_details *details, uint64_t now_ns);
void holds_wait_ended(gctop_lock *lock, struct lock_details *details, uint64_t now_ns);

/* For the server, with the slabs pinned: charges a hold in progress, and passes all charges on. */
void holds_charge_present(gctop_lock *lock);
void holds_flush_all(void);

#endif

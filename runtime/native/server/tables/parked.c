#include "runtime/native/server/tables/parked.h"

#include "runtime/native/server/tables/waiters.h"

#define MIN_PARKED_NS (200 * NS_PER_MS)

/* Each round of a parked thread is one collision, and one take by whoever parks it. */
enum { MIN_ROUNDS = 8, TAKES_PER_COLLISION = 3 };

static const struct lock_counts *counts_of(const struct view *view, const struct waiter *waiter)
{
    return &view->region->locks[waiter->lock].counts;
}

/* It is alone in waiting for a lock that is used for little else. */
static bool may_be_parked(const struct view *view, const struct waiter *waiter)
{
    if (!waiter->lock || waiter->is_timed || waiter->blocker)
        return false;
    const struct lock_counts *counts = counts_of(view, waiter);
    uint64_t collisions = count_get(&counts->collisions);
    return waiter->is_parked || (lockstat_waiters(counts) == 1 &&
                                 (waiter->waited_ns >= MIN_PARKED_NS || collisions >= MIN_ROUNDS) &&
                                 count_get(&counts->taken) <= TAKES_PER_COLLISION * collisions);
}

static bool has_sibling(const struct view *view, const struct waiter *waiter)
{
    for (const struct waiter *other = view->waiters; other < view->waiters + view->waiter_count;
         other++)
        if (other->site == waiter->site && other->holder == waiter->holder &&
            other->lock != waiter->lock && may_be_parked(view, other))
            return true;
    return false;
}

/* The holder has never let go, and waits for events as if it held nothing. */
static bool has_idle_holder(const struct view *view, const struct waiter *waiter)
{
    const struct sampled_thread *holder =
        sampled_threads_find_inner(&view->sampler.threads, waiter->holder);
    return count_get(&counts_of(view, waiter)->taken) == 1 && holder && holder->is_asleep &&
           holder->wait.kind == WAIT_IDLE && !holder->wait.futex;
}

static bool is_parked(struct view *view, const struct waiter *waiter)
{
    const struct lock_frame *frame =
        lock_frames_find(sites_text(&view->names.sites, waiter->site, ROLE_HOLDING));
    if (frame && frame->is_site && frame->kind == WAIT_IDLE)
        return true;
    const struct waiter *holder = waiters_find(view, waiter->holder);
    bool holder_is_stuck = holder && holder->lock && holder->waited_ns >= MIN_PARKED_NS;
    return waiter->holder && !holder_is_stuck && may_be_parked(view, waiter) &&
           (has_sibling(view, waiter) || has_idle_holder(view, waiter));
}

/* From now on the agent leaves this thread's waits for this lock uncounted by itself. */
static void take_back(struct region *region, struct waiter *waiter)
{
    struct region_thread *record = &region->threads[waiter->record];
    struct region_lock *lock = &region->locks[waiter->lock];
    uint64_t began_ns = waiter->began_ns;
    if (!atomic_compare_exchange_strong(&record->counted_ns, &began_ns, 0))
        return;
    lockstat_wait_cancel(&lock->counts, began_ns);
    lockstat_wait_cancel(&record->counts, began_ns);
    uint16_t history = lock->history;
    if (history < REGION_HISTORIES)
        region->contentions[history].parked_tid = waiter->tid;
    waiter->is_parked = true;
}

void parked_find(struct view *view)
{
    for (struct waiter *waiter = view->waiters; waiter < view->waiters + view->waiter_count;
         waiter++)
        if (waiter->lock && !waiter->is_parked && is_parked(view, waiter))
            take_back(view->region, waiter);
}

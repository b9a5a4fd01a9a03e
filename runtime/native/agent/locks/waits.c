#include "runtime/native/agent/locks/waits.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/agent/locks/holds.h"
#include "runtime/native/agent/process/own_memory.h"
#include "runtime/native/agent/stacks/sites.h"

enum { RECORDS_BEFORE_REUSE = 256, REUSE_TRIES = 4 };

static THREAD_LOCAL struct {
    pid_t pid; /* of the region that has the record, which a fork leaves behind */
    struct region_thread *record;
} self;

static struct region_thread *find_thread(struct tracker *tracker, pid_t tid)
{
    struct region *region = tracker->region;
    size_t hint = tid > 0 ? tracker->thread_hints[tid % THREAD_HINTS] : 0;
    if (!hint)
        return NULL;
    if (region->threads[hint].tid == tid)
        return &region->threads[hint];
    for (size_t i = 1; i < region_end(&region->threads_used, REGION_THREADS); i++)
        if (region->threads[i].tid == tid)
            return &region->threads[i];
    return NULL;
}

/* A key's destructor would free records sooner, but pthread_setspecific can allocate. */
static struct region_thread *inherit_record(struct tracker *tracker, pid_t tid)
{
    struct region *region = tracker->region;
    size_t used = region_end(&region->threads_used, REGION_THREADS) - 1;
    for (int i = 0; used >= RECORDS_BEFORE_REUSE && i < REUSE_TRIES; i++) {
        size_t number = 1 + atomic_fetch_add(&tracker->thread_cursor, 1) % used;
        struct region_thread *record = &region->threads[number];
        pid_t ended = record->tid;
        if (!ended || tgkill(region->pid, ended, 0) == 0 || errno != ESRCH ||
            !atomic_compare_exchange_strong(&record->tid, &ended, tid))
            continue;
        return record;
    }
    return NULL;
}

static struct region_thread *own_record(struct tracker *tracker)
{
    struct region *region = tracker->region;
    if (self.pid == region->pid)
        return self.record;
    pid_t tid = gettid();
    struct region_thread *record = find_thread(tracker, tid);
    if (!record)
        record = inherit_record(tracker, tid);
    uint32_t number = record ? (uint32_t)(record - region->threads)
                             : tracker_claim(&region->threads_used, REGION_THREADS);
    if (number) {
        record = &region->threads[number];
        memset(&record->counts, 0, sizeof record->counts);
        record->began_ns = 0;
        record->tid = tid;
        tracker->thread_hints[tid % THREAD_HINTS] = number;
    } else {
        count_add(&region->dropped_threads, 1);
    }
    tracker_note_thread(region);
    self.pid = region->pid;
    return self.record = record;
}

/* A wait can end, and its lock be unmapped, as we look. */
static pid_t read_owner(const struct region_thread *waiter)
{
    pid_t owner = 0;
    own_memory_read(&owner, waiter->owner_address, sizeof owner);
    return owner;
}

/*
 * The thread that holds the lock that `waiter` wants, if it is in an endless wait itself. The
 * holder is read again after that wait is known, and a thread releases nothing while it waits: so
 * the link holds for as long as the wait that began at `*began_ns` does.
 */
static struct region_thread *find_blocker(struct tracker *tracker, struct region_thread *waiter,
                                          pid_t holder, uint64_t *began_ns)
{
    struct region_thread *blocker = find_thread(tracker, holder);
    *began_ns = blocker ? blocker->began_ns : 0;
    if (!*began_ns || blocker->timed || read_owner(waiter) != holder)
        return NULL;
    return blocker;
}

/* Follows holders from this thread, and returns whether they lead back to it. */
static bool follow_holders(struct tracker *tracker, struct region_thread *first, bool mark)
{
    struct region_thread *waiter = first;
    uint64_t began_ns = first->began_ns, blocker_began_ns;
    pid_t holder = first->holder;
    for (size_t left = region_end(&tracker->region->threads_used, REGION_THREADS); left; left--) {
        struct region_thread *blocker = find_blocker(tracker, waiter, holder, &blocker_began_ns);
        if (!blocker || waiter->began_ns != began_ns)
            return false;
        if (mark) {
            waiter->blocker = blocker - tracker->region->threads;
            waiter->deadlocked_ns = began_ns;
        }
        if (blocker == first)
            return true;
        waiter = blocker;
        began_ns = blocker_began_ns;
        holder = read_owner(waiter);
    }
    return false;
}

/* Each thread shows its wait before it looks at the others', so the last of a cycle sees it all. */
static void show_wait(struct tracker *tracker, const struct wait *wait, const int *owner,
                      bool timed)
{
    struct region_thread *thread = wait->thread;
    uint32_t lock = wait->slot - tracker->region->locks;
    atomic_store_explicit(&thread->lock, lock, memory_order_relaxed);
    atomic_store_explicit(&thread->site, wait->site, memory_order_relaxed);
    atomic_store_explicit(&thread->timed, timed, memory_order_relaxed);
    count_set(&thread->owner_address, (uintptr_t)owner);
    thread->began_ns = wait->began_ns;
    atomic_store_explicit(&thread->holder, __atomic_load_n(owner, __ATOMIC_SEQ_CST),
                          memory_order_relaxed);
    if (!timed && follow_holders(tracker, thread, false))
        follow_holders(tracker, thread, true);
}

struct wait waits_begin(struct region_lock *slot, const int *owner, bool timed)
{
    struct tracker *tracker = tracker_get();
    if (!tracker)
        return (struct wait){0};
    int saved_errno = errno;
    struct wait wait = {.slot = slot,
                        .history = slots_history(tracker->region, slot),
                        .thread = own_record(tracker),
                        .site = sites_here(tracker)};
    /* A signal handler can wait within a wait. */
    if (wait.thread && count_get(&wait.thread->began_ns))
        wait.thread = NULL;
    bool is_parked = wait.thread && slot->history &&
                     tracker->region->contentions[slot->history].parked_tid == wait.thread->tid;
    if (is_parked) {
        count_add(&slot->counts.collisions, 1);
        wait.began_ns = clock_now_ns();
    } else {
        holds_note_wait(tracker->region, slot);
        wait.top_site = region_top_site(tracker->region, wait.site);
        wait.began_ns = lockstat_wait_begin(&slot->counts, wait.history, wait.top_site);
    }
    if (wait.thread && !is_parked) {
        lockstat_wait_began(&wait.thread->counts, wait.began_ns);
        count_set(&wait.thread->counted_ns, wait.began_ns);
    }
    if (wait.thread)
        show_wait(tracker, &wait, owner, timed);
    errno = saved_errno;
    return wait;
}

void waits_end(const struct wait *wait)
{
    if (wait->thread) {
        atomic_store_explicit(&wait->thread->began_ns, 0, memory_order_release);
        /* The wait of a parked thread was never counted, or the server has taken it back. */
        if (!atomic_exchange(&wait->thread->counted_ns, 0))
            return;
        lockstat_wait_end(&wait->thread->counts, NULL, 0, wait->began_ns);
    }
    if (wait->slot)
        lockstat_wait_end(&wait->slot->counts, wait->history, wait->top_site, wait->began_ns);
}

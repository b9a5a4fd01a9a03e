#include "runtime/probe/api/holds.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "runtime/probe/api/library.h"
#include "runtime/probe/counters/sites.h"

#define THREAD_NAME_LIFE_NS (100 * NS_PER_MS)
/* In place of a site's number, where 0 would mean a vacant place. */
#define UNKNOWN_SITE UINT64_MAX

struct thread {
    pid_t tid;
    uint64_t name[2], named_ns;
};

/* What is charged to one site. */
struct amounts {
    uint64_t site, holds, hold_ns, caused_wait_ns;
    struct thread thread;
};

static _Thread_local struct thread self;
static struct holder_table table;

static void forget_thread(void)
{
    self = (struct thread){0};
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_atfork(NULL, NULL, forget_thread);
}

static void make_table(void)
{
    holder_table_init(&table, &library.stacks);
}

struct holder_table *holds_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_table);
    return &table;
}

pid_t holds_tid(void)
{
    return self.tid ? self.tid : (self.tid = gettid());
}

/* The name is read here, since the thread may have ended by the next poll. */
static struct thread this_thread(uint64_t now_ns)
{
    holds_tid();
    if (now_ns - self.named_ns > THREAD_NAME_LIFE_NS) {
        prctl(PR_GET_NAME, self.name);
        self.named_ns = now_ns;
    }
    return self;
}

static uint64_t site_number(const char *site)
{
    return site ? sites_number(site) : UNKNOWN_SITE;
}

static void charge_table(const gctop_lock *lock, const struct amounts *amounts)
{
    char id[MAX_TEXT_BYTES], thread[48];
    const char *site = amounts->site == UNKNOWN_SITE ? NULL : sites_name(amounts->site);
    snprintf(thread, sizeof thread, "%.15s (%d)", (const char *)amounts->thread.name,
             amounts->thread.tid);
    struct holder_charge charge = {
        .lock_class = locks_class(lock),
        .lock_id = locks_id(lock, id),
        .thread = amounts->thread.tid ? thread : NULL,
        .stack = stack_store_intern_texts(&library.stacks, &site, site != NULL, NULL),
        .caused_wait_ns = amounts->caused_wait_ns,
        .holds = amounts->holds,
        .hold_ns = amounts->hold_ns,
    };
    holder_table_charge(holds_table(), &charge);
}

/* Adds to the lock's own few places, so that contended locks do not meet at the table's mutex. */
static void charge(gctop_lock *lock, const struct amounts *amounts)
{
    struct stored_history *stored = lock->details->history;
    for (size_t i = 0; stored && i < HOLD_SITES; i++) {
        struct hold_site *place = &stored->holds[i];
        uint64_t seen = count_get(&place->site);
        if (!seen && atomic_compare_exchange_strong(&place->site, &seen, amounts->site))
            seen = amounts->site;
        if (seen != amounts->site)
            continue;
        count_set(&place->thread_name[0], amounts->thread.name[0]);
        count_set(&place->thread_name[1], amounts->thread.name[1]);
        count_set(&place->tid, amounts->thread.tid);
        count_add(&place->holds, amounts->holds);
        count_add(&place->hold_ns, amounts->hold_ns);
        atomic_fetch_add(&place->caused_wait_ns, amounts->caused_wait_ns);
        if (!stored->has_holds)
            stored->has_holds = true;
        return;
    }
    charge_table(lock, amounts);
}

static void flush(struct stored_history *stored)
{
    if (!stored->has_holds)
        return;
    stored->has_holds = false;
    for (struct hold_site *place = stored->holds; place < stored->holds + HOLD_SITES; place++) {
        if (!place->caused_wait_ns && !place->holds)
            continue;
        struct amounts amounts = {
            .caused_wait_ns = atomic_exchange(&place->caused_wait_ns, 0),
            .holds = atomic_exchange(&place->holds, 0),
            .hold_ns = atomic_exchange(&place->hold_ns, 0),
        };
        amounts.site = place->site;
        amounts.thread = (struct thread){.tid = (pid_t)place->tid,
                                         .name = {place->thread_name[0], place->thread_name[1]}};
        charge_table(stored->lock, &amounts);
    }
}

void holds_flush_all(void)
{
    locks_each_history(flush);
}

/* Raises a mark to `value`, and returns by how much. Each part goes to one caller alone. */
static uint64_t advance(count_t *mark, uint64_t value)
{
    uint64_t seen = count_get(mark);
    while (seen < value && !atomic_compare_exchange_weak(mark, &seen, value)) {
    }
    return seen < value ? value - seen : 0;
}

static uint64_t take_uncharged_ns(struct lock_details *details, uint64_t now_ns)
{
    return advance(&details->charged_ns, lockstat_total_wait_ns(&details->counts, now_ns));
}

static bool is_waited_for(const gctop_lock *lock)
{
    const struct lock_details *details = lock->details;
    return details && lockstat_waiters(&details->counts);
}

void holds_charge(gctop_lock *lock, const char *site)
{
    if (!is_waited_for(lock))
        return;
    int saved_errno = errno;
    uint64_t now_ns = clock_now_ns();
    charge(lock, &(struct amounts){.site = site_number(site),
                                   .holds = 1,
                                   .hold_ns = advance(&lock->details->waited_since_ns, now_ns),
                                   .caused_wait_ns = take_uncharged_ns(lock->details, now_ns),
                                   .thread = this_thread(now_ns)});
    errno = saved_errno;
}

void holds_charge_present(gctop_lock *lock)
{
    /* The clock comes first: should the hold end meanwhile, its release has taken all up to it. */
    uint64_t now_ns = clock_now_ns();
    struct amounts amounts = {.thread.tid = lock->holder};
    const char *site = lock->held_at;
    char name[32];
    if (!amounts.thread.tid || !is_waited_for(lock))
        return;
    amounts.site = site_number(site);
    amounts.caused_wait_ns = take_uncharged_ns(lock->details, now_ns);
    if (!amounts.caused_wait_ns)
        return;
    procfs_thread_name(getpid(), amounts.thread.tid, name);
    memcpy(amounts.thread.name, name, strnlen(name, sizeof amounts.thread.name));
    charge_table(lock, &amounts);
}

void holds_reader_leaves(gctop_lock *lock, const char *site)
{
    if (!is_waited_for(lock))
        return;
    int saved_errno = errno;
    count_set(&lock->details->last_reader, site_number(site));
    errno = saved_errno;
}

void holds_wait_began(struct lock_details *details, uint64_t now_ns)
{
    if (lockstat_waiters(&details->counts) == 1)
        count_set(&details->waited_since_ns, now_ns);
}

void holds_wait_ended(gctop_lock *lock, struct lock_details *details, uint64_t now_ns)
{
    uint64_t reader =
        count_get(&details->last_reader) ? atomic_exchange(&details->last_reader, 0) : 0;
    struct amounts amounts = {.site = reader,
                              .holds = 1,
                              .hold_ns = advance(&details->waited_since_ns, now_ns),
                              .caused_wait_ns = take_uncharged_ns(details, now_ns)};
    if (reader && details == lock->details)
        charge(lock, &amounts);
}

void gctop_hold_begin(gctop_lock *lock, const char *site)
{
    if (lock)
        holds_begin(lock, site, holds_tid());
}

void gctop_hold_end(gctop_lock *lock)
{
    if (lock)
        holds_charge(lock, holds_end(lock));
}

void gctop_lock_remove(gctop_lock *lock)
{
    if (!lock)
        return;
    if (lock->details && lock->details->history)
        flush(lock->details->history);
    locks_remove(lock);
}

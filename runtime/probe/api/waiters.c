#include "runtime/probe/api/waiters.h"

#include <errno.h>

#include "runtime/probe/api/holds.h"
#include "runtime/probe/counters/sites.h"
#include "runtime/probe/counters/tasks.h"

/* Made at a thread's first collision. */
struct waiter {
    struct slab_item item;
    pid_t tid;
    gctop_lock *_Atomic lock;
    count_t site;
    struct lock_counts counts;
};

struct __attribute__((may_alias)) wait {
    gctop_lock *lock;
    struct lock_history *history;
    struct waiter *waiter;
    uint64_t began_ns;
};

_Static_assert(sizeof(struct wait) <= sizeof(gctop_wait), "gctop_wait has room");

static struct slab waiters = {.item_bytes = sizeof(struct waiter), .limit = MAX_SLOTS};
static struct tasks tasks;
static size_t (*begin_tasks)(void *context, bool wanted);
static pthread_key_t key;
static bool has_key;

static void forget(void *waiter)
{
    slab_lock();
    count_set(&((struct waiter *)waiter)->item.serial, 0);
    slab_retire(&waiters, waiter);
    slab_unlock();
}

static struct waiter *this_waiter(void)
{
    struct waiter *waiter = has_key ? pthread_getspecific(key) : NULL;
    if (waiter || !has_key)
        return waiter;
    slab_lock();
    if ((waiter = slab_take(&waiters))) {
        waiter->tid = holds_tid();
        slab_publish(waiter);
    }
    slab_unlock();
    if (waiter && pthread_setspecific(key, waiter) != 0) {
        forget(waiter);
        return NULL;
    }
    return waiter;
}

void gctop_wait_begin(gctop_wait *opaque, gctop_lock *lock, const char *site_name)
{
    struct wait *wait = (struct wait *)opaque;
    wait->lock = lock;
    if (!lock)
        return;
    int saved_errno = errno;
    uint64_t site = sites_number(site_name);
    struct lock_details *details = locks_details(lock);
    wait->history = locks_history(lock);
    wait->waiter = this_waiter();
    wait->began_ns = lockstat_wait_begin(&details->counts, wait->history, site);
    holds_wait_began(details, wait->began_ns);
    locks_changed(lock);
    if (wait->waiter) {
        count_set(&wait->waiter->site, site);
        wait->waiter->lock = lock;
        lockstat_wait_began(&wait->waiter->counts, wait->began_ns);
    }
    errno = saved_errno;
}

void gctop_wait_end(gctop_wait *opaque)
{
    const struct wait *wait = (struct wait *)opaque;
    if (!wait->lock)
        return;
    struct waiter *waiter = wait->waiter;
    struct lock_details *details = locks_details(wait->lock);
    int saved_errno = errno;
    uint64_t waited_ns = lockstat_wait_end(&details->counts, wait->history,
                                           waiter ? count_get(&waiter->site) : 0, wait->began_ns);
    holds_wait_ended(wait->lock, details, wait->began_ns + waited_ns);
    locks_changed(wait->lock);
    if (waiter) {
        waiter->lock = NULL;
        lockstat_wait_ended(&waiter->counts, wait->began_ns, waited_ns);
    }
    errno = saved_errno;
}

void waiters_charge_holders(void)
{
    slab_pin();
    for (size_t slot = 0; slot < waiters.slots; slot++) {
        const struct waiter *waiter = slab_at(&waiters, slot);
        gctop_lock *lock = waiter ? waiter->lock : NULL;
        if (lock)
            holds_charge_present(lock);
    }
    holds_flush_all();
    slab_unpin();
}

static bool annotate(void *context, pid_t tid, struct row *row)
{
    (void)context;
    struct waiter *waiter = NULL;
    for (size_t slot = 0; slot < waiters.slots && !(waiter && waiter->tid == tid); slot++)
        waiter = slab_at(&waiters, slot);
    row_number(row, THREAD_WAIT, 0);
    if (!waiter || waiter->tid != tid)
        return true;
    struct row waits;
    waits.known = 0;
    lockstat_read(&waiter->counts, &waits);
    row_number(row, THREAD_WAIT, waits.cells[LOCK_WAIT].number);
    const gctop_lock *lock = waiter->lock;
    if (lock && row->wants_text) {
        uint64_t site = count_get(&waiter->site);
        row_text(row, THREAD_STATE, "blocked");
        char id[MAX_TEXT_BYTES];
        row_text(row, THREAD_LOCK_CLASS, locks_class(lock));
        row_format(row, THREAD_LOCK_ID, "%s", locks_id(lock, id));
        row_format(row, THREAD_WAITING_ON, "%s %s", locks_class(lock), locks_id(lock, id));
        row_text(row, THREAD_SITE, site ? sites_name(site) : NULL);
    }
    return true;
}

static size_t begin(void *context, bool wanted)
{
    slab_pin();
    return begin_tasks(context, wanted);
}

static void end(void *context)
{
    (void)context;
    slab_unpin();
}

const struct table *waiters_table(void)
{
    has_key = pthread_key_create(&key, forget) == 0;
    tasks_init(&tasks);
    tasks.annotate = annotate;
    begin_tasks = tasks.table.begin;
    tasks.table.begin = begin;
    tasks.table.end = end;
    return &tasks.table;
}

void waiters_clear(void)
{
    for (size_t slot = 0; slot < waiters.slots; slot++) {
        struct waiter *waiter = slab_at(&waiters, slot);
        if (waiter)
            forget(waiter);
    }
    if (has_key)
        pthread_setspecific(key, NULL);
    /* The parent's server may have been resizing this as the fork happened. */
    tasks.slots = (struct slots){0};
}

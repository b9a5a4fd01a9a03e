#include "runtime/probe/api/waiters.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/probe/api/locks.h"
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

static struct slab waiters = {sizeof(struct waiter), MAX_SLOTS};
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
        waiter->tid = gettid();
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
    wait->history = locks_history(lock);
    wait->waiter = this_waiter();
    wait->began_ns = lockstat_wait_begin(&lock->counts, wait->history, site);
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
    lockstat_wait_end(&wait->lock->counts, wait->history, waiter ? count_get(&waiter->site) : 0,
                      wait->began_ns);
    if (waiter) {
        waiter->lock = NULL;
        lockstat_wait_end(&waiter->counts, NULL, 0, wait->began_ns);
        /* Only a wrapper that looked can tell the holder; from then on each winner is it. */
        if (wait->lock->holder)
            wait->lock->holder = waiter->tid;
    }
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
        locks_describe(lock, row, THREAD_WAITING_ON);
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

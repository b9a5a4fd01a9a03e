#include "runtime/native/server/tables/waiters.h"

#include <stdio.h>
#include <stdlib.h>

static int compare_tids(const void *a, const void *b)
{
    pid_t first = ((const struct waiter *)a)->tid, second = ((const struct waiter *)b)->tid;
    return (first > second) - (first < second);
}

static struct waiter read_record(const struct view *view, uint32_t number)
{
    struct region_thread *record = &view->region->threads[number];
    struct waiter idle = {.tid = record->tid, .record = number}, waiter = idle;

    uint64_t began_ns = waiter.began_ns = record->began_ns;
    waiter.lock = record->lock;
    waiter.site = record->site;
    waiter.holder = record->holder;
    waiter.owner_address = record->owner_address;
    waiter.is_timed = record->timed;
    waiter.is_parked = record->counted_ns != began_ns;
    waiter.blocker = record->deadlocked_ns == began_ns ? record->blocker : 0;
    waiter.waited_ns = clock_now_ns() - began_ns;
    bool sound = began_ns && record->began_ns == began_ns && waiter.lock < view->names.lock_slots;
    return sound ? waiter : idle;
}

void waiters_gather(struct view *view)
{
    size_t end = region_end(&view->region->threads_used, REGION_THREADS);
    free(view->waiters);
    view->waiters = malloc(end * sizeof *view->waiters);
    view->waiter_count = 0;
    if (!view->waiters)
        return;
    for (uint32_t number = 1; number < end; number++)
        view->waiters[view->waiter_count++] = read_record(view, number);
    qsort(view->waiters, view->waiter_count, sizeof *view->waiters, compare_tids);
}

void waiters_read_totals(struct view *view)
{
    struct row totals = {.known = 0};
    for (size_t i = 0; i < view->waiter_count; i++) {
        lockstat_read(&view->region->threads[view->waiters[i].record].counts, &totals);
        view->waiters[i].wait_ns = totals.cells[LOCK_WAIT].number;
    }
}

const struct waiter *waiters_find(const struct view *view, pid_t tid)
{
    return view->waiter_count ? bsearch(&(struct waiter){.tid = tid}, view->waiters,
                                        view->waiter_count, sizeof *view->waiters, compare_tids)
                              : NULL;
}

struct waiter waiters_read(const struct view *view, pid_t tid)
{
    const struct region *region = view->region;
    const struct waiter *known = waiters_find(view, tid);
    if (known && region->threads[known->record].tid == tid)
        return read_record(view, known->record);
    for (uint32_t i = 1; i < region_end(&region->threads_used, REGION_THREADS); i++)
        if (region->threads[i].tid == tid)
            return read_record(view, i);
    return (struct waiter){.tid = tid};
}

/* Where the kernel forbids reading the lock itself, it is whom the waiter found there. */
pid_t waiters_holder(struct view *view, const struct waiter *waiter)
{
    pid_t holder;
    if (view->ended || view->remote.refusal ||
        !remote_read(&view->remote, waiter->owner_address, &holder, sizeof holder))
        holder = waiter->holder;
    return holder > 0 ? holder : 0;
}

const char *waiters_describe(const struct view *view, pid_t tid, char text[static 64])
{
    char name[PROCFS_NAME_BYTES];
    const struct sampled_threads *threads = &view->sampler.threads;
    const struct sampled_thread *thread =
        threads->has_own_pids ? sampled_threads_find_inner(threads, tid) : NULL;
    if (thread)
        tid = (pid_t)thread->tid;
    procfs_thread_name(view->agent.pid, tid, name);
    snprintf(text, 64, "%s (%d)", *name ? name : "thread", tid);
    return text;
}

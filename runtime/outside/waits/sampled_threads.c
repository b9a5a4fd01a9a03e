#include "runtime/outside/waits/sampled_threads.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/probe/counters/tasks.h"

static bool note_thread(void *context, pid_t tid)
{
    struct sampled_threads *threads = context;
    struct sampled_thread *thread = slots_find(&threads->slots, sizeof *thread, tid);
    struct procfs_status status;
    if (!thread)
        return false;
    if (!thread->tid) {
        *thread = (struct sampled_thread){.tid = tid, .inner_tid = tid};
        procfs_stat(threads->remote->pid, tid, &thread->stat);
        if (threads->has_own_pids)
            thread->inner_tid = procfs_status(tid, &status) ? status.inner_pid : 0;
    }
    thread->is_listed = true;
    return true;
}

void sampled_threads_list(struct sampled_threads *threads)
{
    procfs_each_thread(threads->remote->pid, note_thread, threads);
    FOR_SAMPLED_THREADS (thread, threads) {
        if (!thread->is_listed)
            thread->tid = 0;
        thread->is_listed = false;
    }
}

struct sampled_thread *sampled_threads_next(const struct sampled_threads *threads,
                                            struct sampled_thread *previous)
{
    struct sampled_thread *all = threads->slots.items;
    for (size_t i = previous ? previous - all + 1 : 0; i < threads->slots.count; i++)
        if (all[i].tid)
            return &all[i];
    return NULL;
}

struct sampled_thread *sampled_threads_find(const struct sampled_threads *threads, pid_t tid)
{
    struct sampled_thread *all = threads->slots.items;
    for (size_t i = 0; tid > 0 && i < threads->slots.count; i++)
        if (all[i].tid == (uint64_t)tid)
            return &all[i];
    return NULL;
}

struct sampled_thread *sampled_threads_find_inner(const struct sampled_threads *threads, pid_t tid)
{
    struct sampled_thread *all = threads->slots.items;
    for (size_t i = 0; tid > 0 && i < threads->slots.count; i++)
        if (all[i].inner_tid == tid && all[i].tid)
            return &all[i];
    return NULL;
}

const char *sampled_thread_name(const struct sampled_thread *thread, char text[static 64])
{
    snprintf(text, 64, "%s (%d)", thread->stat.name, (pid_t)thread->tid);
    return text;
}

void sampled_thread_fill_wait(const struct sampled_threads *threads,
                              const struct sampled_thread *thread, struct row *row)
{
    const struct sampled_lock *lock = thread->lock;
    char name[2 * MAX_TEXT_BYTES];
    if (!thread->is_asleep)
        return;
    if (lock)
        row_format(row, THREAD_WAITING_ON, "%s", sampled_lock_name(lock, name));
    else
        row_text(row, THREAD_WAITING_ON, thread->wait.what);
    if (thread->wait.kind == WAIT_LOCK)
        row_text(row, THREAD_STATE, thread->is_parked ? "parked" : "blocked");
    row_text(row, THREAD_LOCK_CLASS, lock ? lock->lock_class : NULL);
    row_text(row, THREAD_LOCK_ID, lock ? lock->id : NULL);
    row_text(row, THREAD_SITE, stack_store_site(threads->stacks, thread->wait.stack));
    stack_store_fill(threads->stacks, thread->wait.stack, row, THREAD_STACK);
}

/* Only a thread that has run can have changed its name or its state. */
static size_t begin(void *context, bool wanted)
{
    struct sampled_threads *threads = context;
    if (!wanted)
        return 0;
    FOR_SAMPLED_THREADS (thread, threads) {
        if (thread->stat_is_stale || thread->stat.state != 'S')
            procfs_stat(threads->remote->pid, (pid_t)thread->tid, &thread->stat);
        thread->stat_is_stale = false;
    }
    return threads->slots.count;
}

static bool read_thread(void *context, size_t slot, struct row *row)
{
    const struct sampled_threads *threads = context;
    const struct sampled_thread *thread = (struct sampled_thread *)threads->slots.items + slot;
    if (!thread->tid || !thread->stat.state)
        return false;
    row->serial = thread->tid;
    if (thread->has_times)
        row_number(row, THREAD_CPU, thread->times.cpu_ns);
    if (threads->counts_waits)
        row_number(row, THREAD_WAIT, thread->lock_wait_ns);
    if (!row->wants_text)
        return true;
    row_format(row, THREAD_ID, "%d", (pid_t)thread->tid);
    row_text(row, THREAD_NAME, thread->stat.name);
    /* The state was read a moment after the wait. */
    char state = thread->stat.state == 'R' && thread->is_asleep ? 'S' : thread->stat.state;
    row_text(row, THREAD_STATE, tasks_state_name(state));
    sampled_thread_fill_wait(threads, thread, row);
    return true;
}

void sampled_threads_init(struct sampled_threads *threads, struct remote *remote,
                          const struct stack_store *stacks)
{
    static const struct column columns[] = {THREAD_COLUMNS};
    struct procfs_status status;
    *threads = (struct sampled_threads){.table = {.columns = columns,
                                                  .column_count = LENGTH(columns),
                                                  .context = threads,
                                                  .begin = begin,
                                                  .read = read_thread},
                                        .remote = remote,
                                        .has_own_pids = procfs_status(remote->pid, &status) &&
                                                        status.inner_pid != remote->pid,
                                        .counts_waits = !remote->refusal,
                                        .stacks = stacks};
}

void sampled_threads_free(struct sampled_threads *threads)
{
    free(threads->slots.items);
}

#include "runtime/outside/waits/sampled_deadlocks.h"

#include <stdlib.h>

/*
 * Threads are read one after another, so a cycle can be seen that never was. It is confirmed by
 * none of its threads having run for this long: then none can have taken or released a lock.
 */
#define CONFIRMED_AFTER_NS (300 * NS_PER_MS)

static bool is_stuck(const struct sampled_thread *thread)
{
    return thread && thread->is_asleep && thread->lock && thread->holder &&
           !thread->wait.has_timeout &&
           thread->visited_ns - thread->still_since_ns >= CONFIRMED_AFTER_NS;
}

/* The owners were read after the threads were, so the threads are looked at once more. */
static bool still_stands(const struct sampled_threads *threads, const struct sampled_thread *first)
{
    const struct sampled_thread *thread = first;
    struct thread_times times;
    do
        if (remote_thread_times(threads->remote, (pid_t)thread->tid, &times) &&
            times.runs != thread->times.runs)
            return false;
    while ((thread = sampled_threads_find(threads, thread->holder)) != first);
    return true;
}

static void write_step(const struct sampled_threads *threads, const struct sampled_thread *thread,
                       struct json_writer *out)
{
    char name[64], lock[2 * MAX_TEXT_BYTES];
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(threads->stacks, thread->wait.stack, frames);
    json_begin_object(out, NULL);
    json_write_text(out, "thread", sampled_thread_name(thread, name));
    json_write_text(out, "waiting_on", sampled_lock_name(thread->lock, lock));
    json_write_text(out, "lock_class", thread->lock->lock_class);
    json_write_text(out, "lock_id", thread->lock->id);
    json_write_text(out, "site", stack_store_site(threads->stacks, thread->wait.stack));
    json_begin_array(out, "stack");
    for (size_t i = 0; i < depth; i++)
        json_write_text(out, NULL, frames[i]);
    json_end_array(out);
    json_end_object(out);
}

static void write_cycle(const struct sampled_threads *threads, const struct sampled_thread *first,
                        struct json_writer *out)
{
    const struct sampled_thread *thread = first;
    json_begin_object(out, NULL);
    json_begin_array(out, "cycle");
    do
        write_step(threads, thread, out);
    while ((thread = sampled_threads_find(threads, thread->holder)) != first);
    json_end_array(out);
    json_end_object(out);
}

void sampled_deadlocks_write(const struct sampled_threads *threads, struct json_writer *out)
{
    const struct sampled_thread *all = threads->slots.items;
    /* For each thread, the tid from which a walk first reached it. */
    pid_t *reached_from = calloc(threads->slots.count + 1, sizeof *reached_from);
    size_t found = 0;
    if (!reached_from)
        return;
    FOR_SAMPLED_THREADS (start, threads) {
        const struct sampled_thread *at = start;
        for (; is_stuck(at) && !reached_from[at - all];
             at = sampled_threads_find(threads, at->holder))
            reached_from[at - all] = (pid_t)start->tid;
        if (!at || reached_from[at - all] != (pid_t)start->tid || !still_stands(threads, at))
            continue;
        if (!found++)
            json_begin_array(out, "deadlocks");
        write_cycle(threads, at, out);
    }
    if (found)
        json_end_array(out);
    free(reached_from);
}

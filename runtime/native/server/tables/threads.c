#include "runtime/native/server/tables/threads.h"

#include <string.h>

#include "runtime/native/server/tables/sampling.h"
#include "runtime/native/server/tables/waiters.h"

static const struct sampled_thread *thread_at(const struct view *view, size_t slot)
{
    return (const struct sampled_thread *)view->sampler.threads.slots.items + slot;
}

static size_t begin(void *context, bool wanted)
{
    const struct table *sampled = &((struct view *)context)->sampler.threads.table;
    return sampled->begin(sampled->context, wanted);
}

static void fill_wait(struct view *view, const struct waiter *waiter, struct row *row)
{
    char text[2 * MAX_TEXT_BYTES];
    row_text(row, THREAD_STATE, waiter->is_parked ? "parked" : "blocked");
    row_format(row, THREAD_WAITING_ON, "%s", names_lock(&view->names, waiter->lock, text));
    row_text(row, THREAD_LOCK_CLASS, names_lock_class(&view->names, waiter->lock));
    row_format(row, THREAD_LOCK_ID, "%s", names_lock_id(&view->names, waiter->lock, text));
    row_text(row, THREAD_SITE, sites_text(&view->names.sites, waiter->site, ROLE_LOCKING));
    stack_store_fill(&view->names.stacks,
                     sites_stack(&view->names.sites, waiter->site, ROLE_LOCKING), row,
                     THREAD_STACK);
}

static bool read_thread(void *context, size_t slot, struct row *row)
{
    struct view *view = context;
    const struct table *sampled = &view->sampler.threads.table;
    if (!sampled->read(sampled->context, slot, row))
        return false;
    const struct sampled_thread *thread = thread_at(view, slot);
    const struct waiter *waiter = waiters_find(view, thread->inner_tid);
    row_number(row, THREAD_WAIT, thread->lock_wait_ns + (waiter ? waiter->wait_ns : 0));
    if (waiter && waiter->lock && row->wants_text)
        fill_wait(view, waiter, row);
    return true;
}

/* Where the kernel hides a thread's system call, it still names the function that it sleeps in. */
static void explain_sleep(void *context, size_t slot, struct row *row)
{
    static const struct {
        const char *function, *meaning;
    } sleeps[] = {{.function = "futex", .meaning = "a condition, semaphore or thread"},
                  {.function = "poll", .meaning = "input or output"},
                  {.function = "select", .meaning = "input or output"},
                  {.function = "nanosleep", .meaning = "a timer"},
                  {.function = "pipe", .meaning = "a pipe"},
                  {.function = "accept", .meaning = "a connection"},
                  {.function = "sig", .meaning = "a signal"},
                  {.function = "do_wait", .meaning = "a child process"}};
    const struct view *view = context;
    char function[64];
    if (row_has(row, THREAD_WAITING_ON) || strcmp(row_get_text(row, THREAD_STATE), "sleeping") != 0)
        return;
    procfs_read(function, sizeof function, "/proc/%d/task/%d/wchan", view->agent.pid,
                (pid_t)thread_at(view, slot)->tid);
    for (size_t i = 0; i < LENGTH(sleeps) && !row_has(row, THREAD_WAITING_ON); i++)
        if (strstr(function, sleeps[i].function))
            row_text(row, THREAD_WAITING_ON, sleeps[i].meaning);
}

static void write_detail(void *context, size_t slot, struct json_writer *out)
{
    struct view *view = context;
    uint32_t stack = sampling_stack(view, thread_at(view, slot));
    if (stack != NO_STACK) {
        names_write_stack(&view->names, stack, out);
        return;
    }
    json_begin_object(out, "fields");
    json_write_text(out, "stack",
                    view->remote.refusal
                        ? view->agent.about[TABLE_WAITS].note
                        : "none while it runs, unless kernel.perf_event_paranoid is 2 or less");
    json_end_object(out);
}

void threads_init(struct view *view)
{
    static const struct column columns[] = {THREAD_COLUMNS};
    view->threads = (struct table){.columns = columns,
                                   .column_count = LENGTH(columns),
                                   .context = view,
                                   .begin = begin,
                                   .read = read_thread,
                                   .finish = explain_sleep,
                                   .detail = write_detail};
    view->agent.tables[TABLE_THREADS] = &view->threads;
}

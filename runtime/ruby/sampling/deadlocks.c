#include "runtime/ruby/sampling/deadlocks.h"

/* A sample is not taken at one instant, so a cycle must have lasted. */
#define CONFIRMED_NS NS_PER_S

static const struct sampled_thread *blocker(const struct sampled_thread *thread)
{
    return thread->blocked_ns >= CONFIRMED_NS ? thread->lock_holder : NULL;
}

/* True for one thread of each cycle: the first in the list. */
static bool begins_cycle(const struct thread_list *list, const struct sampled_thread *first)
{
    const struct sampled_thread *thread = blocker(first);
    for (size_t steps = 0; thread && thread > first && steps < list->count; steps++)
        thread = blocker(thread);
    return thread == first;
}

static void write_step(const struct thread_list *list, const struct sampled_thread *thread,
                       struct json_writer *out)
{
    char text[MAX_TEXT_BYTES];
    const char *frames[MAX_STACK_DEPTH];
    size_t depth = stack_store_texts(list->reader.store, thread->stack.id, frames);
    json_begin_object(out, NULL);
    json_write_text(out, "thread", thread_list_label(list, thread, text));
    json_write_text(out, "waiting_on", lock_label(thread->lock, text));
    json_write_text(out, "lock_class", lock_class_name(thread->lock));
    json_write_text(out, "lock_id", lock_id(thread->lock));
    json_write_text(out, "site", stack_store_site(list->reader.store, thread->stack.id));
    json_begin_array(out, "stack");
    for (size_t i = 0; i < depth; i++)
        json_write_text(out, NULL, frames[i]);
    json_end_array(out);
    json_end_object(out);
}

void deadlocks_write(const struct thread_list *list, struct json_writer *out)
{
    bool any = false;
    for (size_t i = 0; i < list->count; i++) {
        const struct sampled_thread *first = &list->threads[i], *thread = first;
        if (!begins_cycle(list, first))
            continue;
        if (!any)
            json_begin_array(out, "deadlocks");
        any = true;
        json_begin_object(out, NULL);
        json_begin_array(out, "cycle");
        do
            write_step(list, thread, out);
        while ((thread = thread->lock_holder) != first);
        json_end_array(out);
        json_end_object(out);
    }
    if (any)
        json_end_array(out);
}

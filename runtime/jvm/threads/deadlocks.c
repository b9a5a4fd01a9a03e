#include "runtime/jvm/threads/deadlocks.h"

#include <string.h>

#include "runtime/jvm/threads/thread_info.h"
#include "runtime/jvm/threads/thread_table.h"

/* Further steps have only their sites, to keep a snapshot small. */
enum { STEPS_WITH_STACKS = 16 };

static struct thread *waits_for(struct thread_list *list, const struct thread *thread,
                                bool among_marked)
{
    /* One that has just got a monitor is still called blocked, with itself as the holder. */
    bool waits = thread->holder_slot >= 0 && !thread->timed && thread->holder_id != thread->id;
    return waits && (thread->deadlocked || !among_marked)
               ? thread_list_at(list, thread->holder_slot)
               : NULL;
}

/* Marks exactly the threads that are on a cycle, in linear time. Returns whether any is new. */
static bool mark_cycles(struct thread_list *list, bool among_marked)
{
    enum { ON_CYCLE = UINT16_MAX };
    static uint16_t reached_by[MAX_SLOTS]; /* one more than the slot at which that walk began */
    struct thread *first = list->slots.items, *at;
    bool found_new = false;
    memset(reached_by, 0, list->slots.count * sizeof *reached_by);
    EACH_THREAD(list, thread)
    thread->leads_deadlock = false;
    EACH_THREAD(list, thread)
    {
        uint16_t walk = thread - first + 1;
        for (at = thread; at && !reached_by[at - first]; at = waits_for(list, at, among_marked))
            reached_by[at - first] = walk;
        if (at && reached_by[at - first] == walk)
            at->leads_deadlock = true;
        for (; at && reached_by[at - first] == walk; at = waits_for(list, at, among_marked))
            reached_by[at - first] = ON_CYCLE;
    }
    EACH_THREAD(list, thread)
    {
        bool on_cycle = reached_by[thread - first] == ON_CYCLE;
        found_new |= on_cycle && !thread->deadlocked;
        thread->deadlocked = on_cycle;
    }
    return found_new;
}

static bool is_marked(const struct thread *thread)
{
    return thread->deadlocked;
}

static void find_holders(struct thread_list *list)
{
    EACH_THREAD(list, thread)
    {
        struct thread *holder =
            thread->state == BLOCKED ? thread_list_find(list, thread->holder_id) : NULL;
        thread->holder_slot = holder ? (int)(holder - thread_list_at(list, 0)) : -1;
    }
}

/*
 * The states are not read at one moment, so a cycle among them proves nothing yet. But if each
 * thread is in the same wait at two more readings, all were waiting throughout the middle one, and
 * none could have let go of what it then held. A reading takes the mark off a thread that changed.
 */
void deadlocks_find(struct thread_list *list, JNIEnv *jni)
{
    find_holders(list);
    if (!mark_cycles(list, false))
        return;
    thread_info_update(list, jni, is_marked);
    thread_info_update(list, jni, is_marked);
    find_holders(list);
    mark_cycles(list, true);
}

static void write_step(const struct thread *thread, bool with_stack, struct json_writer *out)
{
    char text[MAX_TEXT_BYTES], id[LOCK_ID_BYTES];
    json_begin_object(out, NULL);
    json_write_text(out, "thread", thread->name);
    json_write_text(out, "waiting_on", thread_table_waiting_on(thread, text));
    json_write_text(out, "lock_class", thread->lock_class);
    json_write_text(out, "lock_id", thread_table_lock_id(thread->lock_hash, id));
    json_write_text(out, "site", thread->site);
    thread_table_write_stack(with_stack ? thread->stack : NO_STACK, out);
    json_end_object(out);
}

void deadlocks_write(const struct thread_sample *sample, struct json_writer *out)
{
    size_t steps = 0;
    for (size_t slot = 0; slot < sample->count; slot++) {
        const struct thread *first = &sample->threads[slot], *at = first;
        if (!first->leads_deadlock)
            continue;
        if (!steps)
            json_begin_array(out, "deadlocks");
        json_begin_object(out, NULL);
        json_begin_array(out, "cycle");
        do
            write_step(at, steps++ < STEPS_WITH_STACKS, out);
        while ((at = &sample->threads[at->holder_slot]) != first);
        json_end_array(out);
        json_end_object(out);
    }
    if (steps)
        json_end_array(out);
}

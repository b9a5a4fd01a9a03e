#include "runtime/jvm/threads/waits.h"

#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/threads/thread_table.h"

static struct wait_table waits;

const struct table *waits_init(void)
{
    wait_table_init(&waits, frames_store(), NULL);
    return &waits.table;
}

static const char *waiting_on(const struct thread *thread, char text[static MAX_TEXT_BYTES])
{
    if (!thread->stack)
        return "(stack not read yet)";
    if (thread->state == PINNED)
        return "pinned carrier";
    if (thread->waits_for)
        return thread->waits_for;
    return thread->lock_class ? thread_table_waiting_on(thread, text) : thread_table_state(thread);
}

void waits_add(const struct thread *thread, uint64_t count, uint64_t elapsed_ns)
{
    char text[MAX_TEXT_BYTES], id[LOCK_ID_BYTES];
    bool on_lock = thread->state == BLOCKED && thread->lock_class && thread->stack;
    /* Some of the JVM's own threads run no Java code. */
    if (thread->stack_read && !thread->stack)
        return;
    wait_table_add(&waits,
                   &(struct wait_sample){
                       .stack = thread->stack,
                       .kind = thread->wait_kind,
                       .waiting_on = waiting_on(thread, text),
                       .thread = thread->name,
                       .lock_class = on_lock ? thread->lock_class : NULL,
                       .lock_id = on_lock ? thread_table_lock_id(thread->lock_hash, id) : NULL,
                       .threads = count,
                       .wait_ns = count * elapsed_ns});
}

void waits_end_round(void)
{
    wait_table_end_round(&waits);
}

#include "runtime/jvm/threads/thread_stacks.h"

#include "runtime/jvm/threads/carriers.h"
#include "runtime/jvm/threads/wait_kinds.h"
#include "runtime/jvm/vm/java.h"

bool thread_stacks_is_waiting(const struct thread *thread)
{
    return thread->state > RUNNING || (thread->state == RUNNING && !thread->moved);
}

/* A carrier stands for its virtual thread. */
static struct stack_request request_for(struct thread_list *list, JNIEnv *jni,
                                        const struct thread *thread)
{
    jobject object = thread_list_object(list, jni, thread);
    jobject mounted = thread->is_carrier ? carriers_mounted(jni, object) : NULL;
    return (struct stack_request){.thread = mounted ? mounted : object,
                                  .is_virtual = mounted,
                                  .entering_monitor =
                                      thread->state == BLOCKED && thread->on_monitor};
}

bool thread_stacks_read(struct thread_list *list, JNIEnv *jni, struct thread **threads,
                        size_t count)
{
    struct stack_request requests[MAX_STACKS_AT_ONCE];
    if (!count || !java_enter(jni, 2 * MAX_STACKS_AT_ONCE + 16))
        return false;
    for (size_t i = 0; i < count; i++)
        requests[i] = request_for(list, jni, threads[i]);
    bool read = stack_reader_read(jni, FOR_THREADS, requests, count);
    for (size_t i = 0; read && i < count; i++)
        wait_kinds_set_stack(threads[i], requests[i].stack);
    java_leave(jni);
    return read;
}

static bool needs_stack(const struct thread *thread, bool only_blocked)
{
    if (!thread->listed || thread->stack_read)
        return false;
    if (only_blocked)
        return thread->state == BLOCKED && !thread->site;
    /* A worker that is back on its queue of jobs is where it was before. */
    return thread_stacks_is_waiting(thread) &&
           !(thread->wait_kind == WAIT_IDLE && thread->surely_idle);
}

void thread_stacks_update(struct thread_list *list, JNIEnv *jni, bool only_blocked)
{
    /* Those that the budget leaves out come first the next time. */
    static size_t next;
    struct thread *batch[MAX_STACKS_AT_ONCE];
    for (size_t tried = 0; tried < list->slots.count && !stack_reader_wait_ns(FOR_THREADS);) {
        size_t count = 0;
        for (; tried < list->slots.count && count < MAX_STACKS_AT_ONCE; tried++) {
            batch[count] = thread_list_at(list, next++ % list->slots.count);
            count += needs_stack(batch[count], only_blocked);
        }
        thread_stacks_read(list, jni, batch, count);
    }
}

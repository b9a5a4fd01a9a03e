/*
 * Chooses the threads whose stacks are worth reading. One that is still in the same wait keeps its
 * stack, so the idle cost nothing. For the worker alone.
 */
#ifndef JVM_THREAD_STACKS_H
#define JVM_THREAD_STACKS_H

#include "runtime/jvm/stacks/stack_reader.h"
#include "runtime/jvm/threads/thread_list.h"

/* Whether it stays at one place for long enough to have one. */
bool thread_stacks_is_waiting(const struct thread *thread);
/* At most MAX_STACKS_AT_ONCE, whatever they are doing. False if the budget does not allow it. */
bool thread_stacks_read(struct thread_list *list, JNIEnv *jni, struct thread **threads,
                        size_t count);
/* Reads the waiting threads, or only those blocked on locks, as far as the budget allows. */
void thread_stacks_update(struct thread_list *list, JNIEnv *jni, bool only_blocked);

#endif

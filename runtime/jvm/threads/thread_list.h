/* The JVM's live platform threads, each in a slot that it keeps. For the worker alone. */
#ifndef JVM_THREAD_LIST_H
#define JVM_THREAD_LIST_H

#include <jni.h>

#include "runtime/jvm/threads/thread.h"
#include "runtime/probe/base/slots.h"

struct thread_list {
    struct slots slots;
    size_t unlisted_count;
    jobjectArray objects; /* a global reference to the Thread objects, as of the last update */
    bool virtual_threads_seen;
    uint64_t allocated_bytes;       /* by all the threads that it has measured */
    uint16_t slot_hints[MAX_SLOTS]; /* by id */
};

/* Vacant slots included. An update may move the threads. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is declared. */
#define EACH_THREAD(list, at)                                                                      \
    for (struct thread *at = (list)->slots.items;                                                  \
         (at) && (at) < (struct thread *)(list)->slots.items + (list)->slots.count; (at)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds the new threads and sets `listed` on those alive. The caller vacates the others' slots. */
bool thread_list_update(struct thread_list *list, JNIEnv *jni);
/* Lets go of the Thread objects until the next update. */
void thread_list_release(struct thread_list *list, JNIEnv *jni);
/* Updates CPU time, allocation and `moved`. */
void thread_list_measure(struct thread_list *list, JNIEnv *jni);
/* One thread's CPU time at this moment, or 0. */
uint64_t thread_list_cpu_ns(JNIEnv *jni, const struct thread *thread);
/* NULL if it is not there. */
struct thread *thread_list_find(struct thread_list *list, uint64_t id);
struct thread *thread_list_at(struct thread_list *list, size_t slot);
/* A new local reference. NULL if the thread is, or is no longer listed. */
jobject thread_list_object(const struct thread_list *list, JNIEnv *jni,
                           const struct thread *thread);

#endif

/* The JVM's live platform threads, each in a slot that it keeps. For the worker alone. */
#ifndef JVM_THREAD_LIST_H
#define JVM_THREAD_LIST_H

#include <jni.h>

#include "runtime/jvm/agent/sample.h"
#include "runtime/probe/base/slots.h"

struct thread_list {
    struct slots slots;
    struct thread *threads; /* the slots' items, as of the last list */
    size_t count, unlisted_count;
    jobjectArray list; /* a local reference to the last list of Thread objects */
    bool virtual_threads_seen;
    uint64_t allocated_bytes; /* by all the threads that it has measured */
};

/* Adds the new threads and sets `listed` on those alive. The caller vacates the others' slots. */
bool thread_list_update(struct thread_list *list, JNIEnv *jni);
/* Updates CPU time, allocation and `moved`. */
void thread_list_measure(struct thread_list *list, JNIEnv *jni);
/* The index of a thread, or `count` if it is not there. */
size_t thread_list_find(const struct thread *threads, size_t count, uint64_t id);
/* Thread.getId, or 0. */
uint64_t thread_list_id(JNIEnv *jni, jobject thread);

#endif

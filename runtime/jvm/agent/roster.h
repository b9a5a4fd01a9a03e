/* The JVM's live platform threads, each in a slot that it keeps. For the worker alone. */
#ifndef JVM_ROSTER_H
#define JVM_ROSTER_H

#include <jni.h>

#include "runtime/jvm/agent/sample.h"
#include "runtime/probe/base/slots.h"

struct roster {
    struct slots slots;
    struct thread *threads; /* the slots' items, as of the last list */
    size_t count, unlisted_count;
    jobjectArray list; /* a local reference to the last list of Thread objects */
    bool virtual_threads_seen;
    uint64_t allocated_bytes; /* by all the threads that it has measured */
};

/* Adds the new threads and sets `listed` on those alive. The caller vacates the others' slots. */
bool roster_list(struct roster *roster, JNIEnv *jni);
/* Updates CPU time, allocation and `moved`. */
void roster_measure(struct roster *roster, JNIEnv *jni);
/* The index of a thread, or `count` if it is not there. */
size_t roster_find(const struct thread *threads, size_t count, uint64_t id);
/* Thread.getId, or 0. */
uint64_t roster_id(JNIEnv *jni, jobject thread);

#endif

/*
 * Finds what parked virtual threads wait on. No event tells of that, so it looks through the JDK's
 * own lists of them, and groups them by the object. For the worker alone.
 */
#ifndef JVM_VIRTUAL_WAITS_H
#define JVM_VIRTUAL_WAITS_H

#include <jni.h>

#include "runtime/jvm/threads/thread.h"

enum { MAX_VIRTUAL_THREADS = 20000, MAX_VIRTUAL_WAITS = 16 };

struct virtual_waits {
    size_t thread_count; /* it stops at MAX_VIRTUAL_THREADS */
    size_t count;
    /* The objects with the most waiters. Each is described by one of them, picked at random. */
    struct virtual_wait {
        uint64_t waiters;
        struct thread member;
        jobject blocker; /* a local reference */
    } all[MAX_VIRTUAL_WAITS];
};

/* False if this JVM keeps no such lists. */
bool virtual_waits_read(struct virtual_waits *waits, JNIEnv *jni);

#endif

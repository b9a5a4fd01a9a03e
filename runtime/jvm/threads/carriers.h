/* The platform threads that run virtual ones, seen without JVMTI. For the worker alone. */
#ifndef JVM_CARRIERS_H
#define JVM_CARRIERS_H

#include <jni.h>

#include "runtime/jvm/threads/thread.h"

struct scheduler {
    uint64_t carrier_limit; /* how many virtual threads can run at once */
    uint64_t queued;        /* how many are ready to run, and have no carrier */
};

bool carriers_is_one(JNIEnv *jni, jobject thread);
/* The virtual thread that it runs: a local reference, or NULL. */
jobject carriers_mounted(JNIEnv *jni, jobject carrier);
/* RUNNING or PINNED; UNSEEN if it runs none. */
enum thread_state carriers_state(JNIEnv *jni, jobject carrier);
bool carriers_read_scheduler(JNIEnv *jni, jobject carrier, struct scheduler *scheduler);

#endif

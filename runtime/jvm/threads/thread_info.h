/* Reads java.lang.management.ThreadInfo: what a thread is doing, and where. For the worker alone.
 */
#ifndef JVM_THREAD_INFO_H
#define JVM_THREAD_INFO_H

#include <jni.h>

#include "runtime/jvm/agent/sample.h"

enum { THREAD_INFO_BATCH = 256 };

/* False if this Java runtime lacks the module java.management. */
bool thread_info_init(JNIEnv *jni);
/* Updates the name, state and lock of at most a batch of threads. It stops nothing. */
void thread_info_states(JNIEnv *jni, struct thread **threads, size_t count);
/* The same and their sites, for which the JVM stops the application once. */
void thread_info_sites(JNIEnv *jni, struct thread **threads, size_t count);
void thread_info_stack(JNIEnv *jni, struct thread *thread, struct stack *stack);

#endif

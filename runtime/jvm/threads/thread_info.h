/*
 * Reads what threads are doing from java.lang.management.ThreadInfo. It asks for no stacks, so
 * nothing is stopped. For the worker alone.
 */
#ifndef JVM_THREAD_INFO_H
#define JVM_THREAD_INFO_H

#include "runtime/jvm/threads/thread_list.h"

/* False if this Java runtime lacks the module java.management. */
bool thread_info_init(JNIEnv *jni);
/* Updates the name, state and lock of the listed threads that `chosen` passes. */
void thread_info_update(struct thread_list *list, JNIEnv *jni,
                        bool (*chosen)(const struct thread *thread));
/* Names and states alone, through JVMTI. It needs no thread_info_init, and runs no Java code. */
void thread_info_update_without_locks(struct thread_list *list, JNIEnv *jni);
/* The id of the thread whose lock, of this hash, a thread waits for at this moment; or 0. */
uint64_t thread_info_holder(JNIEnv *jni, uint64_t waiter_id, uint32_t lock_hash);

#endif

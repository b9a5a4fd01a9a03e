/*
 * Finds cycles of threads that wait for each other's locks, of any length. The JVM's own search is
 * not used, as it stops the application.
 */
#ifndef JVM_DEADLOCKS_H
#define JVM_DEADLOCKS_H

#include "runtime/jvm/threads/thread_list.h"

/* For the worker: sets `holder_slot`, `deadlocked` and `leads_deadlock`. */
void deadlocks_find(struct thread_list *list, JNIEnv *jni);
/* For the server. */
void deadlocks_write(const struct thread_sample *sample, struct json_writer *out);

#endif

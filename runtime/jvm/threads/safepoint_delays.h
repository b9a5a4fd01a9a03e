/*
 * Finds the thread that holds up safepoints. While they are slow, it asks the busiest threads for
 * their stacks, and measures how much CPU time each uses before it can stop to answer. For the
 * worker alone.
 */
#ifndef JVM_SAFEPOINT_DELAYS_H
#define JVM_SAFEPOINT_DELAYS_H

#include "runtime/jvm/counters/gc_totals.h"
#include "runtime/jvm/threads/thread_list.h"

void safepoint_delays_measure(struct thread_list *list, JNIEnv *jni,
                              const struct gc_totals *totals);

#endif

/* The table `allocations`, and the deep probes that fill it and the table of classes. */
#ifndef JVM_ALLOCATIONS_H
#define JVM_ALLOCATIONS_H

#include <jni.h>

#include "runtime/jvm/counters/gc_totals.h"

/* Adds the tables to the agent. */
void allocations_init(const struct gc_totals *totals);
/* For the worker, about twice a second. */
void allocations_switch(JNIEnv *jni, bool on);
/* For the server. */
void allocations_describe(struct about *about);

#endif

/*
 * Samples allocations in the Java heap, through JVMTI's SampledObjectAlloc. For the worker alone.
 */
#ifndef JVM_HEAP_SAMPLES_H
#define JVM_HEAP_SAMPLES_H

#include <jni.h>

#include "runtime/jvm/counters/gc_totals.h"
#include "runtime/probe/profiles/allocation_table.h"

void heap_samples_init(struct allocation_table *table, const struct gc_totals *totals);
/* Called about twice a second. Returns NULL, or why it cannot sample although it is wanted. */
const char *heap_samples_switch(JNIEnv *jni, bool on);
/* When the latest marking ended whose result the live bytes show, or 0. Any thread. */
uint64_t heap_samples_marked_ns(void);

#endif

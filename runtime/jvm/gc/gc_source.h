/*
 * Keeps the totals from the best source there is: the log or JVMTI's events while the JVM is
 * watched, and its counters otherwise. No lock here is ever held across a call into the JVM.
 */
#ifndef JVM_GC_SOURCE_H
#define JVM_GC_SOURCE_H

#include <jni.h>

#include "runtime/jvm/counters/gc_totals.h"

void gc_source_init(struct gc_totals *totals);
/* For the worker, often. Returns false if it has to try again. */
bool gc_source_watch(JNIEnv *jni, bool watched, bool may_use_jvmti);
/* Brings the totals up to date, and returns whether a pause is under way. Any thread. */
bool gc_source_refresh(void);
/* Around a stop of the application that gctop causes, which is then counted apart. The second
 * returns its length. */
void gc_source_begin_own_stop(void);
uint64_t gc_source_end_own_stop(void);
/* As the JVM exits, after the last refresh. */
void gc_source_finish(void);
/* For the server: fills in `about` for gc, reasons and phases. */
void gc_source_describe(bool watched, uint64_t allocation_counted_ns);

#endif

/*
 * Takes the samples. A thread whose CPU clock has stood still is where it was, so the idle cost
 * next to nothing.
 * For the worker alone.
 */
#ifndef JVM_SAMPLER_H
#define JVM_SAMPLER_H

#include <jni.h>

#include "runtime/jvm/agent/sample.h"

/* The caller frees it. NULL if there is no memory. */
struct sample *sampler_take(JNIEnv *jni, struct gc_totals *totals, struct sample_request wanted);
/* Between samples, many times a second. */
void sampler_look_at_holders(JNIEnv *jni);
/* Whether virtual threads have been seen to run. Looks again if `look` is set. */
bool sampler_saw_virtual_threads(JNIEnv *jni, bool look);
/* When watching ends: what happens to the threads from now on is unknown. */
void sampler_rest(JNIEnv *jni);

#endif

/*
 * Samples what Java code takes from malloc through Unsafe: direct buffers, Netty's pools and
 * foreign memory. It follows the bytes themselves, as a large buffer is a tiny object that sampling
 * the heap would seldom pick. For the worker alone.
 */
#ifndef JVM_DIRECT_SAMPLES_H
#define JVM_DIRECT_SAMPLES_H

#include <jni.h>

#include "runtime/probe/profiles/allocation_table.h"

void direct_samples_init(struct allocation_table *table);
/* Called about twice a second. Returns whether it is sampling. */
bool direct_samples_switch(JNIEnv *jni, bool on);

#endif

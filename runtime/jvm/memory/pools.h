/* The JVM's memory pools, which are fresher than its counters and know what survived. */
#ifndef JVM_POOLS_H
#define JVM_POOLS_H

#include <jni.h>

#include "runtime/jvm/counters/spaces.h"

/* For the worker alone. False if they cannot be read. */
bool pools_read(JNIEnv *jni, struct space spaces[SPACE_COUNT]);

#endif

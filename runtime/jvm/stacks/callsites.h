/* Where a thread waits: the innermost frame that is the application's own. */
#ifndef JVM_CALLSITES_H
#define JVM_CALLSITES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * A number for sites_name, or 0. With only the JDK's frames, the first beyond the lock's code.
 * `thread` is NULL for the current one.
 */
uint64_t callsites_find(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, bool entering_monitor);

#endif

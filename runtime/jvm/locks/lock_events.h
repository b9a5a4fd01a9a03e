/* Times the waits for `synchronized` and for the locks of java.util.concurrent, as they happen. */
#ifndef JVM_LOCK_EVENTS_H
#define JVM_LOCK_EVENTS_H

#include <jni.h>
#include <stdbool.h>

#include "runtime/jvm/vm/unsafe_hooks.h"

/* For the worker, often. Takes the JVMTI environment. Returns false if it has to try again. */
bool lock_events_watch(JNIEnv *jni, bool watched);
bool lock_events_are_on(void);
/* Whether the locks of java.util.concurrent are among those watched. */
enum hook_state lock_events_parking(void);

#endif

/* Times the waits for `synchronized` and for the locks of java.util.concurrent, as they happen. */
#ifndef JVM_CONTENTION_H
#define JVM_CONTENTION_H

#include <jni.h>
#include <stdbool.h>

/* For the worker, often. Takes the JVMTI environment. Returns false if it has to try again. */
bool contention_watch(JNIEnv *jni, bool watched);
bool contention_is_watched(void);
/* Whether the locks of java.util.concurrent are among those watched. */
bool contention_sees_parking(void);

#endif

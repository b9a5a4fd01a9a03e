/* Names the frames that JVMTI gives. Any Java thread may call these, also from an event. */
#ifndef JVM_JVMTI_STACK_H
#define JVM_JVMTI_STACK_H

#include <jvmti.h>

#include "runtime/jvm/stacks/frames.h"

/* Where the current thread waits: a number for sites_name, or 0. */
uint64_t jvmti_stack_site(JNIEnv *jni, bool entering_monitor);
/* The current thread's stack, as far as a few callers of its site. */
uint32_t jvmti_stack_to_site(JNIEnv *jni);
/* Call it at once: a method's id is of no use after its class has been unloaded. */
uint32_t jvmti_stack_intern(JNIEnv *jni, jvmtiFrameInfo *infos, size_t depth,
                            bool entering_monitor);
/* With dots, as in source code; "(unknown)" if JVMTI cannot tell. */
void jvmti_stack_class_name(jclass type, char *name, size_t size);

#endif

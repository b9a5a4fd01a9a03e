/*
 * Puts a function in the place of Unsafe.park, where every wait in java.util.concurrent ends up.
 * JVMTI has no event for it.
 */
#ifndef JVM_UNSAFE_HOOKS_H
#define JVM_UNSAFE_HOOKS_H

#include <jni.h>
#include <stdbool.h>

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time);

/* For the worker alone. NULL puts the JVM's own function back. */
bool park_replace(JNIEnv *jni, park_function *function);
/* To be called now and then while it is replaced. */
void park_confirm(JNIEnv *jni);
/* The JVM's own, for the replacement to call. */
void park_as_usual(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time);

#endif

/* JNI made total: these accept NULL, return NULL on failure and leave no exception pending. */
#ifndef JVM_JAVA_H
#define JVM_JAVA_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The order of Thread.State. */
enum java_state { JAVA_NEW, JAVA_RUNNABLE, JAVA_BLOCKED, JAVA_WAITING, JAVA_TIMED_WAITING };

/* Whether an exception was pending. */
bool java_failed(JNIEnv *jni);
/*
 * Whether one of those was an OutOfMemoryError, in the last half minute. Each allocation that fails
 * costs the JVM a full collection or two, so the agent makes none meanwhile.
 */
bool java_heap_is_full(void);
/* Opens and closes a scope with room for so many local references. */
bool java_enter(JNIEnv *jni, int references);
void java_leave(JNIEnv *jni);
/* A global reference to one of the JDK's classes. Unlike FindClass, it runs no initializer. */
jclass java_class(JNIEnv *jni, const char *name);
jfieldID java_field(JNIEnv *jni, jclass type, const char *name, const char *signature);
jfieldID java_static_field(JNIEnv *jni, jclass type, const char *name, const char *signature);
jmethodID java_method(JNIEnv *jni, jclass type, const char *name, const char *signature);
jmethodID java_static_method(JNIEnv *jni, jclass type, const char *name, const char *signature);
/* NULL if the object or the field is. */
jobject java_object_field(JNIEnv *jni, jobject object, jfieldID field);
jobject java_static_object(JNIEnv *jni, jclass type, const char *name, const char *signature);
/* Calls a method that takes nothing and returns an object. */
jobject java_call(JNIEnv *jni, jobject object, jmethodID method);

jclass java_thread_class(JNIEnv *jni);
/* Thread.getId, or 0. */
uint64_t java_thread_id(JNIEnv *jni, jobject thread);
void java_thread_name(JNIEnv *jni, jobject thread, char *name, size_t size);
/* What it is parked on, or NULL. */
jobject java_thread_blocker(JNIEnv *jni, jobject thread);
/* Of a Thread.State; JAVA_NEW for NULL. */
enum java_state java_state_of(JNIEnv *jni, jobject state);
/* System.identityHashCode, or 0 for NULL. */
uint32_t java_identity(JNIEnv *jni, jobject object);

/* Copies as much of a string as fits, as UTF-8, or "". Deletes the reference. */
void java_text(JNIEnv *jni, jstring string, char *text, size_t size);
void java_text_field(JNIEnv *jni, jobject object, jfieldID field, char *text, size_t size);
/* As Class.getName gives it. */
void java_class_name(JNIEnv *jni, jclass type, char *name, size_t size);

#endif

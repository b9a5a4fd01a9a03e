/* JNI made total: these accept NULL, return NULL on failure and leave no exception pending. */
#ifndef JVM_JAVA_H
#define JVM_JAVA_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether an exception was pending. */
bool java_failed(JNIEnv *jni);
/* A global reference. */
jclass java_class(JNIEnv *jni, const char *name);
jfieldID java_field(JNIEnv *jni, jclass type, const char *name, const char *signature);
/* Copies as much of a string as fits, as UTF-8, or "". Deletes the reference. */
void java_text(JNIEnv *jni, jstring string, char *text, size_t size);
void java_text_field(JNIEnv *jni, jobject object, jfieldID field, char *text, size_t size);
/* As Class.getName gives it. */
void java_class_name(JNIEnv *jni, jclass type, char *name, size_t size);

#endif

/*
 * Reads a stack through Thread.getStackTrace, which needs no JVMTI and knows virtual threads. From
 * JDK 21 on it stops only that thread. For the worker alone.
 */
#ifndef JVM_STACK_TRACE_H
#define JVM_STACK_TRACE_H

#include <jni.h>
#include <stdint.h>

uint32_t stack_trace_read(JNIEnv *jni, jobject thread);

#endif

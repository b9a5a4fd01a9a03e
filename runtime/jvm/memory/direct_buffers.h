/*
 * What the JDK has reserved for direct byte buffers, from its own account of them. For the worker
 * alone.
 */
#ifndef JVM_DIRECT_BUFFERS_H
#define JVM_DIRECT_BUFFERS_H

#include <gctop.h>
#include <jni.h>

/* Sets the gauge and its limit, unless this JDK keeps that account in some other way. */
void direct_buffers_read(JNIEnv *jni, gctop_gauge *gauge);

#endif

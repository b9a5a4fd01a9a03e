/*
 * The JVM around us, seen without JNI: its library, and the statics that it describes to debuggers
 * in gHotSpotVMStructs. Safe on any thread, and during a pause.
 */
#ifndef JVM_HOTSPOT_H
#define JVM_HOTSPOT_H

#include <jni.h>

#include "runtime/jvm/counters/perf_counters.h"

/* False if this JVM is not HotSpot. */
bool hotspot_open(JavaVM *vm);
JavaVM *hotspot_vm(void);
/* 8, 17 and so on. */
int hotspot_release(void);
const char *hotspot_version(void);
/* Whether it has virtual threads, which a JVMTI environment slows down for good. */
bool hotspot_has_virtual_threads(void);
void *hotspot_symbol(const char *name);
/* Where a field of one of its C++ classes lies, or NULL. */
const void *hotspot_static(const char *type, const char *field);
const void *hotspot_member(const void *object, const char *type, const char *field);
/* The pointer that lies at such a place, which may be NULL. */
const char *hotspot_pointer(const void *place);
/* 0 if the JVM does not describe the type. */
size_t hotspot_type_size(const char *type);
/* Opens one of the JDK's own libraries, such as "libmanagement.so". */
void *hotspot_library(const char *name);
/* Finds them under -XX:+PerfDisableSharedMem too. With -XX:-UsePerfData there are none. */
void hotspot_counters(struct counters *counters);
/* Where the value of an -XX flag lies, or NULL. */
const void *hotspot_flag(const char *name);

#endif

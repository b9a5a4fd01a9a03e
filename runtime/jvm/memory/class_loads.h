/*
 * The table `jvm_classes`: classes that are defined again and again, by name and loader, with the
 * code that defines them and how many are still loaded. For the worker alone.
 */
#ifndef JVM_CLASS_LOADS_H
#define JVM_CLASS_LOADS_H

#include <jni.h>

#include "runtime/jvm/counters/gc_totals.h"

const struct table *class_loads_init(const struct gc_totals *totals);
/* Called about twice a second. */
void class_loads_switch(JNIEnv *jni, bool on);

#endif

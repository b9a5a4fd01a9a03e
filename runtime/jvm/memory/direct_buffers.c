#include "runtime/jvm/memory/direct_buffers.h"

#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"

static jclass bits_class;
static jobject capacity;
static jfieldID value_field, limit_field;

static void find_members(JNIEnv *jni)
{
    bool old = hotspot_release() == 8;
    bits_class = java_class(jni, "java/nio/Bits");
    value_field =
        java_field(jni, java_class(jni, "java/util/concurrent/atomic/AtomicLong"), "value", "J");
    limit_field = java_static_field(jni, bits_class, old ? "maxMemory" : "MAX_MEMORY", "J");
    capacity = (*jni)->NewGlobalRef(
        jni, java_static_object(jni, bits_class, old ? "totalCapacity" : "TOTAL_CAPACITY",
                                "Ljava/util/concurrent/atomic/AtomicLong;"));
}

void direct_buffers_read(JNIEnv *jni, gctop_gauge *gauge)
{
    if (!bits_class)
        find_members(jni);
    if (!capacity || !value_field || !limit_field)
        return;
    jlong bytes = (*jni)->GetLongField(jni, capacity, value_field);
    gctop_gauge_set(gauge, bytes);
    /* The JDK looks up the real limit when it first reserves something. */
    if (bytes)
        gctop_gauge_limit(gauge, (*jni)->GetStaticLongField(jni, bits_class, limit_field));
}

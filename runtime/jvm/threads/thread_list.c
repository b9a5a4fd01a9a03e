#include "runtime/jvm/threads/thread_list.h"

#include <string.h>

#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"

enum { BATCH = 256 };

uint64_t thread_list_id(JNIEnv *jni, jobject thread)
{
    static jfieldID id_field;
    if (!id_field)
        id_field = java_field(jni, java_class(jni, "java/lang/Thread"), "tid", "J");
    return id_field && thread ? (uint64_t)(*jni)->GetLongField(jni, thread, id_field) : 0;
}

size_t thread_list_find(const struct thread *threads, size_t count, uint64_t id)
{
    size_t at = id ? 0 : count;
    while (at < count && threads[at].id != id)
        at++;
    return at;
}

static bool is_carrier(JNIEnv *jni, jobject thread)
{
    char name[NAME_BYTES];
    jclass type = (*jni)->GetObjectClass(jni, thread);
    java_class_name(jni, type, name, sizeof name);
    (*jni)->DeleteLocalRef(jni, type);
    return strcmp(name, "jdk.internal.misc.CarrierThread") == 0;
}

bool thread_list_update(struct thread_list *list, JNIEnv *jni)
{
    jobjectArray all = management()->all_threads(jni, NULL);
    if (java_failed(jni) || !all)
        return false;
    for (size_t i = 0; i < list->count; i++)
        list->threads[i].listed = false;
    list->unlisted_count = 0;
    for (jsize i = 0, count = (*jni)->GetArrayLength(jni, all); i < count; i++) {
        jobject object = (*jni)->GetObjectArrayElement(jni, all, i);
        uint64_t id = thread_list_id(jni, object);
        struct thread *thread = id ? slots_find(&list->slots, sizeof *thread, id) : NULL;
        if (thread && thread->id != id) {
            *thread =
                (struct thread){id, .cpu_ns = GCTOP_UNKNOWN, .allocated_bytes = GCTOP_UNKNOWN};
            if (hotspot_has_virtual_threads() && !list->virtual_threads_seen)
                list->virtual_threads_seen = is_carrier(jni, object);
        }
        if (thread) {
            thread->listed = true;
            thread->list_index = i;
        }
        list->unlisted_count += id && !thread;
        (*jni)->DeleteLocalRef(jni, object);
    }
    list->threads = list->slots.items;
    list->count = list->slots.count;
    list->list = all;
    return true;
}

typedef void measure_function(JNIEnv *jni, jclass type, jlongArray ids, jlongArray values);

/* The JVM leaves the value of a thread that has ended as it finds it. */
static void measure(JNIEnv *jni, measure_function *function, const jlong *ids, jlong *values,
                    jsize count)
{
    memset(values, -1, count * sizeof *values);
    if (!function || (*jni)->PushLocalFrame(jni, 4)) {
        java_failed(jni);
        return;
    }
    jlongArray in = (*jni)->NewLongArray(jni, count);
    jlongArray out = java_failed(jni) ? NULL : (*jni)->NewLongArray(jni, count);
    if (!java_failed(jni) && out) {
        (*jni)->SetLongArrayRegion(jni, in, 0, count, ids);
        java_failed(jni);
        (*jni)->SetLongArrayRegion(jni, out, 0, count, values);
        java_failed(jni);
        function(jni, NULL, in, out);
        if (!java_failed(jni))
            (*jni)->GetLongArrayRegion(jni, out, 0, count, values);
        java_failed(jni);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

/* A thread's allocation is read while it runs, and can seem to dip. Returns the gain. */
static uint64_t raise_to(uint64_t *counter, jlong value)
{
    uint64_t before = *counter == GCTOP_UNKNOWN ? 0 : *counter;
    if (value < 0 || (uint64_t)value < before)
        return 0;
    *counter = (uint64_t)value;
    return *counter - before;
}

void thread_list_measure(struct thread_list *list, JNIEnv *jni)
{
    for (size_t next = 0; next < list->count;) {
        struct thread *batch[BATCH];
        jlong ids[BATCH], cpu_ns[BATCH], allocated_bytes[BATCH];
        jsize count = 0;
        for (; next < list->count && count < BATCH; next++) {
            if (list->threads[next].id) {
                batch[count] = &list->threads[next];
                ids[count++] = (jlong)list->threads[next].id;
            }
        }
        measure(jni, management()->thread_cpu, ids, cpu_ns, count);
        measure(jni, management()->thread_allocated, ids, allocated_bytes, count);
        for (jsize i = 0; i < count; i++) {
            batch[i]->moved = cpu_ns[i] < 0 || (uint64_t)cpu_ns[i] != batch[i]->cpu_ns;
            raise_to(&batch[i]->cpu_ns, cpu_ns[i]);
            list->allocated_bytes += raise_to(&batch[i]->allocated_bytes, allocated_bytes[i]);
        }
    }
}

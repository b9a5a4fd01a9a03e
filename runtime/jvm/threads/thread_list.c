#include "runtime/jvm/threads/thread_list.h"

#include <gctop.h>
#include <string.h>

#include "runtime/jvm/threads/carriers.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/management.h"

enum { BATCH = 256 };

struct thread *thread_list_at(struct thread_list *list, size_t slot)
{
    return slot < list->slots.count ? (struct thread *)list->slots.items + slot : NULL;
}

struct thread *thread_list_find(struct thread_list *list, uint64_t id)
{
    uint16_t *hint = &list->slot_hints[id % MAX_SLOTS];
    struct thread *hinted = thread_list_at(list, *hint);
    if (!id || (hinted && hinted->id == id))
        return id ? hinted : NULL;
    EACH_THREAD(list, thread)
    {
        if (thread->id == id) {
            *hint = thread - thread_list_at(list, 0);
            return thread;
        }
    }
    return NULL;
}

jobject thread_list_object(const struct thread_list *list, JNIEnv *jni, const struct thread *thread)
{
    return thread && thread->listed && list->objects
               ? (*jni)->GetObjectArrayElement(jni, list->objects, thread->list_index)
               : NULL;
}

void thread_list_release(struct thread_list *list, JNIEnv *jni)
{
    if (list->objects)
        (*jni)->DeleteGlobalRef(jni, list->objects);
    list->objects = NULL;
}

static void add(struct thread_list *list, JNIEnv *jni, jobject object, jsize index)
{
    uint64_t id = java_thread_id(jni, object);
    struct thread *thread = id ? slots_find(&list->slots, sizeof *thread, id) : NULL;
    list->unlisted_count += id && !thread;
    if (!thread)
        return;
    if (thread->id != id)
        *thread = (struct thread){.id = id,
                                  .cpu_ns = GCTOP_UNKNOWN,
                                  .allocated_bytes = GCTOP_UNKNOWN,
                                  .holder_slot = -1,
                                  .is_carrier = carriers_is_one(jni, object)};
    list->virtual_threads_seen |= thread->is_carrier;
    thread->listed = true;
    thread->list_index = index;
}

bool thread_list_update(struct thread_list *list, JNIEnv *jni)
{
    jobjectArray all = management()->all_threads(jni, NULL);
    if (java_failed(jni) || !all)
        return false;
    EACH_THREAD(list, thread)
    thread->listed = false;
    list->unlisted_count = 0;
    for (jsize i = 0, count = (*jni)->GetArrayLength(jni, all); i < count; i++) {
        jobject object = (*jni)->GetObjectArrayElement(jni, all, i);
        add(list, jni, object, i);
        (*jni)->DeleteLocalRef(jni, object);
    }
    thread_list_release(list, jni);
    list->objects = (*jni)->NewGlobalRef(jni, all);
    (*jni)->DeleteLocalRef(jni, all);
    return true;
}

typedef void measure_function(JNIEnv *jni, jclass type, jlongArray ids, jlongArray values);

/* The JVM leaves the value of a thread that has ended as it finds it. */
static void measure(JNIEnv *jni, measure_function *function, const jlong *ids, jlong *values,
                    jsize count)
{
    memset(values, -1, count * sizeof *values);
    if (!function || !java_enter(jni, 4))
        return;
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
    java_leave(jni);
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

uint64_t thread_list_cpu_ns(JNIEnv *jni, const struct thread *thread)
{
    jlong id = (jlong)thread->id, cpu_ns;
    measure(jni, management()->thread_cpu, &id, &cpu_ns, 1);
    return cpu_ns > 0 ? cpu_ns : 0;
}

void thread_list_measure(struct thread_list *list, JNIEnv *jni)
{
    for (size_t next = 0; next < list->slots.count;) {
        struct thread *batch[BATCH];
        jlong ids[BATCH], cpu_ns[BATCH], allocated_bytes[BATCH];
        jsize count = 0;
        for (; next < list->slots.count && count < BATCH; next++) {
            batch[count] = thread_list_at(list, next);
            ids[count] = (jlong)batch[count]->id;
            count += ids[count] != 0;
        }
        measure(jni, management()->thread_cpu, ids, cpu_ns, count);
        measure(jni, management()->thread_allocated, ids, allocated_bytes, count);
        for (jsize i = 0; i < count; i++) {
            batch[i]->moved = cpu_ns[i] < 0 || (uint64_t)cpu_ns[i] != batch[i]->cpu_ns;
            batch[i]->cpu_gain_ns = raise_to(&batch[i]->cpu_ns, cpu_ns[i]);
            list->allocated_bytes += raise_to(&batch[i]->allocated_bytes, allocated_bytes[i]);
        }
    }
}

#include "runtime/jvm/threads/thread_info.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/stacks/frames.h"
#include "runtime/jvm/threads/carriers.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/management.h"

#define STRING "Ljava/lang/String;"

enum { BATCH = 256 };
enum { STATE, NATIVE, LOCK, HOLDER_ID, BLOCKS, WAITS, NAME, FIELD_COUNT };

static jclass info_class;
static jfieldID fields[FIELD_COUNT];

bool thread_info_init(JNIEnv *jni)
{
    static const char *const wanted[FIELD_COUNT][2] = {
        [STATE] = {"threadState", "Ljava/lang/Thread$State;"},
        [NATIVE] = {"inNative", "Z"},
        [LOCK] = {"lockName", STRING},
        [HOLDER_ID] = {"lockOwnerId", "J"},
        [BLOCKS] = {"blockedCount", "J"},
        [WAITS] = {"waitedCount", "J"},
        [NAME] = {"threadName", STRING},
    };
    if (!management()->thread_info ||
        (!info_class && !(info_class = java_class(jni, "java/lang/management/ThreadInfo"))))
        return false;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!fields[i] && !(fields[i] = java_field(jni, info_class, wanted[i][0], wanted[i][1])))
            return false;
    return true;
}

static void read_state(JNIEnv *jni, jobject info, struct thread *thread)
{
    char lock[MAX_TEXT_BYTES];
    java_text_field(jni, info, fields[NAME], thread->name, sizeof thread->name);
    java_text_field(jni, info, fields[LOCK], lock, sizeof lock);
    char *at = strrchr(lock, '@');
    thread->lock_hash = at ? (uint32_t)strtoul(at + 1, NULL, 16) : 0;
    if (at)
        *at = '\0';
    jlong holder_id = (*jni)->GetLongField(jni, info, fields[HOLDER_ID]);
    thread->holder_id = holder_id > 0 ? holder_id : 0;
    thread->wait_number = 1 + (*jni)->GetLongField(jni, info, fields[BLOCKS]) +
                          (*jni)->GetLongField(jni, info, fields[WAITS]);
    enum java_state state = java_state_of(jni, java_object_field(jni, info, fields[STATE]));
    thread->on_monitor = state == JAVA_BLOCKED;
    thread->timed = state == JAVA_TIMED_WAITING;
    /* Object.wait also names an owner, so only a synchronizer's says that it is a lock. */
    if (state == JAVA_WAITING || thread->timed)
        thread->state = names_is_lock(lock)       ? BLOCKED
                        : *lock || !thread->timed ? WAITING
                                                  : SLEEPING;
    else if (state == JAVA_BLOCKED)
        thread->state = BLOCKED;
    else
        thread->state = (*jni)->GetBooleanField(jni, info, fields[NATIVE]) ? IN_NATIVE : RUNNING;
    names_shorten(lock);
    thread->lock_class = *lock && thread->state > IN_NATIVE ? frames_keep_name(lock) : NULL;
}

/* To ThreadInfo, a carrier always waits for its virtual thread. */
static void read_carrier(JNIEnv *jni, jobject carrier, struct thread *thread)
{
    enum thread_state state = carriers_state(jni, carrier);
    if (state == UNSEEN && thread->lock_class &&
        strcmp(thread->lock_class, "java.lang.VirtualThread") == 0)
        state = RUNNING;
    if (state == UNSEEN)
        return;
    thread->state = state;
    thread->lock_class = NULL;
    thread->lock_hash = thread->holder_id = 0;
}

/* Forgets what was learned of a wait that has ended. */
static void compare(const struct thread *before, struct thread *thread)
{
    bool counts_waits = thread->state > IN_NATIVE && thread->state != PINNED;
    bool same = thread->state == before->state && thread->wait_number == before->wait_number &&
                (counts_waits || !thread->moved);
    thread->same_wait &= same;
    thread->stack_read &= same;
    thread->deadlocked &= same && thread->holder_id == before->holder_id;
    if (!same && (!thread->lock_hash || thread->lock_hash != before->lock_hash ||
                  thread->state != before->state)) {
        thread->stack = NO_STACK;
        thread->site = thread->waits_for = NULL;
        thread->wait_kind = WAIT_OTHER;
    }
}

/* A local reference to an array, with null for the threads that have ended; or NULL. */
static jobjectArray ask(JNIEnv *jni, const jlong *ids, jsize count)
{
    jlongArray id_array = (*jni)->NewLongArray(jni, count);
    jobjectArray infos =
        java_failed(jni) ? NULL : (*jni)->NewObjectArray(jni, count, info_class, NULL);
    if (java_failed(jni) || !infos)
        return NULL;
    (*jni)->SetLongArrayRegion(jni, id_array, 0, count, ids);
    if (!java_failed(jni))
        management()->thread_info(jni, NULL, id_array, 0, infos);
    return java_failed(jni) ? NULL : infos;
}

static void update_batch(struct thread_list *list, JNIEnv *jni, struct thread **threads,
                         jsize count)
{
    jlong ids[BATCH] = {0};
    if (!count || java_heap_is_full() || !java_enter(jni, 8))
        return;
    for (jsize i = 0; i < count; i++)
        ids[i] = (jlong)threads[i]->id;
    jobjectArray infos = ask(jni, ids, count);
    for (jsize i = 0; infos && i < count && java_enter(jni, 16); i++) {
        struct thread before = *threads[i];
        jobject info = (*jni)->GetObjectArrayElement(jni, infos, i);
        threads[i]->state = UNSEEN;
        if (info)
            read_state(jni, info, threads[i]);
        if (info && before.is_carrier)
            read_carrier(jni, thread_list_object(list, jni, threads[i]), threads[i]);
        compare(&before, threads[i]);
        java_leave(jni);
    }
    java_leave(jni);
}

void thread_info_update(struct thread_list *list, JNIEnv *jni,
                        bool (*chosen)(const struct thread *thread))
{
    struct thread *batch[BATCH];
    jsize count = 0;
    EACH_THREAD(list, thread)
    {
        if (thread->listed && chosen(thread))
            batch[count++] = thread;
        if (count == BATCH) {
            update_batch(list, jni, batch, count);
            count = 0;
        }
    }
    update_batch(list, jni, batch, count);
}

static enum thread_state state_of(jint bits)
{
    if (bits & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return BLOCKED;
    if (bits & JVMTI_THREAD_STATE_WAITING)
        return bits & JVMTI_THREAD_STATE_SLEEPING ? SLEEPING : WAITING;
    return bits & JVMTI_THREAD_STATE_IN_NATIVE ? IN_NATIVE : RUNNING;
}

void thread_info_update_without_locks(struct thread_list *list, JNIEnv *jni)
{
    jvmtiEnv *jvmti = jvmti_env();
    EACH_THREAD(list, thread)
    {
        struct thread before = *thread;
        jobject object = thread_list_object(list, jni, thread);
        jint bits;
        if (object && jvmti && !(*jvmti)->GetThreadState(jvmti, object, &bits)) {
            java_thread_name(jni, object, thread->name, sizeof thread->name);
            thread->state = state_of(bits);
            thread->on_monitor = thread->state == BLOCKED;
            thread->wait_number += thread->moved;
            compare(&before, thread);
        }
        (*jni)->DeleteLocalRef(jni, object);
    }
}

uint64_t thread_info_holder(JNIEnv *jni, uint64_t waiter_id, uint32_t lock_hash)
{
    struct thread waiter = {0};
    if (!fields[FIELD_COUNT - 1] || !java_enter(jni, 16))
        return 0;
    jobjectArray infos = ask(jni, &(jlong){(jlong)waiter_id}, 1);
    jobject info = infos ? (*jni)->GetObjectArrayElement(jni, infos, 0) : NULL;
    if (info)
        read_state(jni, info, &waiter);
    java_leave(jni);
    /* One that has just got the monitor is still called blocked. */
    return waiter.state == BLOCKED && waiter.lock_hash == lock_hash && waiter.holder_id != waiter_id
               ? waiter.holder_id
               : 0;
}

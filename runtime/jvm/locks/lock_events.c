#include "runtime/jvm/locks/lock_events.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/stacks/callsites.h"
#include "runtime/jvm/stacks/names.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/unsafe_hooks.h"

#define LOCKS "java/util/concurrent/locks/"

static atomic_bool counting, parking_seen;
static jclass class_class, virtual_class, ownable_class, stamped_class, reentrant_class,
    shared_class;
static jfieldID id_field, blocker_field, owner_field;

/* Through JVMTI, as no Java code may run in a thread that is half-way into a lock. */
static void name_class(jvmtiEnv *jvmti, JNIEnv *jni, jobject lock, char name[static NAME_BYTES])
{
    bool is_class = (*jni)->IsInstanceOf(jni, lock, class_class);
    char *signature;
    snprintf(name, NAME_BYTES, "(unknown)");
    if ((*jvmti)->GetClassSignature(jvmti, is_class ? lock : (*jni)->GetObjectClass(jni, lock),
                                    &signature, NULL))
        return;
    bool plain = *signature == 'L';
    snprintf(name, NAME_BYTES, "%.*s%s", (int)strlen(signature) - 2 * plain, signature + plain,
             is_class ? ".class" : "");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    names_shorten(name);
}

static uint64_t begin_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject lock, bool monitor)
{
    jint hash;
    if ((*jvmti)->GetObjectHashCode(jvmti, lock, &hash))
        return 0;
    uint64_t site = callsites_find(jvmti, jni, NULL, monitor);
    struct instance *instance = instances_hold(hash, NULL);
    if (!instance) {
        char name[NAME_BYTES];
        name_class(jvmti, jni, lock, name);
        if (!(instance = instances_hold(hash, name)))
            return 0;
    }
    uint64_t id = (*jni)->GetLongField(jni, thread, id_field);
    lock_waits_begin(id, virtual_class && (*jni)->IsInstanceOf(jni, thread, virtual_class),
                     instance, site);
    /* Watching may have stopped meanwhile, and then no event would end this wait. */
    if (!counting)
        lock_waits_end(id);
    return id;
}

/* A thread that is still attaching has no Thread object. */
static void JNICALL on_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject lock)
{
    if (counting && thread && (*jni)->GetLongField(jni, thread, id_field))
        begin_wait(jvmti, jni, thread, lock, true);
}

/* This runs with the lock held, so it does the least that it can. */
static void JNICALL on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject lock)
{
    (void)jvmti, (void)lock;
    if (thread)
        lock_waits_end((*jni)->GetLongField(jni, thread, id_field));
}

/* Conditions, queues, latches and futures are where idle threads park. They have no owner. */
static bool is_lock(JNIEnv *jni, jobject blocker)
{
    if (!(*jni)->IsInstanceOf(jni, blocker, ownable_class))
        return (*jni)->IsInstanceOf(jni, blocker, stamped_class);
    return (*jni)->IsInstanceOf(jni, blocker, reentrant_class) ||
           (*jni)->IsInstanceOf(jni, blocker, shared_class) ||
           (*jni)->GetObjectField(jni, blocker, owner_field);
}

static void JNICALL on_park(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time)
{
    jvmtiEnv *jvmti = jvmti_env();
    jthread thread = NULL;
    jobject blocker = counting && !(*jvmti)->GetCurrentThread(jvmti, &thread) && thread
                          ? (*jni)->GetObjectField(jni, thread, blocker_field)
                          : NULL;
    uint64_t id =
        blocker && is_lock(jni, blocker) ? begin_wait(jvmti, jni, thread, blocker, false) : 0;
    park_as_usual(jni, unsafe, absolute, time);
    if (id)
        lock_waits_end(id);
}

static bool find_classes(JNIEnv *jni)
{
    static bool tried;
    if (!tried) {
        jclass thread_class = java_class(jni, "java/lang/Thread");
        class_class = java_class(jni, "java/lang/Class");
        ownable_class = java_class(jni, LOCKS "AbstractOwnableSynchronizer");
        stamped_class = java_class(jni, LOCKS "StampedLock");
        reentrant_class = java_class(jni, LOCKS "ReentrantLock$Sync");
        shared_class = java_class(jni, LOCKS "ReentrantReadWriteLock$Sync");
        if (hotspot_has_virtual_threads())
            virtual_class = java_class(jni, "java/lang/BaseVirtualThread");
        id_field = java_field(jni, thread_class, "tid", "J");
        blocker_field = java_field(jni, thread_class, "parkBlocker", "Ljava/lang/Object;");
        owner_field = java_field(jni, ownable_class, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    }
    tried = true;
    return class_class && id_field;
}

bool lock_events_watch(JNIEnv *jni, bool watched)
{
    if (watched == counting) {
        park_confirm(jni);
        return true;
    }
    if (!find_classes(jni))
        return true;
    jvmti_env_callbacks()->MonitorContendedEnter = on_enter;
    jvmti_env_callbacks()->MonitorContendedEntered = on_entered;
    counting = false;
    if (!jvmti_env_enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, watched) ||
        !jvmti_env_enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, watched))
        return false;
    if (stamped_class && reentrant_class && shared_class && blocker_field && owner_field)
        parking_seen = park_replace(jni, watched ? on_park : NULL) && watched;
    if (!watched)
        lock_waits_end_all();
    counting = watched;
    return true;
}

bool lock_events_is_watched(void)
{
    return counting;
}

bool lock_events_sees_parking(void)
{
    return parking_seen;
}

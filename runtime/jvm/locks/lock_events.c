#include "runtime/jvm/locks/lock_events.h"

#include <string.h>

#include "runtime/jvm/locks/lock_waits.h"
#include "runtime/jvm/stacks/jvmti_stack.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/jvm/vm/unsafe_hooks.h"

#define LOCKS "java/util/concurrent/locks/"

static atomic_bool counting;
static _Atomic enum hook_state parking;
static jclass class_class, virtual_class, ownable_class, stamped_class, reentrant_class,
    shared_class;
static jfieldID owner_field;

/* Through JVMTI, as no Java code may run in a thread that is half-way into a lock. */
static void name_class(JNIEnv *jni, jobject lock, char name[static NAME_BYTES])
{
    bool is_class = (*jni)->IsInstanceOf(jni, lock, class_class);
    jvmti_stack_class_name(is_class ? lock : (*jni)->GetObjectClass(jni, lock), name,
                           NAME_BYTES - strlen(".class"));
    if (is_class)
        memcpy(name + strlen(name), ".class", sizeof ".class");
    names_shorten(name);
}

static uint64_t begin_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject lock, bool monitor)
{
    jint hash;
    if ((*jvmti)->GetObjectHashCode(jvmti, lock, &hash))
        return 0;
    uint64_t site = jvmti_stack_site(jni, monitor);
    struct instance *instance = instances_hold(hash, NULL);
    if (!instance) {
        char name[NAME_BYTES];
        name_class(jni, lock, name);
        if (!(instance = instances_hold(hash, name)))
            return 0;
    }
    uint64_t id = java_thread_id(jni, thread);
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
    if (counting && java_thread_id(jni, thread))
        begin_wait(jvmti, jni, thread, lock, true);
}

/* This runs with the lock held, so it does the least that it can. */
static void JNICALL on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject lock)
{
    (void)jvmti, (void)lock;
    lock_waits_end(java_thread_id(jni, thread));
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

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time);
static park_function on_park, on_park_again;
static struct unsafe_hook park_hook = {
    .name = "park", .signature = "(ZJ)V", .functions = {(void *)on_park, (void *)on_park_again}};

/* Every wait in java.util.concurrent ends up here. */
static void JNICALL on_park(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time)
{
    jvmtiEnv *jvmti = jvmti_env();
    jthread thread = NULL;
    jobject blocker = counting && !(*jvmti)->GetCurrentThread(jvmti, &thread) && thread
                          ? java_thread_blocker(jni, thread)
                          : NULL;
    uint64_t id =
        blocker && is_lock(jni, blocker) ? begin_wait(jvmti, jni, thread, blocker, false) : 0;
    ((park_function *)park_hook.original)(jni, unsafe, absolute, time);
    if (id)
        lock_waits_end(id);
}

static void JNICALL on_park_again(JNIEnv *jni, jobject unsafe, jboolean absolute, jlong time)
{
    on_park(jni, unsafe, absolute, time);
}

static bool find_classes(JNIEnv *jni)
{
    static bool tried;
    if (!tried) {
        class_class = java_class(jni, "java/lang/Class");
        ownable_class = java_class(jni, LOCKS "AbstractOwnableSynchronizer");
        stamped_class = java_class(jni, LOCKS "StampedLock");
        reentrant_class = java_class(jni, LOCKS "ReentrantLock$Sync");
        shared_class = java_class(jni, LOCKS "ReentrantReadWriteLock$Sync");
        if (hotspot_has_virtual_threads())
            virtual_class = java_class(jni, "java/lang/BaseVirtualThread");
        owner_field = java_field(jni, ownable_class, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    }
    tried = true;
    return class_class && java_thread_class(jni);
}

static bool switch_monitor_events(bool on)
{
    jvmti_env_callbacks()->MonitorContendedEnter = on_enter;
    jvmti_env_callbacks()->MonitorContendedEntered = on_entered;
    counting = false;
    if (!jvmti_env_enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, on) ||
        !jvmti_env_enable(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, on))
        return false;
    if (!on)
        lock_waits_end_all();
    counting = on;
    return true;
}

bool lock_events_watch(JNIEnv *jni, bool watched)
{
    if (watched != counting && find_classes(jni) && !switch_monitor_events(watched))
        return false;
    if (stamped_class && reentrant_class && shared_class && owner_field)
        parking = unsafe_hook_switch(jni, &park_hook, counting);
    return true;
}

bool lock_events_are_on(void)
{
    return counting;
}

enum hook_state lock_events_parking(void)
{
    return parking;
}

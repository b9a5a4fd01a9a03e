#include "runtime/jvm/threads/carriers.h"

#include <string.h>

#include "runtime/jvm/stacks/names.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/java.h"

static jfieldID continuation_field, target_field, thread_field, pool_field;
static jclass carrier_class, target_class, pool_class;
static jmethodID get_state;

/* Looked up only once a carrier exists, so that nothing is loaded or started for our sake. */
static void find_members(JNIEnv *jni, jclass type)
{
    carrier_class = (*jni)->NewGlobalRef(jni, type);
    target_class = java_class(jni, "java/lang/VirtualThread$VThreadContinuation$1");
    pool_class = java_class(jni, "java/util/concurrent/ForkJoinPool");
    continuation_field = java_field(jni, type, "cont", "Ljdk/internal/vm/Continuation;");
    target_field = java_field(jni, java_class(jni, "jdk/internal/vm/Continuation"), "target",
                              "Ljava/lang/Runnable;");
    thread_field = java_field(jni, target_class, "val$vthread", "Ljava/lang/VirtualThread;");
    pool_field = java_field(jni, type, "pool", "Ljava/util/concurrent/ForkJoinPool;");
    get_state = java_method(jni, java_thread_class(jni), "getState", "()Ljava/lang/Thread$State;");
}

bool carriers_is_one(JNIEnv *jni, jobject thread)
{
    if (hotspot_has_virtual_threads() && !carrier_class) {
        char name[NAME_BYTES] = "";
        jclass type = (*jni)->GetObjectClass(jni, thread);
        if (!(*jni)->IsSameObject(jni, type, java_thread_class(jni)))
            java_class_name(jni, type, name, sizeof name);
        if (strcmp(name, "jdk.internal.misc.CarrierThread") == 0)
            find_members(jni, type);
        (*jni)->DeleteLocalRef(jni, type);
    }
    return carrier_class && (*jni)->IsInstanceOf(jni, thread, carrier_class);
}

jobject carriers_mounted(JNIEnv *jni, jobject carrier)
{
    jobject continuation = java_object_field(jni, carrier, continuation_field);
    jobject target = java_object_field(jni, continuation, target_field);
    jobject mounted = target && thread_field && (*jni)->IsInstanceOf(jni, target, target_class)
                          ? java_object_field(jni, target, thread_field)
                          : NULL;
    (*jni)->DeleteLocalRef(jni, continuation);
    (*jni)->DeleteLocalRef(jni, target);
    return mounted;
}

enum thread_state carriers_state(JNIEnv *jni, jobject carrier)
{
    jobject mounted = carriers_mounted(jni, carrier);
    if (!mounted)
        return UNSEEN;
    jobject state = java_call(jni, mounted, get_state);
    enum java_state ordinal = java_state_of(jni, state);
    /* One that has let go of its carrier meanwhile waits too, and harms nobody. */
    jobject still = carriers_mounted(jni, carrier);
    bool pinned = ordinal >= JAVA_BLOCKED && ordinal <= JAVA_TIMED_WAITING &&
                  (*jni)->IsSameObject(jni, mounted, still);
    (*jni)->DeleteLocalRef(jni, mounted);
    (*jni)->DeleteLocalRef(jni, state);
    (*jni)->DeleteLocalRef(jni, still);
    return pinned ? PINNED : RUNNING;
}

bool carriers_read_scheduler(JNIEnv *jni, jobject carrier, struct scheduler *scheduler)
{
    jmethodID parallelism = java_method(jni, pool_class, "getParallelism", "()I");
    jmethodID submitted = java_method(jni, pool_class, "getQueuedSubmissionCount", "()I");
    jmethodID forked = java_method(jni, pool_class, "getQueuedTaskCount", "()J");
    jobject pool = java_object_field(jni, carrier, pool_field);
    if (!pool || !parallelism || !submitted || !forked)
        return false;
    scheduler->carrier_limit = (*jni)->CallIntMethod(jni, pool, parallelism);
    if (java_failed(jni))
        return false;
    scheduler->queued = (*jni)->CallIntMethod(jni, pool, submitted);
    if (java_failed(jni))
        return false;
    scheduler->queued += (*jni)->CallLongMethod(jni, pool, forked);
    return !java_failed(jni);
}

/* Where the JVM enters the agent. A failure is never reported, as that would end a JVM's start. */
#include <stdlib.h>
#include <unistd.h>

#include "runtime/jvm/agent/serving.h"
#include "runtime/jvm/agent/worker.h"
#include "runtime/jvm/vm/hotspot.h"
#include "runtime/jvm/vm/jvmti_env.h"
#include "runtime/probe/base/spawn.h"

enum { LOOK_EVERY_US = 5000 };

static atomic_flag loaded = ATOMIC_FLAG_INIT;
static uint64_t loaded_ns;

static bool is_first_load(JavaVM *vm)
{
    if (atomic_flag_test_and_set(&loaded))
        return false;
    loaded_ns = clock_now_ns();
    return hotspot_open(vm);
}

/* Holds `main` back until the probes are on, if a monitor has started the program. */
static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    serving_start(loaded_ns);
    worker_settle();
}

static bool has_started(void)
{
    /* From JDK 21 on, a JVM counts as created only once it has. */
    if (hotspot_has_virtual_threads()) {
        jint (*created)(JavaVM **, jsize, jsize *) = hotspot_symbol("JNI_GetCreatedJavaVMs");
        JavaVM *vm;
        jsize count = 0;
        return created(&vm, 1, &count) == JNI_OK && count;
    }
    jvmtiEnv *jvmti = jvmti_env();
    jvmtiPhase phase;
    return jvmti && !(*jvmti)->GetPhase(jvmti, &phase) && phase == JVMTI_PHASE_LIVE;
}

/* A JVM takes an attach some milliseconds before it is safe to call. */
static void *serve_once_started(void *unused)
{
    while (!has_started())
        usleep(LOOK_EVERY_US);
    serving_start(loaded_ns);
    return unused;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    if (!is_first_load(vm))
        return JNI_OK;
    if (hotspot_has_virtual_threads() && !secure_getenv("GCTOP_MONITOR")) {
        spawn_thread(NULL, serve_once_started, NULL);
        return JNI_OK;
    }
    jvmti_env_callbacks()->VMInit = on_init;
    jvmti_env_enable(JVMTI_EVENT_VM_INIT, true);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    if (is_first_load(vm))
        serve_once_started(NULL);
    return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    (void)vm;
    serving_wind_up();
}

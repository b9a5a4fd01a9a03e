#include "runtime/jvm/vm/jvmti_env.h"

#include <stdatomic.h>

#include "runtime/jvm/vm/hotspot.h"

static jvmtiEnv *_Atomic environment;
static jvmtiEventCallbacks callbacks;

jvmtiEnv *jvmti_env(void)
{
    if (environment)
        return atomic_load(&environment);
    JavaVM *vm = hotspot_vm();
    jvmtiEnv *taken;
    if ((*vm)->GetEnv(vm, (void **)&taken, JVMTI_VERSION_1_2) != JNI_OK)
        return NULL;
    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1,
                                      .can_generate_garbage_collection_events = 1,
                                      .can_get_line_numbers = 1,
                                      .can_get_source_file_name = 1};
    /* Without them, enabling an event fails, which its caller must expect anyway. */
    (*taken)->AddCapabilities(taken, &capabilities);
    environment = taken;
    return taken;
}

bool jvmti_env_is_taken(void)
{
    return environment != NULL;
}

jvmtiEventCallbacks *jvmti_env_callbacks(void)
{
    return &callbacks;
}

bool jvmti_env_enable(jvmtiEvent event, bool on)
{
    jvmtiEnv *jvmti = jvmti_env();
    return jvmti && !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event,
                                               NULL);
}

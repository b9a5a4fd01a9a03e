#include "runtime/jvm/agent/tooling.h"

#include <stdatomic.h>

#include "runtime/jvm/agent/hotspot.h"

static jvmtiEnv *_Atomic environment;
static jvmtiEventCallbacks callbacks;

jvmtiEnv *tooling(void)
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

bool tooling_is_taken(void)
{
    return environment != NULL;
}

jvmtiEventCallbacks *tooling_callbacks(void)
{
    return &callbacks;
}

bool tooling_enable(jvmtiEvent event, bool on)
{
    jvmtiEnv *jvmti = tooling();
    return jvmti && !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event,
                                               NULL);
}

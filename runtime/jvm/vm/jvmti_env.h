/*
 * The agent's one JVMTI environment. From JDK 21 on, merely taking one slows every switch of a
 * virtual thread for the rest of the JVM's life, so it is taken only when something needs it.
 */
#ifndef JVM_JVMTI_ENV_H
#define JVM_JVMTI_ENV_H

#include <jvmti.h>
#include <stdbool.h>

/* Takes the environment if that has not been done. NULL if the JVM refuses. */
jvmtiEnv *jvmti_env(void);
bool jvmti_env_is_taken(void);
/* Set a member of this before enabling its event. */
jvmtiEventCallbacks *jvmti_env_callbacks(void);
bool jvmti_env_enable(jvmtiEvent event, bool on);

#endif

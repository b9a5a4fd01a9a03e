/*
 * Puts functions in the place of the native methods of Unsafe, for which JVMTI has no events. A
 * method that another agent has taken, as a lock profiler takes `park`, is left to that agent.
 */
#ifndef JVM_UNSAFE_HOOKS_H
#define JVM_UNSAFE_HOOKS_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

struct unsafe_hook {
    const char *name, *signature;
    /* Two addresses for the same work: the method is bound to one, and soon after to the other. */
    void *functions[2];

    /* Set by unsafe_hook_switch. The functions call `original`, which is the JVM's own. */
    void *original, *bound;
    jmethodID method;
    uint64_t bind_again_ns;
};

enum hook_state { HOOK_OFF, HOOK_ON, HOOK_YIELDED };

/* For the worker alone, which repeats it every so often while the hook is wanted. */
enum hook_state unsafe_hook_switch(JNIEnv *jni, struct unsafe_hook *hook, bool on);

#endif

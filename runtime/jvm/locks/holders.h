/*
 * The table `holders`. At random moments, each lock that threads wait for is charged to the stack
 * of whoever holds it, for those threads and the time since the last such moment. For the worker
 * alone.
 */
#ifndef JVM_HOLDERS_H
#define JVM_HOLDERS_H

#include "runtime/jvm/threads/thread_list.h"
#include "runtime/jvm/threads/virtual_waits.h"

const struct table *holders_init(void);
/* Call it often. It enters the JVM only while some thread waits. */
void holders_sample(struct thread_list *list, JNIEnv *jni);
void holders_sample_virtual(struct thread_list *list, JNIEnv *jni, const struct virtual_wait *wait,
                            uint64_t wait_ns);
/* The time until the next sample is nobody's. */
void holders_rest(void);

#endif

/*
 * Waits for a lock that no event told of. The ones that matter most are like this: a lock that was
 * stuck before the monitor came. Such a wait is counted from the sample that first saw it to the
 * last, so it is never made longer than it was. For the worker alone.
 */
#ifndef JVM_SAMPLED_WAITS_H
#define JVM_SAMPLED_WAITS_H

#include "runtime/jvm/threads/thread.h"

bool sampled_waits_any(void);
void sampled_waits_begin(struct thread *thread, uint64_t now_ns);
/* Counts the time since the last sample if it is still in the same wait, and else ends that. */
void sampled_waits_continue(struct thread *thread, uint64_t now_ns);
void sampled_waits_end(struct thread *thread);
/* Adds time to the lock that a virtual thread is parked on. How many waits made it is not known. */
void sampled_waits_add_virtual(const struct thread *thread, uint64_t wait_ns);

#endif

/* Tells from its frames what a thread waits for: a pool's resource, a job, or something else. */
#ifndef JVM_WAIT_KINDS_H
#define JVM_WAIT_KINDS_H

#include "runtime/jvm/threads/thread.h"

/* Gives a thread its stack, with the site and the kind of wait that follow from it. */
void wait_kinds_set_stack(struct thread *thread, uint32_t stack);

#endif

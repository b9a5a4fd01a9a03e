/* The table `waits`: each sample adds the threads that it finds waiting. */
#ifndef JVM_WAITS_H
#define JVM_WAITS_H

#include "runtime/jvm/threads/thread.h"

const struct table *waits_init(void);
/* For the worker: `thread` stands for `count` threads, each of which has waited `elapsed_ns`. */
void waits_add(const struct thread *thread, uint64_t count, uint64_t elapsed_ns);
void waits_end_round(void);

#endif

/*
 * The stack of a thread that is on a CPU, whose registers /proc does not show. A perf event on the
 * thread's own clock has the kernel copy them at its next timer interrupt. The thread is neither
 * stopped nor signalled. It needs kernel.perf_event_paranoid to be 2 or less, or CAP_PERFMON.
 */
#ifndef OUTSIDE_RUNNING_THREAD_H
#define OUTSIDE_RUNNING_THREAD_H

#include "runtime/outside/stacks/unwind.h"

/* As `unwind`. Returns 0 if the kernel refuses, or the thread gets no CPU within 50 ms. */
size_t unwind_running_thread(struct address_space *space, pid_t tid,
                             uint64_t returns[static MAX_CALLS]);

#endif

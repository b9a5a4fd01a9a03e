/* Cycles of threads that wait for each other's Mutex or Monitor. Ruby notices one only if no other
 * thread is left. */
#ifndef RUBY_SAMPLING_DEADLOCKS_H
#define RUBY_SAMPLING_DEADLOCKS_H

#include "runtime/ruby/sampling/thread_list.h"

/* Writes the snapshot's `deadlocks`, if there are any. */
void deadlocks_write(const struct thread_list *list, struct json_writer *out);

#endif

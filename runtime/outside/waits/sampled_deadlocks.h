/* Cycles of sampled threads, each of which waits for a lock that the next one holds. */
#ifndef OUTSIDE_SAMPLED_DEADLOCKS_H
#define OUTSIDE_SAMPLED_DEADLOCKS_H

#include "runtime/outside/waits/sampled_threads.h"

/* Writes the snapshot's `deadlocks`, if there are any. Every thread must just have been visited. */
void sampled_deadlocks_write(const struct sampled_threads *threads, struct json_writer *out);

#endif

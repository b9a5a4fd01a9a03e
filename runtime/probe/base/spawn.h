/* Starts a thread of an agent's, which leaves the process's signals to the host's threads. */
#ifndef PROBE_SPAWN_H
#define PROBE_SPAWN_H

#include <pthread.h>

/* Detached if `joinable` is NULL. Returns 0 or a negative errno. */
int spawn_thread(pthread_t *joinable, void *(*run)(void *), void *context);

#endif

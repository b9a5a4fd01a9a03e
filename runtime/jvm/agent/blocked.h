/*
 * Each thread's wait for a lock, and its total. Threads are known by their Java id: a virtual one
 * can begin a wait on one carrier and end it on another, so C's thread-locals would not do.
 */
#ifndef JVM_BLOCKED_H
#define JVM_BLOCKED_H

#include "runtime/jvm/agent/instances.h"

/* By the thread itself. It takes over the hold on the lock. A `passing` one keeps no total. */
void blocked_begin(uint64_t thread_id, bool passing, struct instance *lock, uint64_t site);
void blocked_end(uint64_t thread_id);
/* Ends every wait now, when no more events will come. */
void blocked_end_all(void);

struct blocked_state {
    uint64_t site;    /* of the wait under way, or 0 */
    uint64_t last_ns; /* when it was last waiting; UINT64_MAX if it still is */
};

/* For the worker: also says that the thread is alive. */
struct blocked_state blocked_visit(uint64_t thread_id);
/* Forgets the threads that have neither been visited nor waited since then. */
void blocked_sweep(uint64_t since_ns);
/* For the server. */
uint64_t blocked_total_ns(uint64_t thread_id);
uint64_t blocked_dropped(void);

#endif

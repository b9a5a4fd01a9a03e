/*
 * Each thread's wait for a lock, and its total. Threads are known by their Java id: a virtual one
 * can begin a wait on one carrier and end it on another, so C's thread-locals would not do.
 */
#ifndef JVM_LOCK_WAITS_H
#define JVM_LOCK_WAITS_H

#include "runtime/jvm/locks/instances.h"

/* By the thread itself. It takes over the hold on the lock. A `passing` one keeps no total. */
void lock_waits_begin(uint64_t thread_id, bool passing, struct instance *lock, uint64_t site);
void lock_waits_end(uint64_t thread_id);
/* Ends every wait now, when no more events will come. */
void lock_waits_end_all(void);

struct lock_waits_state {
    uint64_t site;    /* of the wait under way, or 0 */
    uint64_t last_ns; /* when it was last waiting; UINT64_MAX if it still is */
};

/* For the worker: also says that the thread is alive. */
struct lock_waits_state lock_waits_visit(uint64_t thread_id);
/* Forgets the threads that have neither been visited nor waited since then. */
void lock_waits_sweep(uint64_t since_ns);
/* For the server. */
uint64_t lock_waits_total_ns(uint64_t thread_id);
uint64_t lock_waits_dropped(void);

#endif

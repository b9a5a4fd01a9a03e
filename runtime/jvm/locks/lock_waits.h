/*
 * Each thread's wait for a lock, and its total. Threads are known by their Java id: a virtual one
 * can begin a wait on one carrier and end it on another, so C's thread-locals would not do.
 */
#ifndef JVM_LOCK_WAITS_H
#define JVM_LOCK_WAITS_H

#include "runtime/jvm/locks/instances.h"

/* By the thread itself. It takes over the hold on the lock. A virtual one keeps no total. */
void lock_waits_begin(uint64_t thread_id, bool is_virtual, struct instance *lock, uint64_t site);
void lock_waits_end(uint64_t thread_id);
/* Ends every wait now, when no more events will come. */
void lock_waits_end_all(void);

struct lock_waits_state {
    uint64_t site;    /* of the wait under way, or 0 */
    uint64_t last_ns; /* when it was last waiting; UINT64_MAX if it still is */
    uint64_t total_ns;
};

/* For the worker: also says that the thread is alive. */
struct lock_waits_state lock_waits_visit(uint64_t thread_id);
/* Forgets the threads that have neither been visited nor waited since then. */
void lock_waits_sweep(uint64_t since_ns);
bool lock_waits_any(void);
/* Calls `visit` on each wait under way. `thread_id` is 0 for a virtual thread. */
void lock_waits_each(void (*visit)(void *context, const struct instance *lock, uint64_t thread_id),
                     void *context);
uint64_t lock_waits_dropped(void);

#endif

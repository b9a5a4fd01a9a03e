/* What a sleeping thread waits for, from its system call and its stack. */
#ifndef OUTSIDE_THREAD_WAIT_H
#define OUTSIDE_THREAD_WAIT_H

#include "runtime/outside/waits/places.h"

/* Its texts must last for as long as the sampler. */
struct thread_wait {
    pid_t tid;
    struct thread_call call;
    uint64_t futex; /* the address that it sleeps on, or 0 */
    bool has_timeout;

    uint32_t stack; /* in the stack store, or NO_STACK */
    enum wait_kind kind;
    const char *what; /* "a timer"; for a lock its type, such as "mutex" */

    /* For WAIT_LOCK. A lock with no address is known by its type and its site. */
    uint64_t lock_address;
    const char *lock_class; /* NULL for its symbol, or else the site of its first wait */
    const char *lock_kind;  /* the row's `kind`, such as "global"; usually NULL */
    /* Where the lock keeps its owner's tid, or else that tid; as the process itself numbers it. */
    uint64_t owner_address;
    pid_t owner;

    /* Leaves a lock wait out of the locks, holders and deadlocks, which count it elsewhere. */
    bool counted_elsewhere;
    const char *lock_id; /* for such a wait, with `lock_class`; or NULL */
};

/* Fills in the rest from `tid` and `call`. `place` may be NULL. */
void thread_wait_explain(struct thread_wait *wait, struct place *place);

#endif

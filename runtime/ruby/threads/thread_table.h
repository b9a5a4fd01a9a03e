/*
 * The threads table: the kernel's threads, with what each Ruby thread has waited for and held.
 * A record has one writer at a time, since Ruby orders a thread's events; the server only reads.
 */
#ifndef RUBY_THREADS_THREAD_TABLE_H
#define RUBY_THREADS_THREAD_TABLE_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/locks/lock_table.h"

enum { MAX_THREADS = 4096 };

enum gvl_state { GVL_AWAY, GVL_TAKING, GVL_WAITING, GVL_HELD };

/* Time that adds up while `since_ns` is not 0. */
struct span {
    count_t total_ns, since_ns;
    uint64_t reported_ns; /* the server's */
};

struct thread {
    atomic_bool taken;
    atomic_bool migrates; /* an M:N thread, which no one kernel thread stands for */
    _Atomic pid_t tid;
    _Atomic enum gvl_state state;
    pthread_t native;
    uint64_t ready_ns;
    struct span gvl_wait, lock_wait, hold;
    struct lock_wait wait; /* for a Mutex or a Monitor */
};

void threads_init(struct agent *agent);
/* NULL, and counted as dropped, if there is no room. */
struct thread *threads_add(void);
void threads_remove(struct thread *thread);
/* For 3.1, where no event tells of a thread's start or end. */
struct thread *threads_of_tid(pid_t tid);
void threads_remove_ended(void);
void threads_set_away(void);
/* In the child of a fork. */
void threads_clear(void);

/* For the server. */
void threads_describe(struct agent *agent);
/* Adds to the GVL's row its holder, and for how long live and ended threads have held it. */
void threads_read_gvl(struct row *row);

static inline void span_begin(struct span *span, uint64_t now_ns)
{
    count_set(&span->since_ns, now_ns);
}

/* In this order, a reader can miss the stretch for a moment, but cannot count it twice. */
static inline void span_end(struct span *span, uint64_t now_ns)
{
    uint64_t since_ns = count_get(&span->since_ns);
    if (!since_ns)
        return;
    count_set(&span->since_ns, 0);
    atomic_store_explicit(&span->total_ns, count_get(&span->total_ns) + now_ns - since_ns,
                          memory_order_release);
}

#endif

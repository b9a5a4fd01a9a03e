/*
 * The threads table: the kernel's threads, with what each Ruby thread has waited for and held.
 * A record has one writer at a time, since Ruby orders a thread's events; the server only reads.
 */
#ifndef RUBY_TABLES_THREAD_TABLE_H
#define RUBY_TABLES_THREAD_TABLE_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/threads.h"
#include "runtime/ruby/tables/lock_table.h"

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

struct thread_table_options {
    pid_t pid; /* 0 for this process */
    bool gvl_is_sampled;
    /* Optional: adds more to a thread's row. */
    void (*annotate)(pid_t tid, struct row *row);
};

/* It also sets up the locks table, whose GVL row comes from the threads. */
void thread_table_init(struct agent *agent, struct thread_table_options options);
/* NULL, and counted as dropped, if there is no room. */
struct thread *thread_table_add(void);
void thread_table_remove(struct thread *thread);
/* Where no event tells of a thread's start or end. */
struct thread *thread_table_of_tid(pid_t tid);
/* A sample of the GVL begins with every thread away. */
void thread_table_begin_gvl_sample(void);
void thread_table_add_gvl_sample(pid_t tid, enum gvl_state state, uint64_t elapsed_ns);
void thread_table_add_lock_sample(pid_t tid, uint64_t elapsed_ns);
/* In the child of a fork. */
void thread_table_clear(void);

/* For the server. */
void thread_table_describe(struct agent *agent);
/* Where the waits are sampled: the time that the samples stand for. */
void thread_table_set_counted(struct agent *agent, uint64_t counted_ns);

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

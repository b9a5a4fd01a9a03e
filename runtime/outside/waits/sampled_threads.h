/* The threads of a sampled process, each with what it was last seen to do, as a table. */
#ifndef OUTSIDE_SAMPLED_THREADS_H
#define OUTSIDE_SAMPLED_THREADS_H

#include "runtime/common/procfs.h"
#include "runtime/outside/waits/sampled_locks.h"
#include "runtime/probe/base/slots.h"

struct sampled_thread {
    uint64_t tid;    /* 0 for a vacant slot */
    pid_t inner_tid; /* as the process numbers it */
    struct procfs_stat stat;
    struct thread_times times;
    bool has_times, is_listed, stat_is_stale;

    /* It has not run since `still_since_ns`, as of `visited_ns`. */
    uint64_t visited_ns, still_since_ns, next_visit_ns;
    bool has_moved; /* since it was first seen */
    bool is_asleep;
    /* These hold while it is asleep. */
    struct thread_wait wait;
    struct sampled_lock *lock;
    pid_t holder;   /* of that lock, or 0 */
    bool is_parked; /* on that lock, as a way to be idle */

    uint64_t uncharged_ns, lock_wait_ns;
};

struct sampled_threads {
    struct table table;
    struct remote *remote;
    bool has_own_pids; /* it is in a pid namespace below ours */
    bool counts_waits;
    const struct stack_store *stacks;
    struct slots slots;
};

#define FOR_SAMPLED_THREADS(thread, threads)                                                       \
    for (struct sampled_thread * (thread) = sampled_threads_next(threads, NULL); (thread);         \
         (thread) = sampled_threads_next(threads, thread))

void sampled_threads_init(struct sampled_threads *threads, struct remote *remote,
                          const struct stack_store *stacks);
void sampled_threads_free(struct sampled_threads *threads);
/* Adds the threads that are new and drops those that have ended. Pointers to threads go stale. */
void sampled_threads_list(struct sampled_threads *threads);
/* These return NULL if there is none. */
struct sampled_thread *sampled_threads_next(const struct sampled_threads *threads,
                                            struct sampled_thread *previous);
struct sampled_thread *sampled_threads_find(const struct sampled_threads *threads, pid_t tid);
struct sampled_thread *sampled_threads_find_inner(const struct sampled_threads *threads, pid_t tid);

/* "name (tid)", in `text`. */
const char *sampled_thread_name(const struct sampled_thread *thread, char text[static 64]);
/* Adds to a row of THREAD_COLUMNS what a sleeping thread waits for, and where. */
void sampled_thread_fill_wait(const struct sampled_threads *threads,
                              const struct sampled_thread *thread, struct row *row);

#endif

/* Tells the sampler what a Python thread sleeps for, and who holds that. */
#ifndef PYTHON_WAITS_H
#define PYTHON_WAITS_H

#include "runtime/outside/python/locks.h"
#include "runtime/outside/waits/sampled_threads.h"

enum { REMEMBERED_THREADS = 256 };

struct python_waits {
    struct python_places places;
    const struct sampled_threads *threads;

    /* The blocks of a thread that sleeps stay as they are until it has run again. */
    struct remembered_blocks {
        uint64_t tid, runs;
        struct python_blocks blocks;
    } remembered[REMEMBERED_THREADS];
    /* The latest answer, which the other waiters of that lock get in the same round. */
    struct {
        uint64_t lock, round_ns;
        pid_t tid;
    } owner;
};

/* As in struct wait_hooks. */
void python_explain_wait(struct python_waits *waits, struct thread_wait *wait);
pid_t python_find_owner(struct python_waits *waits, const struct thread_wait *wait,
                        uint64_t round_ns);
uint32_t python_running_stack(struct python_waits *waits, pid_t tid);

#endif

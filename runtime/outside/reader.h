/*
 * How the outside agent reads one runtime. A runtime is a folder beside this file that defines one
 * of these, and a line in readers.c. All its functions run on one thread, so they need no lock.
 */
#ifndef OUTSIDE_READER_H
#define OUTSIDE_READER_H

#include "runtime/outside/waits/sampler.h"

enum { READER_REASON_BYTES = 256 };

/* What a reader works with. All of it outlasts the reader. */
struct reader_host {
    struct remote *remote;
    struct address_space *space;
    struct stack_store *stacks;
    /*
     * It starts as the view of any process: the sampler's locks, threads, waits and holders. A
     * reader adds its version, tables, gauges and notes, and may replace or remove those four.
     * The sampler stops if none of them is left. The agent's callbacks are not the reader's to set.
     */
    struct agent *agent;
    struct collector *collector; /* the agent's, once a reader has opened */
    struct wait_sampler *sampler;
};

/* For a runtime whose counters run from its own start: makes the agent's uptime the process's. */
static inline void reader_count_from_start(const struct reader_host *host)
{
    struct procfs_stat stat;
    uint64_t now_ns = clock_now_ns(), age_ns = UINT64_MAX;
    if (procfs_stat(host->remote->pid, host->remote->pid, &stat))
        age_ns = clock_read_ns(CLOCK_BOOTTIME) - stat.started_ns;
    host->agent->started_ns = age_ns < now_ns ? now_ns - age_ns : 1;
}

struct runtime_reader {
    const char *name; /* the hello's runtime */
    /* Whether the process runs this runtime, of any version. It looks at the modules alone. */
    bool (*recognise)(struct address_space *space);
    /*
     * Returns its state. For a build that it does not know, it leaves the agent as it was, writes
     * one sentence into `why`, and returns NULL: the process then gets the plain view. That is
     * tried again for a moment if the process is young, since its runtime may still be starting.
     */
    void *(*open)(const struct reader_host *host, char why[static READER_REASON_BYTES]);
    void (*close)(void *state);

    /* The rest may be NULL. */
    /*
     * Called while a monitor watches. Returns the milliseconds until its next call is due. If the
     * sampler still runs, that call comes with the sampler's first round after then.
     */
    int (*sample)(void *state);
    /* As in struct agent. `prepare` is also called once more when the process has ended. */
    void (*prepare)(void *state, const struct request *request);
    void (*extend)(void *state, struct json_writer *out);
    /* As in struct wait_hooks. */
    void (*explain_wait)(void *state, struct thread_wait *wait);
    pid_t (*find_owner)(void *state, const struct thread_wait *wait, uint64_t round_ns);
    uint32_t (*running_stack)(void *state, pid_t tid);
};

#endif

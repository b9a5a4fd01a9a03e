/*
 * Samples what the threads of another process sleep on, and fills the tables of locks, threads,
 * waits and holders from that. It sees time asleep alone: no acquisition, and no spinning.
 *
 * One thread makes every call, and reads the tables. An agent calls wait_sampler_sample from its
 * `sample`, wait_sampler_prepare from its `prepare` and sampled_deadlocks_write from its `extend`.
 */
#ifndef OUTSIDE_SAMPLER_H
#define OUTSIDE_SAMPLER_H

#include "runtime/outside/waits/pacing.h"
#include "runtime/outside/waits/sampled_threads.h"
#include "runtime/probe/profiles/holder_table.h"
#include "runtime/probe/server/agent.h"

/* All are optional. */
struct wait_hooks {
    void *context;
    /* Called for each new wait. It may change what the wait means, its lock and its stack. */
    void (*explain_wait)(void *context, struct thread_wait *wait);
    /* For a lock whose wait names no owner: its tid in the round at this time, or 0. */
    pid_t (*find_owner)(void *context, const struct thread_wait *wait, uint64_t round_ns);
    /* The stack of a thread that is not asleep, or NO_STACK. */
    uint32_t (*running_stack)(void *context, pid_t tid);
};

enum { RECENT_PLACES = 251 };

struct wait_sampler {
    struct wait_hooks hooks;
    struct sampled_locks locks;
    struct sampled_threads threads;
    struct wait_table waits;
    struct holder_table holders;

    struct remote *remote;
    struct places places;
    /* The latest place for a pair of sp and pc, to stand in for a stack that changed too soon. */
    struct recent_place {
        uint64_t sp, pc;
        struct place *place;
    } recent[RECENT_PLACES];
    struct pacing pacing;
    uint64_t next_listing_ns;
    uint64_t counted_ns, counted_until_ns; /* the second is 0 while it rests */
};

/* It must not move afterwards. The stack store may have other users. */
void wait_sampler_init(struct wait_sampler *sampler, struct address_space *space,
                       struct stack_store *stacks);
void wait_sampler_free(struct wait_sampler *sampler);
/* Gives an agent the four tables, with their notes. */
void wait_sampler_install(struct wait_sampler *sampler, struct agent *agent);

/* One round. Returns the milliseconds until the next. */
int wait_sampler_sample(struct wait_sampler *sampler);
/* Call it when sampling stops, so that the time until it starts again is charged to nothing. */
void wait_sampler_rest(struct wait_sampler *sampler);
/* Brings every thread up to date, and sets `counted_ns` of those tables that the agent shows. */
void wait_sampler_prepare(struct wait_sampler *sampler, struct agent *agent);

#endif

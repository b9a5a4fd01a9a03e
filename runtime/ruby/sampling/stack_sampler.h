/*
 * Samples every thread's Ruby stack, and fills the tables waits and holders. It reads only memory,
 * so it works from inside or outside, and while the GVL is stuck. All of it runs on the server's
 * thread.
 */
#ifndef RUBY_SAMPLING_STACK_SAMPLER_H
#define RUBY_SAMPLING_STACK_SAMPLER_H

#include "runtime/probe/profiles/stack_store.h"
#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/memory.h"
#include "runtime/ruby/sampling/pace.h"

struct stack_sampler_options {
    const struct ruby_vm *vm;
    struct stack_store *stacks;
    pid_t pid;
    /* Where nothing else times them, the samples also give the waits for the GVL and for locks. */
    bool times_gvl, times_locks;
    /* Optional: the id that /proc gives a thread which knows itself by this one. */
    pid_t (*translate_tid)(pid_t tid);
    /* Optional: whether threads give back to this Queue what they take from it. */
    bool (*is_pool)(uint64_t queue);
};

/* Adds the two tables. In the child of a fork it is called again, and starts from nothing. */
void stack_sampler_init(struct agent *agent, struct stack_sampler_options options);
enum activity stack_sampler_sample(struct tick tick);
/* Forgets the threads, so that nothing stale is shown. */
void stack_sampler_stop(void);

/* Before a snapshot. `counted_ns` is the time that all samples stand for. */
void stack_sampler_describe(struct agent *agent, uint64_t counted_ns);
/* Adds its name, its stack and what it waits for to a thread's row. */
void stack_sampler_annotate(pid_t tid, struct row *row);
/* For the agent's `extend`. */
void stack_sampler_extend(void *context, struct json_writer *out);

#endif

/* What the server's thread samples while a monitor watches: every stack, and on 3.1 the GVL. */
#ifndef RUBY_THREADS_THREAD_SAMPLING_H
#define RUBY_THREADS_THREAD_SAMPLING_H

#include "runtime/probe/profiles/stack_store.h"
#include "runtime/probe/server/agent.h"

/* With the GVL: at load, and again in the child of a fork. */
void thread_sampling_init(struct agent *agent, struct stack_store *stacks);

/* For the server. */
void thread_sampling_run(bool watched);
/* The agent's `sample`. */
int thread_sampling_sample(void *context);
void thread_sampling_describe(struct agent *agent);

#endif

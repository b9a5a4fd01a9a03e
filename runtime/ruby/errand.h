/*
 * Gets Ruby to call the agent at its next safe point, outside any collection: a postponed job.
 *
 * Ruby drops an exception that is raised inside such a job, and any method call can deliver another
 * thread's Thread#raise. So a routine errand calls no Ruby method, or it could swallow a Timeout.
 */
#ifndef RUBY_ERRAND_H
#define RUBY_ERRAND_H

#include <stdbool.h>

void errand_init(void (*errand)(void));
/* For a Ruby thread that has the GVL. From any other thread, Ruby's own call can crash. */
void errand_send(void);
/* The same in the child of a fork, even if another thread was in mid-errand. */
void errand_forked(void);
/* For any thread: asks that the next one that can should send it. */
void errand_wish(void);
bool errand_wished(void);

#endif

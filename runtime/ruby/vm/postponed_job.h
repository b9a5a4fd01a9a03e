/*
 * Gets Ruby to call the agent at its next safe point, outside any collection: a postponed job.
 *
 * Ruby drops an exception that is raised inside such a job, and any method call can deliver another
 * thread's Thread#raise. So a routine job calls no Ruby method, or it could swallow a Timeout.
 */
#ifndef RUBY_VM_POSTPONED_JOB_H
#define RUBY_VM_POSTPONED_JOB_H

#include <stdbool.h>

void postponed_job_init(void (*job)(void));
/* For a Ruby thread that has the GVL. From any other thread, Ruby's own call can crash. */
void postponed_job_trigger(void);
/* The same in the child of a fork, even if another thread was running the job. */
void postponed_job_forked(void);
/* For any thread: asks the next Ruby thread that can to trigger the job. */
void postponed_job_request(void);
bool postponed_job_is_requested(void);

#endif

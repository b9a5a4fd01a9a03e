/*
 * Ruby 3.1 has no scheduler events. While a monitor watches, a native thread looks at the GVL's
 * queue about 200 times a second instead. A Ruby thread that timed its own sleep would show up in
 * Thread.list and defeat Ruby's deadlock check; this one is invisible to the program.
 */
#ifndef RUBY_THREADS_GVL_SAMPLER_H
#define RUBY_THREADS_GVL_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* Needs the GVL. False if the GVL is not laid out as expected, or Ractors are already in use. */
bool gvl_sampler_init(void);
/* Starts or ends the thread. */
void gvl_sampler_run(bool run);
/* For any thread: triggers a requested postponed job if that is safe just now. */
void gvl_sampler_trigger_job(void);
/* Keeps all threads off Ruby's memory, which is about to be freed. */
void gvl_sampler_close(void);
/* In the child of a fork. */
void gvl_sampler_forked(void);
uint64_t gvl_sampler_counted_ns(void);

#endif

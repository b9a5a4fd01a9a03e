/*
 * Ruby 3.1 has no scheduler events. While a monitor watches, the server's thread looks at the GVL's
 * queue instead. A Ruby thread that timed its own sleep would show up in Thread.list and defeat
 * Ruby's deadlock check; this is invisible to the program. It needs no layout.
 */
#ifndef RUBY_THREADS_GVL_SAMPLER_H
#define RUBY_THREADS_GVL_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* Needs the GVL. It fails if the GVL is not laid out as expected, or Ractors are already in use. */
void gvl_sampler_init(void);
bool gvl_sampler_works(void);
/* For a build that fits no layout. Returns whether a thread has the GVL. */
bool gvl_sampler_sample(uint64_t elapsed_ns);
/* For any thread: triggers a requested postponed job if that is safe just now. */
void gvl_sampler_trigger_job(void);
/* Keeps all threads off Ruby's memory, which is about to be freed. */
void gvl_sampler_close(void);
/* In the child of a fork. */
void gvl_sampler_forked(void);

#endif

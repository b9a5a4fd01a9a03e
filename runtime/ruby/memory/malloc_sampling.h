/*
 * Long strings, arrays and hashes keep their data in malloc. The native agent, which `gctop run`
 * preloads, samples those bytes, and they are counted here by Ruby stack.
 */
#ifndef RUBY_MEMORY_MALLOC_SAMPLING_H
#define RUBY_MEMORY_MALLOC_SAMPLING_H

#include <stdbool.h>

void malloc_sampling_init(void);
/* Returns whether the sampler is now on. */
bool malloc_sampling_run(bool on);
/* For the server, whose own blocks are left out from then on. */
void malloc_sampling_adapt(void);

#endif

/* Runs the sampler of waits beside the agent's counts, so that no wait is counted by both. */
#ifndef NATIVE_SERVER_SAMPLING_H
#define NATIVE_SERVER_SAMPLING_H

#include "runtime/native/server/tables/view.h"

void sampling_open(struct view *view);
void sampling_close(struct view *view);
void sampling_prepare(struct view *view);
/* Whether a sampled lock is also in the region, whose row then has its waits. */
bool sampling_is_merged(const struct view *view, size_t sampled);
/* The stack of a thread now, or NO_STACK. For one that is running this can take 50 ms. */
uint32_t sampling_stack(struct view *view, const struct sampled_thread *thread);

#endif

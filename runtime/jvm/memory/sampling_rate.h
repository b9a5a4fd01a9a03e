/* The mean number of bytes between two samples, which follows what the samples really cost. */
#ifndef JVM_SAMPLING_RATE_H
#define JVM_SAMPLING_RATE_H

#include <stdbool.h>

#include "runtime/probe/base/cost_budget.h"

struct sampling_rate {
    count_t interval_bytes;
    count_t recent_samples; /* since the interval last changed */
    struct cost_budget budget;
};

/* For the worker: the first starts afresh, and the second is called about twice a second. */
void sampling_rate_start(struct sampling_rate *rate, uint64_t one_part_in);
void sampling_rate_adapt(struct sampling_rate *rate);
/* After each sample, on its thread. Returns true if a burst has made it raise the interval. */
bool sampling_rate_spend(struct sampling_rate *rate, uint64_t began_ns);

#endif

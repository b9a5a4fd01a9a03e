#include "runtime/jvm/memory/sampling_rate.h"

enum { FIRST_BYTES = 256 << 10, LEAST_BYTES = 4 << 10, MOST_BYTES = 1 << 30, BURST_SAMPLES = 1024 };

/* The JVM's own part of a sample, which is over before the agent can look at the clock. */
#define UNSEEN_COST_NS 2000
/* A sample that took longer lost its processor, or met a pause. */
#define LONGEST_COST_NS 200000

void sampling_rate_start(struct sampling_rate *rate, uint64_t one_part_in)
{
    count_set(&rate->interval_bytes, FIRST_BYTES);
    count_set(&rate->recent_samples, 0);
    rate->budget.one_part_in = one_part_in;
    rate->budget.settled_at_ns = 0;
}

void sampling_rate_adapt(struct sampling_rate *rate)
{
    count_set(&rate->interval_bytes,
              cost_budget_adapt(&rate->budget, clock_now_ns(), count_get(&rate->interval_bytes),
                                LEAST_BYTES, MOST_BYTES));
    count_set(&rate->recent_samples, 0);
}

bool sampling_rate_spend(struct sampling_rate *rate, uint64_t began_ns)
{
    uint64_t cost_ns = clock_now_ns() - began_ns, interval = count_get(&rate->interval_bytes);
    cost_budget_spend(&rate->budget,
                      UNSEEN_COST_NS + (cost_ns < LONGEST_COST_NS ? cost_ns : LONGEST_COST_NS));
    bool burst = atomic_fetch_add(&rate->recent_samples, 1) % BURST_SAMPLES == BURST_SAMPLES - 1;
    if (burst)
        count_set(&rate->interval_bytes, interval < MOST_BYTES / 8 ? 8 * interval : MOST_BYTES);
    return burst;
}

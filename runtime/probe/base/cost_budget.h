/*
 * Keeps the measured cost of a probe to a share of the time. The probe reports what each run
 * really cost, and then either waits until the budget allows another, or adapts its interval.
 *
 *     static struct cost_budget stops = {.one_part_in = 1000, .burst_ns = 5 * NS_PER_MS};
 *     if (!cost_budget_wait_ns(&stops, clock_now_ns()))
 *         cost_budget_spend(&stops, stop_the_program());
 *
 * Any thread may spend. One thread at a time makes the other calls.
 */
#ifndef PROBE_COST_BUDGET_H
#define PROBE_COST_BUDGET_H

#include "runtime/probe/base/count.h"

struct cost_budget {
    uint64_t one_part_in; /* 1000 for 0.1% of the time */
    uint64_t burst_ns;    /* the most that can be saved up, which is also what it starts with */
    count_t spent_ns;     /* in all */

    int64_t credit_ns;
    uint64_t settled_at_ns, settled_spent_ns;
};

static inline void cost_budget_spend(struct cost_budget *budget, uint64_t cost_ns)
{
    count_add(&budget->spent_ns, cost_ns);
}

/* How long until what was overspent has been earned back. 0 if the probe may run now. */
uint64_t cost_budget_wait_ns(struct cost_budget *budget, uint64_t now_ns);
/*
 * For a probe whose cost falls as its interval (of bytes, events or time) grows: the interval that
 * would have used two thirds of the budget since the previous call. It at most halves in one step.
 * Call it about once a second, in place of cost_budget_wait_ns.
 */
uint64_t cost_budget_adapt(struct cost_budget *budget, uint64_t now_ns, uint64_t interval,
                           uint64_t least, uint64_t most);

#endif

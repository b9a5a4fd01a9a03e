#include "runtime/probe/base/cost_budget.h"

#include <stdbool.h>

struct period {
    uint64_t earned_ns, spent_ns;
};

/* What was earned and spent since the previous call. */
static struct period settle(struct cost_budget *budget, uint64_t now_ns)
{
    uint64_t spent_ns = count_get(&budget->spent_ns);
    struct period period = {.earned_ns = budget->burst_ns,
                            .spent_ns = spent_ns - budget->settled_spent_ns};
    if (budget->settled_at_ns) {
        /* The remainder stays for next time, or frequent calls would earn nothing. */
        period.earned_ns = (now_ns - budget->settled_at_ns) / budget->one_part_in;
        budget->settled_at_ns += period.earned_ns * budget->one_part_in;
    } else {
        budget->settled_at_ns = now_ns;
    }
    budget->settled_spent_ns = spent_ns;
    return period;
}

uint64_t cost_budget_wait_ns(struct cost_budget *budget, uint64_t now_ns)
{
    struct period period = settle(budget, now_ns);
    budget->credit_ns += (int64_t)period.earned_ns - (int64_t)period.spent_ns;
    if (budget->credit_ns > (int64_t)budget->burst_ns)
        budget->credit_ns = (int64_t)budget->burst_ns;
    return budget->credit_ns >= 0 ? 0 : (uint64_t)-budget->credit_ns * budget->one_part_in;
}

uint64_t cost_budget_adapt(struct cost_budget *budget, uint64_t now_ns, uint64_t interval,
                           uint64_t least, uint64_t most)
{
    bool first = !budget->settled_at_ns;
    struct period period = settle(budget, now_ns);
    if (first || !period.earned_ns)
        return interval;
    double factor = 1.5 * (double)period.spent_ns / (double)period.earned_ns;
    double wanted = (double)interval * (factor < 0.5 ? 0.5 : factor);
    return wanted < (double)least ? least : wanted > (double)most ? most : (uint64_t)wanted;
}

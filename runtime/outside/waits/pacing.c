#include "runtime/outside/waits/pacing.h"

#include <stdlib.h>

#define BURST_NS (20 * NS_PER_MS)
/* To sleep and wake up, which a round cannot measure for itself. */
#define WAKE_UP_COST_NS UINT64_C(30000)

struct pacing pacing_start(uint64_t mean_ms, uint64_t one_part_in)
{
    return (struct pacing){.mean_ms = mean_ms,
                           .budget = {.one_part_in = one_part_in, .burst_ns = BURST_NS},
                           .random = {(unsigned short)clock_now_ns()}};
}

int pacing_next_ms(struct pacing *pacing, uint64_t spent_ns)
{
    cost_budget_spend(&pacing->budget, spent_ns + WAKE_UP_COST_NS);
    uint64_t mean_ms = cost_budget_wait_ns(&pacing->budget, clock_now_ns()) / NS_PER_MS;
    mean_ms = mean_ms < pacing->mean_ms ? pacing->mean_ms : mean_ms;
    return (int)(mean_ms / 2 + nrand48(pacing->random) % (mean_ms + 1));
}

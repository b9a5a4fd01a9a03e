#include "runtime/outside/waits/pacing.h"

#include <stdbool.h>
#include <stdlib.h>

#define BURST_NS (20 * NS_PER_MS)
/* Waking up on an idle core can cost as much as a round. Beyond this, a poll was answered. */
#define MAX_WAKING_NS UINT64_C(150000)

/* The thread's CPU time when its latest round ended, whichever sampler's that was. */
static _Thread_local uint64_t round_ended_ns;

struct pacing pacing_start(uint64_t mean_ms, uint64_t one_part_in)
{
    return (struct pacing){.mean_ms = mean_ms,
                           .budget = {.one_part_in = one_part_in, .burst_ns = BURST_NS},
                           .random = {(unsigned short)clock_now_ns()}};
}

void pacing_begin_round(struct pacing *pacing)
{
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    bool only_slept = cpu_ns - round_ended_ns < MAX_WAKING_NS;
    pacing->began_ns = only_slept ? round_ended_ns : cpu_ns - MAX_WAKING_NS;
}

int pacing_next_ms(struct pacing *pacing, uint64_t exempt_ns)
{
    round_ended_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    cost_budget_spend(&pacing->budget, round_ended_ns - pacing->began_ns - exempt_ns);
    uint64_t mean_ms = cost_budget_wait_ns(&pacing->budget, clock_now_ns()) / NS_PER_MS;
    mean_ms = mean_ms < pacing->mean_ms ? pacing->mean_ms : mean_ms;
    return (int)(mean_ms / 2 + nrand48(pacing->random) % (mean_ms + 1));
}

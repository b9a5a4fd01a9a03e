/* When a sampler runs next: at random, so never in step with the program, and within a budget. */
#ifndef OUTSIDE_PACING_H
#define OUTSIDE_PACING_H

#include "runtime/probe/base/cost_budget.h"

struct pacing {
    uint64_t mean_ms;
    struct cost_budget budget;
    uint64_t began_ns;
    unsigned short random[3];
};

/* The budget is one part in so many of a core. */
struct pacing pacing_start(uint64_t mean_ms, uint64_t one_part_in);
void pacing_begin_round(struct pacing *pacing);
/*
 * Charges the CPU time of the round and of waking up for it, less `exempt_ns`, and returns the
 * milliseconds until the next.
 */
int pacing_next_ms(struct pacing *pacing, uint64_t exempt_ns);

#endif

/*
 * Counts the goroutines by state, and by where they wait. It goes round the runtime's list within a
 * budget, new entries first, so a large population is as fresh as one round.
 */
#ifndef OUTSIDE_GO_POPULATION_H
#define OUTSIDE_GO_POPULATION_H

#include "runtime/outside/go/goroutines.h"
#include "runtime/probe/base/cost_budget.h"

struct go_population {
    /* The program's own goroutines. They hold once `is_whole` is set. */
    uint64_t in_state[GO_STATE_COUNT];
    bool is_whole;
    uint64_t age_ns; /* of the oldest reading; 0 if all are from the latest refresh */

    struct go_stacks *stacks;
    struct cost_budget budget;
    struct go_member *members;
    size_t count, capacity, cursor;
    uint64_t round_began_ns, previous_round_began_ns;
    struct {
        uint32_t count;
        const char *reason;
    } at_place[GO_MAX_PLACES];
};

/* `population` starts zeroed. */
void go_population_init(struct go_population *population, struct go_stacks *stacks);
void go_population_free(struct go_population *population);
void go_population_refresh(struct go_population *population);
/* Adds every place but those of locks, each with `elapsed_ns` for each goroutine there. */
void go_population_add_waits(const struct go_population *population, struct wait_table *waits,
                             uint64_t elapsed_ns);

#endif

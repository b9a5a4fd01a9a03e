/*
 * When to sample next: about sixty times a second while the program works, twice while it
 * sleeps, and less often wherever that would pass the budget.
 */
#ifndef RUBY_SAMPLING_PACE_H
#define RUBY_SAMPLING_PACE_H

#include <stdbool.h>

#include "runtime/probe/base/cost_budget.h"

/* What the latest sample saw. */
enum activity { NOTHING_RUNS, THREADS_CONTEND, GVL_IN_USE };

struct pace {
    struct cost_budget budget; /* of the sampling thread's CPU time */
    uint64_t counted_ns;       /* the time that all samples so far stand for */

    uint64_t last_ns, last_cpu_ns, own_cpu_ns;
    unsigned interval_ms, seed;
    bool program_works;
};

/* The time that one sample stands for. */
struct tick {
    uint64_t elapsed_ns;
    /* The part of it for which a thread that is now running can have run. */
    uint64_t running_ns;
    /* If not, all is as in the previous sample. */
    bool program_ran;
};

/* `program_cpu_ns` leaves out the calling thread. The first tick stands for no time. */
struct tick pace_begin(struct pace *pace, uint64_t program_cpu_ns);
/* Returns the ms until the next sample. */
int pace_end(struct pace *pace, enum activity activity);
/* The time until the next pace_begin is not counted. */
void pace_stop(struct pace *pace);

#endif

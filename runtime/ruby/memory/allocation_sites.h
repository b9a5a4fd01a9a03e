/* The allocations table, and the Ruby stack of a thread that is allocating. */
#ifndef RUBY_MEMORY_ALLOCATION_SITES_H
#define RUBY_MEMORY_ALLOCATION_SITES_H

#include "runtime/probe/base/cost_budget.h"
#include "runtime/probe/profiles/allocation_table.h"

/* A sampler's mean gap between samples, which follows what they cost. */
struct sampling_interval {
    _Atomic uint64_t *value;
    uint64_t least, most;
    struct cost_budget budget;
    uint64_t adapted_ns, spent_ns; /* when it last changed, and what samples have cost since */
};

extern struct allocation_table allocations;

void allocation_sites_init(struct stack_store *stacks);
/*
 * Counts a sample at the calling thread's stack, and returns its site in `allocations`. It calls
 * neither Ruby nor malloc. `began_ns` is when work on the sample began.
 */
uint32_t allocation_sites_add(struct sampling_interval *interval, const char *type,
                              uint64_t weight_bytes, uint64_t began_ns);
/* Call it now and then, so that the interval also shrinks when samples have become rare. */
void allocation_sites_adapt(struct sampling_interval *interval);
/* In the child of a fork. */
void allocation_sites_forked(void);

#endif

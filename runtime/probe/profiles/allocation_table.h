/*
 * The `allocations` table: sampled bytes by type and stack, and how many of them are still live.
 * Any thread may make any call, though not from a signal handler. Nothing here calls malloc.
 *
 *     allocation_table_init(&allocations, &stacks);
 *     agent->tables[TABLE_ALLOCATIONS] = &allocations.table;
 *     allocation_table_start(&allocations, true);                  as deep probes go on
 *     site = allocation_table_add(&allocations, type, stack, weight, 1);
 *     allocation_table_add_live(&allocations, site, weight);       now, or once it has survived
 *     allocation_table_add_live(&allocations, site, -weight);      when it is freed
 *
 * The table itself says `needs_deep` while it is stopped, and for how long it has counted.
 */
#ifndef PROBE_ALLOCATION_TABLE_H
#define PROBE_ALLOCATION_TABLE_H

#include "runtime/probe/base/stopwatch.h"
#include "runtime/probe/profiles/keyed_rows.h"
#include "runtime/probe/profiles/stack_store.h"

struct allocation_table {
    struct table table;
    const struct stack_store *stacks;
    struct keyed_rows rows;
    struct stopwatch counted;
    bool tracks_live;
    uint32_t generation;
    /* Optional, on the server's thread: why deep probes would not fill the table either. */
    const char *unavailable;
};

void allocation_table_init(struct allocation_table *allocations, const struct stack_store *stacks);
/* Without `tracks_live`, rows have no `live_bytes`. Starting twice is harmless. */
void allocation_table_start(struct allocation_table *allocations, bool tracks_live);
/* Keeps the counters, forgets the live bytes, and from now on ignores the sites given out so far.
 */
void allocation_table_stop(struct allocation_table *allocations);
/*
 * Counts samples that together stand for `weight_bytes`; see byte_sampling.h. `type` is copied and
 * may be NULL. Returns a site for allocation_table_add_live, or 0 while the table is stopped.
 */
uint32_t allocation_table_add(struct allocation_table *allocations, const char *type,
                              uint32_t stack, uint64_t weight_bytes, uint64_t samples);
/* Accepts 0, and a site from before a stop. */
void allocation_table_add_live(struct allocation_table *allocations, uint32_t site, int64_t bytes);
/* Stops, and forgets every row. The table can be used again. */
void allocation_table_clear(struct allocation_table *allocations);

#endif

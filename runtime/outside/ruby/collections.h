/*
 * Counts a Ruby's collections by reading its collector again and again. The totals are Ruby's own.
 * It keeps only the latest reason, so collections that fall between two reads are "unknown".
 */
#ifndef OUTSIDE_RUBY_COLLECTIONS_H
#define OUTSIDE_RUBY_COLLECTIONS_H

#include "runtime/probe/server/agent.h"
#include "runtime/ruby/reader/objspace.h"

struct ruby_collections {
    const struct ruby_vm *vm;
    struct collector *collector;
    int marking, sweeping;

    struct gc_stat last;
    bool started, marked, major;
    uint64_t fully_marked_ns;
    /* Before 3.3, Ruby does not split its time: how often a read found it in each phase. */
    uint64_t marking_reads, sweeping_reads, unsplit_ns;
    struct freshness clock;
};

void ruby_collections_init(struct ruby_collections *collections, const struct ruby_vm *vm,
                           struct agent *agent, struct collector *collector);
/* Returns how many collections have begun since the previous read. */
uint64_t ruby_collections_read(struct ruby_collections *collections);
void ruby_collections_describe(const struct ruby_collections *collections, struct agent *agent);

#endif

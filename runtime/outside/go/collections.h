/*
 * A Go program's collections. Their count and pauses are exact. The runtime keeps the times of the
 * latest cycle alone, so the marking of one that came and went between two reads is estimated.
 */
#ifndef OUTSIDE_GO_COLLECTIONS_H
#define OUTSIDE_GO_COLLECTIONS_H

#include "runtime/outside/go/pacer.h"
#include "runtime/probe/counters/collector.h"

/* The runtime's clock is CLOCK_MONOTONIC. */
struct go_cycle {
    uint64_t number, is_forced;
    uint64_t began_ns, marking_ns, marked_ns, ended_ns;
    uint64_t heap_at_end_bytes, heap_marked_bytes;
};

struct go_collections {
    const struct go_program *program;
    struct collector *collector;
    struct go_pacer pacer;  /* as of the latest collection or poll */
    uint64_t last_ended_ns; /* 0 if none has run */
    uint64_t cpu_ns;        /* the collector's, but for idle CPUs that it borrowed */
    bool has_estimates;

    uint64_t count, forced, read_ns;
    struct go_cycle under_way; /* as it was at the previous read; its number is 0 for none */
    uint64_t usual_marking_ns;
    double survival; /* the share of new objects that is expected to stay, or 0 */
};

/* Counts those that have run so far. */
void go_collections_init(struct go_collections *collections, const struct go_program *program,
                         struct collector *collector);
/* Counts those that have ended since. With `for_poll` it refreshes the sizes even if none has. */
void go_collections_read(struct go_collections *collections, bool for_poll);

#endif

/*
 * Collections under way, by the number that the log gives each. A concurrent cycle is spread over
 * many lines, with other collections between them; it is counted when it ends.
 */
#ifndef JVM_CYCLES_H
#define JVM_CYCLES_H

#include "runtime/jvm/counters/gc_totals.h"

enum { MAX_CYCLES = 8 };

struct cycle {
    bool open;
    int64_t id;
    const char *kind; /* NULL until the log has named it */
    char cause[CAUSE_BYTES];
    uint64_t began_ns, pause_ns, concurrent_ns, reclaimed_bytes, after_bytes;
    bool moved; /* it has got as far as updating references */
    bool aborted;
    bool precedes_mixed; /* G1 has garbage of the last marking left to collect after it */
};

struct cycles {
    struct gc_totals *totals;
    struct cycle all[MAX_CYCLES];
};

/* The open cycle with this number, or NULL. */
struct cycle *cycles_find(struct cycles *cycles, int64_t id);
/* The same, but opens it if need be, in the place of the oldest if there is no room. */
struct cycle *cycles_get(struct cycles *cycles, int64_t id, uint64_t at_ns);
void cycle_name(struct cycle *cycle, const char *kind, const char *cause);
void cycle_reclaimed(struct cycle *cycle, uint64_t bytes);
/* Counts it, if it has a name. `whole` says that what is left in the heap is about its live size.
 */
void cycles_close(struct cycles *cycles, struct cycle *cycle, uint64_t ended_ns, bool whole);

#endif

/* GC.stat and GC.latest_gc_info at one moment, whether Ruby told them or its memory did. */
#ifndef RUBY_READER_GC_STAT_H
#define RUBY_READER_GC_STAT_H

#include <stdbool.h>
#include <stdint.h>

/* In the order in which Ruby lets one hide those after it. */
enum major_by { BY_NOFREE, BY_OLDGEN, BY_SHADY, BY_FORCE, BY_OLDMALLOC, BY_NOTHING };
enum gc_by { BY_NEWOBJ, BY_MALLOC, BY_METHOD, BY_CAPI, BY_STRESS };
enum gc_state { GC_MARKING, GC_SWEEPING, GC_IDLE };

struct level {
    uint64_t value, limit;
};

/* Ruby has no C interface for these, so they are known only where its layout is. */
struct gc_flags {
    bool known;
    bool disabled, stress, untimed; /* GC.disable, GC.stress, GC.measure_total_time = false */
    bool collecting;                /* the program is stopped in the collector */
};

struct gc_stat {
    uint64_t count, major_count;
    /* Process CPU time. The split is 0 before 3.3. */
    uint64_t time_ns, marking_ns, sweeping_ns;
    uint64_t slots, live_slots, marked_slots, allocated_objects, freed_objects;
    struct level old_objects, shady_objects, malloc_bytes, oldmalloc_bytes;
    enum major_by major_by;
    enum gc_by gc_by;
    enum gc_state state;
    bool immediate_sweep;
    struct gc_flags flags;
};

enum { MAX_POOLS = 16, SMALLEST_SLOT_BYTES = 40 };

/* One size pool. A figure that this version does not keep is UINT64_MAX. */
struct pool_stat {
    uint64_t slot_bytes, slots, allocated_objects, freed_objects, forced_majors;
};

struct pool_stats {
    unsigned count;
    struct pool_stat pools[MAX_POOLS];
};

#endif

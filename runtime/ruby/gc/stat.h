/* GC.stat and GC.latest_gc_info at one moment, read in a way that is safe inside a collection. */
#ifndef RUBY_GC_STAT_H
#define RUBY_GC_STAT_H

#include <stdbool.h>
#include <stdint.h>

/* In the order in which Ruby lets one hide those after it. */
enum major_by { BY_NOFREE, BY_OLDGEN, BY_SHADY, BY_FORCE, BY_OLDMALLOC, BY_NOTHING };
enum gc_by { BY_NEWOBJ, BY_MALLOC, BY_METHOD, BY_CAPI, BY_STRESS };
enum gc_state { GC_MARKING, GC_SWEEPING, GC_IDLE };

struct level {
    uint64_t value, limit;
};

struct gc_stat {
    uint64_t count, major_count;
    /* Process CPU time. The split is 0 before 3.3. */
    uint64_t time_ms, marking_ms, sweeping_ms;
    uint64_t slots, live_slots, marked_slots, allocated_objects, freed_objects;
    struct level old_objects, shady_objects, malloc_bytes, oldmalloc_bytes;
    enum major_by major_by;
    enum gc_by gc_by;
    enum gc_state state;
    bool immediate_sweep;
};

/* False if this collector lacks a key, as MMTk does. Nothing else may be called then. */
bool gc_stat_init(void);
struct gc_stat gc_stat_read(void);
enum gc_state gc_stat_state(void);

#endif

/* The table `heaps`: a row for each space of the Java heap, and one for metaspace. */
#ifndef JVM_SPACES_H
#define JVM_SPACES_H

#include "runtime/jvm/counters/gc_totals.h"

enum space_id { EDEN, SURVIVOR, YOUNG_SPACE, OLD_SPACE, WHOLE_HEAP, METASPACE, SPACE_COUNT };

/* A figure that is not known is GCTOP_UNKNOWN. */
struct space {
    bool present;
    uint64_t used_bytes, committed_bytes, limit_bytes, live_bytes;
};

struct spaces {
    struct table table;
    struct gc_totals *totals;
    uint64_t heap_limit_bytes;
    bool lacks_eden; /* how much of it is in use */
    struct space all[SPACE_COUNT];
};

/* `heap_limit_bytes` may be 0, for what the counters say. */
void spaces_init(struct spaces *spaces, struct gc_totals *totals, uint64_t heap_limit_bytes);
/* Takes the rows from the JVM's memory pools, or from its counters if `pools` is NULL. */
void spaces_refresh(struct spaces *spaces, const struct space pools[SPACE_COUNT]);

#endif

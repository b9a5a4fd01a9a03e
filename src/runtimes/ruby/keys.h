/* The agent's own columns and gauges that the rules read. rules.c has their names. */
#ifndef RUNTIMES_RUBY_KEYS_H
#define RUNTIMES_RUBY_KEYS_H

enum ruby_key {
    SLOTS,
    FORCED_MAJORS,
    HOLD_NS,
    HOG_WAIT_NS,
    MALLOC_BYTES,
    OLDMALLOC_BYTES,
    OLD_OBJECTS,
    ALL_SLOTS,
    GC_DISABLED
};

#endif

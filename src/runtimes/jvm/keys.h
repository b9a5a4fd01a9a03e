/* The agent's own gauges and columns that the rules read; rules.c has their names. */
#ifndef RUNTIMES_JVM_KEYS_H
#define RUNTIMES_JVM_KEYS_H

#include "src/advice/rule_context.h"

enum key {
    HEAP_BYTES,
    EVACUATION_FAILURES,
    STALLS,
    STALL_NS,
    TIME_TO_SAFEPOINT_NS,
    SAFEPOINTS,
    HUMONGOUS_BYTES,
    METASPACE_BYTES,
    CLASSES,
    DIRECT_BYTES,
    PINNED_NS,
    CARRIERS,
    QUEUED_VIRTUAL_THREADS,
    THREAD_DELAY_NS,
    CLASS_NAME,
    CLASSES_LOADED
};

/* The agent declares this one table. */
#define TABLE_CLASSES TABLE_AGENT

#define PUT_IT " Add this to the JVM's options, after any that it replaces."

#endif

/*
 * The cyclic collector and the object allocator. CPython counts its collections but does not time
 * them, so the time is sampled: each look stands for the time since the one before.
 */
#ifndef PYTHON_COLLECTIONS_H
#define PYTHON_COLLECTIONS_H

#include "runtime/outside/python/interpreter.h"
#include "runtime/probe/counters/collector.h"

enum { GENERATIONS = 3 };

extern const char *const python_generation_names[GENERATIONS];

struct python_collections {
    struct python *python;
    struct collector *collector;

    bool is_enabled;
    struct python_generation {
        uint64_t collections, collected, uncollectable, threshold, pending, time_ns;
        int reason, phase;
    } generations[GENERATIONS];
    size_t latest_generation;
    struct python_gil gil;
    uint64_t gil_held_ns, sampled_ns, looked_ns;
    /* pymalloc's arenas and the pools in use in them; GCTOP_UNKNOWN where they cannot be read. */
    uint64_t arena_bytes, pool_bytes;
};

void python_collections_init(struct python_collections *collections, struct python *python,
                             struct collector *collector);
/* Reads the counts. A look that is not at a random moment is no sample of time. */
void python_collections_read(struct python_collections *collections, bool is_sample);
void python_collections_read_arenas(struct python_collections *collections);

#endif

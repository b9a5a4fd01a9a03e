/*
 * An array in which each item keeps its place while it lives, as the rows of a table must. An item
 * begins with a uint64_t id, which its owner sets to 0 to vacate the slot.
 */
#ifndef PROBE_SLOTS_H
#define PROBE_SLOTS_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_SLOTS = 16384 };

struct slots {
    void *items; /* from malloc; it moves as the array grows */
    size_t count, capacity;
    size_t cursor;
};

/* The item with that id, else a vacant one, else NULL if there is no room. */
void *slots_find(struct slots *slots, size_t item_bytes, uint64_t id);

#endif

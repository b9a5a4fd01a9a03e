/*
 * A process's private heap, under a generational mark-and-sweep collector. Cells never change once
 * made, so an old cell cannot point to a young one, and a minor collection needs no write barrier:
 * it just leaves the marks of the last collection in place.
 */
#ifndef EXAMPLE_HEAP_H
#define EXAMPLE_HEAP_H

#include <gctop.h>

/* A cell's number. 0 is the empty list. */
typedef uint32_t list;

struct cell {
    list rest;
    uint32_t moves_to;
    bool in_use, marked;
    uint32_t buffer_bytes;
    char *buffer; /* outside the heap, and freed with the cell */
    uint64_t value;
    gctop_allocation sample; /* 0 for most */
};

struct heap {
    struct cell *cells;
    uint32_t capacity, used, old, old_limit, minors;
    list vacant;
    size_t new_buffer_bytes, unreported_bytes;
    list state, scratch; /* the roots */
    const char *name;
    gctop_heap *probe;
};

/* Tells gctop about the collector. Once, before any heap is made. */
void heap_explain(void);
void heap_init(struct heap *heap, const char *id, const char *name);
/* Puts a value, with a buffer of that size, on the front of one of the heap's roots. */
void heap_push(struct heap *heap, list *root, uint64_t value, uint32_t buffer_bytes,
               const char *site);
/* Collects, and shrinks the heap to what is live. */
void heap_hibernate(struct heap *heap);
/* Reports sizes. Once a turn is enough, and keeps counting out of the allocator's way. */
void heap_report(struct heap *heap);
size_t heap_bytes(const struct heap *heap);

#endif

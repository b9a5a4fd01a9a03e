/*
 * Finds the live items of a slab by a hash of their names. It grows by one bucket at a time (linear
 * hashing), so no call takes long. Every call needs slab_lock.
 */
#ifndef PROBE_SLAB_INDEX_H
#define PROBE_SLAB_INDEX_H

#include "runtime/probe/base/slab.h"

struct slab_index {
    const struct slab *slab;
    uint64_t (*hash)(const void *item);
    bool (*same)(const void *a, const void *b);
    uint32_t *buckets;
    size_t bucket_count, item_count;
};

/* False, and the item is not added, if the same one is there or there is no memory. */
bool slab_index_add(struct slab_index *index, void *item);
/* The item must have been added. */
void slab_index_remove(struct slab_index *index, void *item);

#endif

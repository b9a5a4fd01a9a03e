/* Finds rows from the numbers in a row cache, without reading the table. */
#ifndef PROBE_CACHE_SEARCH_H
#define PROBE_CACHE_SEARCH_H

#include "runtime/probe/ranking/row_cache.h"
#include "runtime/probe/ranking/top_rows.h"

/* Offers every row that may be among the best, for a sort by numbers. False if memory ran out. */
bool cache_search_top(struct row_cache *cache, struct top_rows *top);

/* A set of values of row_id_hash. */
struct id_hashes {
    uint64_t bits[65536 / 64];
};

static inline void id_hashes_add(struct id_hashes *hashes, uint16_t hash)
{
    hashes->bits[hash / 64] |= UINT64_C(1) << hash % 64;
}

static inline bool id_hashes_has(const struct id_hashes *hashes, uint16_t hash)
{
    return hashes->bits[hash / 64] >> hash % 64 & 1;
}

/* The first slot from `slot` on whose id may be in the set, or NO_SLOT. */
size_t cache_search_ids(const struct row_cache *cache, const struct id_hashes *hashes, size_t slot);

#endif

/* The sampled blocks that have not been freed yet, by address. Nothing here takes a lock. */
#ifndef NATIVE_BLOCKS_H
#define NATIVE_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { FILTER_BITS = 16, BLOCK_WAYS = 16, BLOCK_BUCKETS = (1 << FILTER_BITS) / BLOCK_WAYS };

struct sample {
    uint32_t token;
    uint32_t weight; /* in units of WEIGHT_UNIT_BYTES */
};

enum { WEIGHT_UNIT_BYTES = 64 };

/* Zeroed memory is a valid start. */
struct blocks {
    /* How many blocks have each hash, so that nearly every free looks at just one byte. */
    _Atomic uint8_t filter[1 << FILTER_BITS];
    struct block {
        _Atomic uintptr_t address;
        struct sample sample;
    } buckets[BLOCK_BUCKETS][BLOCK_WAYS];
};

static inline uint32_t blocks_hash(uintptr_t address)
{
    return (uint32_t)address * UINT32_C(0x9e3779b1) >> (32 - FILTER_BITS);
}

static inline bool blocks_may_have(const struct blocks *blocks, const void *address)
{
    return ((const uint8_t *)blocks->filter)[blocks_hash((uintptr_t)address)];
}

/* A place for the block, whose sample the caller then fills in; or NULL if its bucket is full. */
struct sample *blocks_add(struct blocks *blocks, const void *address);
/* Its token is 0 if the block was not there. */
struct sample blocks_remove(struct blocks *blocks, const void *address);
void blocks_clear(struct blocks *blocks);

#endif

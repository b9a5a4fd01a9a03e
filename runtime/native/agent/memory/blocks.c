#include "runtime/native/agent/memory/blocks.h"

#include <stddef.h>

struct sample *blocks_add(struct blocks *blocks, const void *address)
{
    uint32_t hash = blocks_hash((uintptr_t)address);
    struct block *bucket = blocks->buckets[hash / BLOCK_WAYS];
    for (struct block *block = bucket; block < bucket + BLOCK_WAYS; block++) {
        uintptr_t vacant = 0;
        if (block->address ||
            !atomic_compare_exchange_strong(&block->address, &vacant, (uintptr_t)address))
            continue;
        atomic_fetch_add(&blocks->filter[hash], 1);
        return &block->sample;
    }
    return NULL;
}

static bool vacate(struct blocks *blocks, struct block *block, uintptr_t address)
{
    if (!address || !atomic_compare_exchange_strong(&block->address, &address, 0))
        return false;
    atomic_fetch_sub(&blocks->filter[blocks_hash(address)], 1);
    return true;
}

struct sample blocks_remove(struct blocks *blocks, const void *address)
{
    struct block *bucket = blocks->buckets[blocks_hash((uintptr_t)address) / BLOCK_WAYS];
    for (struct block *block = bucket; block < bucket + BLOCK_WAYS; block++) {
        if (block->address != (uintptr_t)address)
            continue;
        struct sample sample = block->sample;
        if (vacate(blocks, block, (uintptr_t)address))
            return sample;
    }
    return (struct sample){.token = 0};
}

void blocks_clear(struct blocks *blocks)
{
    for (size_t bucket = 0; bucket < BLOCK_BUCKETS; bucket++)
        for (size_t way = 0; way < BLOCK_WAYS; way++)
            vacate(blocks, &blocks->buckets[bucket][way], blocks->buckets[bucket][way].address);
}

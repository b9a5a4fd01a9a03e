/*
 * Picks allocations at random, by their bytes, and follows them until they are freed. Each thread
 * counts down to its next sample. While nobody listens it counts down all the same, to its next
 * look at whether that has changed.
 */
#ifndef NATIVE_SAMPLER_H
#define NATIVE_SAMPLER_H

#include "runtime/native/agent/memory/blocks.h"
#include "runtime/native/agent/process/tracker.h"

extern HIDDEN THREAD_LOCAL uint64_t sampler_countdown_bytes;
/* NULL while no block is followed. */
extern HIDDEN struct blocks *sampler_blocks;

/* If it is true, the caller must ask for the allocation's weight. */
static inline bool sampler_is_due(size_t size)
{
#ifdef __x86_64__
    /* A compiler would load, subtract and store, and every malloc would pay for it. */
    bool borrowed;
    __asm__("subq %2, %0" : "+m"(sampler_countdown_bytes), "=@ccc"(borrowed) : "r"(size));
    return __builtin_expect(borrowed, false);
#else
    return __builtin_sub_overflow(sampler_countdown_bytes, size, &sampler_countdown_bytes);
#endif
}

static inline bool sampler_may_follow(const void *address)
{
    const struct blocks *blocks = __atomic_load_n(&sampler_blocks, __ATOMIC_RELAXED);
    return __builtin_expect(blocks && blocks_may_have(blocks, address), false);
}

/* How many bytes an allocation that is due stands for; 0 if it is no sample after all. */
uint64_t sampler_weigh(size_t size);
/* Counts a sample once it has been allocated. Returns the address, which may be NULL. */
void *sampler_allocated(void *address, size_t size, uint64_t weight_bytes);
/* To be called before the block is freed, while no other can have its address. */
void sampler_freeing(const void *address);

#endif

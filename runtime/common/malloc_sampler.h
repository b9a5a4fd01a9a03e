/*
 * The native agent samples the bytes that pass through malloc, also in a process that it leaves to
 * another agent. That agent finds MALLOC_SAMPLER_ENTRY with dlsym, and listens.
 */
#ifndef COMMON_MALLOC_SAMPLER_H
#define COMMON_MALLOC_SAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MALLOC_SAMPLER_ENTRY "gctop_native_sample_malloc"

/* Both functions run inside the allocator, on any thread. What they allocate is not sampled. */
struct malloc_listener {
    _Atomic uint64_t interval_bytes; /* the mean gap between samples; it may change at any time */
    /* The block stands for `weight_bytes`. Returns a token for `freed`, or 0 not to follow it. */
    uint32_t (*allocated)(size_t size, uint64_t weight_bytes);
    /* A realloc counts as a free and an allocation. */
    void (*freed)(uint32_t token, uint64_t weight_bytes);
};

/*
 * The listener must stay valid for good. NULL stops the sampling and forgets the blocks that are
 * being followed, without calling `freed`; so does a fork, in the child. It returns false if the
 * program's calls do not reach the sampler, or a sanitizer is loaded.
 */
__attribute__((visibility("default"))) bool
gctop_native_sample_malloc(const struct malloc_listener *listener);

#endif

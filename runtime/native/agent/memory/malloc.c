/*
 * malloc and its family. Each call goes on to the allocator that the program would have used.
 * Unless it is sampled it does so by a jump, and leaves no frame of ours for a sanitizer to report.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "runtime/native/agent/memory/sampler.h"
#include "runtime/native/agent/process/real.h"

static void find_all(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters. */

/* The next definition of a function. It starts as a stub that finds them all. */
#define NEXT(type, name, parameters, arguments)                                                    \
    static type find_##name parameters;                                                            \
    static type(*next_##name) parameters = find_##name;                                            \
    static type find_##name parameters                                                             \
    {                                                                                              \
        find_all();                                                                                \
        return next_##name arguments;                                                              \
    }

/* Defines `allocate_name`, for a function that returns a new block of `bytes`. */
#define ALLOCATOR(name, parameters, arguments, bytes)                                              \
    NEXT(void *, name, parameters, arguments)                                                      \
    __attribute__((noinline)) static void *sample_##name parameters                                \
    {                                                                                              \
        uint64_t weight_bytes = sampler_weigh(bytes);                                              \
        if (!weight_bytes)                                                                         \
            return next_##name arguments;                                                          \
        return sampler_allocated(next_##name arguments, bytes, weight_bytes);                      \
    }                                                                                              \
    static inline void *allocate_##name parameters                                                 \
    {                                                                                              \
        if (sampler_is_due(bytes))                                                                 \
            return sample_##name arguments;                                                        \
        return next_##name arguments;                                                              \
    }

#define HOOK(name, parameters, arguments, bytes)                                                   \
    ALLOCATOR(name, parameters, arguments, bytes)                                                  \
    EXPORT void *name parameters                                                                   \
    {                                                                                              \
        return allocate_##name arguments;                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
HOOK(malloc, (size_t size), (size), size)
HOOK(calloc, (size_t count, size_t size), (count, size), count * size)
HOOK(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
HOOK(memalign, (size_t alignment, size_t size), (alignment, size), size)
HOOK(valloc, (size_t size), (size), size)
ALLOCATOR(realloc, (void *block, size_t size), (block, size), size)
NEXT(int, posix_memalign, (void **block, size_t alignment, size_t size), (block, alignment, size))
// clang-format on

static void find_free(void *block);
static void (*next_free)(void *block) = find_free;

static void find_free(void *block)
{
    find_all();
    next_free(block);
}

/*
 * dlsym allocates only when it fails. It frees the message of an earlier failure, but there can be
 * none before the first allocation.
 */
static void find_all(void)
{
#define FIND(name) next_##name = dlsym(RTLD_NEXT, #name)
    FIND(free);
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(aligned_alloc);
    FIND(memalign);
    FIND(posix_memalign);
    FIND(valloc);
    real_require();
}

__attribute__((noinline)) static void free_followed(void *block)
{
    sampler_freeing(block);
    next_free(block);
}

EXPORT void free(void *block)
{
    if (sampler_may_follow(block))
        free_followed(block);
    else
        next_free(block);
}

EXPORT void *realloc(void *block, size_t size)
{
    if (sampler_may_follow(block))
        sampler_freeing(block);
    return allocate_realloc(block, size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    uint64_t weight_bytes = sampler_is_due(size) ? sampler_weigh(size) : 0;
    if (!weight_bytes)
        return next_posix_memalign(block, alignment, size);
    int error = next_posix_memalign(block, alignment, size);
    if (!error)
        sampler_allocated(*block, size, weight_bytes);
    return error;
}

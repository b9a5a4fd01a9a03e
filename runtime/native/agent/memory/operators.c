/*
 * C++'s new and delete call malloc and free, unless an allocator such as jemalloc has its own. Only
 * then are they hooked, together with its mallocx family, in the modules loaded at the start. They
 * are not exported: a plug-in with a private operator new would then be bound to ours instead.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "runtime/native/agent/memory/imports.h"
#include "runtime/native/agent/memory/sampler.h"
#include "runtime/native/agent/process/exclusions.h"

// clang-format off
#define ALLOCATING(X) X(mallocx) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define FREEING(X) X(dallocx) X(sdallocx) X(rallocx) \
    X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) \
    X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
// clang-format on

/* All take a size or a block, and up to two more words, which pass through in their registers. */
typedef void *entry_point(uintptr_t first, uintptr_t second, uintptr_t third);

__attribute__((noinline)) static void *sample(uintptr_t size, uintptr_t second, uintptr_t third,
                                              entry_point *next)
{
    uint64_t weight_bytes = sampler_weigh(size);
    void *block = next(size, second, third);
    return weight_bytes ? sampler_allocated(block, size, weight_bytes) : block;
}

__attribute__((noinline)) static void *free_followed(uintptr_t block, uintptr_t second,
                                                     uintptr_t third, entry_point *next)
{
    sampler_freeing((void *)block);
    return next(block, second, third);
}

#define DEFINE_HOOK(name, condition, slow_path)                                                    \
    static entry_point *next##name;                                                                \
    static void *hook##name(uintptr_t first, uintptr_t second, uintptr_t third)                    \
    {                                                                                              \
        if (condition)                                                                             \
            return slow_path(first, second, third, next##name);                                    \
        return next##name(first, second, third);                                                   \
    }
#define DEFINE_ALLOCATING(name) DEFINE_HOOK(name, sampler_is_due(first), sample)
#define DEFINE_FREEING(name) DEFINE_HOOK(name, sampler_may_follow((void *)first), free_followed)

ALLOCATING(DEFINE_ALLOCATING)
FREEING(DEFINE_FREEING)

/* The allocator's module, if it is not the C library. */
static const struct link_map *allocator;

static const struct link_map *module_of(void *address)
{
    struct dl_find_object found;
    return address && _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static void *take_over(const char *symbol, entry_point **next, entry_point *hook)
{
    void *definition = dlsym(RTLD_DEFAULT, symbol);
    if (module_of(definition) != allocator)
        return NULL;
    *next = definition;
    return hook;
}

/* The allocator's new may call its own malloc by name, and must not be counted again there. */
static void *bypass_hook(const char *symbol)
{
    bool allocates = strcmp(symbol, "malloc") == 0 || strcmp(symbol, "aligned_alloc") == 0 ||
                     strcmp(symbol, "memalign") == 0 || strcmp(symbol, "posix_memalign") == 0;
    return allocates ? dlsym(RTLD_NEXT, symbol) : NULL;
}

/* No table, whose pointers every program would have to relocate as it starts. */
static void *find_hook(const char *symbol, uintptr_t bias)
{
#define MATCH(name)                                                                                \
    if (strcmp(symbol, #name) == 0)                                                                \
        return take_over(symbol, &next##name, hook##name);
    if (bias == allocator->l_addr)
        return bypass_hook(symbol);
    if (strncmp(symbol, "_Zn", 3) != 0 && strncmp(symbol, "_Zd", 3) != 0 &&
        !strstr(symbol, "allocx"))
        return NULL;
    ALLOCATING(MATCH)
    FREEING(MATCH)
    return NULL;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): each is NULL in a program that has none. */
EXPORT __attribute__((weak)) entry_point _Znwm, mallocx;

__attribute__((constructor)) static void hook_allocator(void)
{
    if (!_Znwm && !mallocx)
        return;
    allocator = module_of(dlsym(RTLD_NEXT, "malloc"));
    if (allocator == module_of(dlsym(RTLD_NEXT, "gnu_get_libc_version")) ||
        exclusions_checks_memory() || !tracker_is_wanted())
        return;
    imports_redirect(find_hook);
    dlerror();
}

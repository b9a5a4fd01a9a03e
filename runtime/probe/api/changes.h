/*
 * Which items of a slab have changed since the server last looked. Each item has a flag beside its
 * counters, so all but the first change between two polls cost one comparison.
 */
#ifndef PROBE_CHANGES_H
#define PROBE_CHANGES_H

#include "runtime/probe/base/slab.h"

enum { PREFETCH_WORDS = 16 };

struct changes {
    count_t words[SLAB_MAX_ITEMS / 64];
};

static inline bool changes_are_reported(const atomic_bool *flag)
{
    /* The change comes first. The row cache allows for a processor that reorders the two. */
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(flag, memory_order_relaxed);
}

static inline void changes_report(struct changes *changes, const struct slab_item *item,
                                  atomic_bool *flag)
{
    atomic_store_explicit(flag, true, memory_order_relaxed);
    atomic_fetch_or(&changes->words[item->slot / 64], UINT64_C(1) << item->slot % 64);
}

/* A table's take_changes. The flag lies `flag_offset` bytes into each item. Needs the pin. */
static inline uint64_t changes_take(struct changes *changes, const struct slab *slab,
                                    size_t flag_offset, size_t word)
{
    /* Words are taken in order, and the items that changed lie far apart. */
    size_t ahead = (word + PREFETCH_WORDS) % LENGTH(changes->words);
    for (uint64_t left = atomic_load(&changes->words[ahead]); left; left &= left - 1) {
        char *item = (char *)slab_item_at(slab, ahead * 64 + __builtin_ctzll(left));
        __builtin_prefetch(item, 1);
        __builtin_prefetch(item + slab->item_bytes - 1);
    }
    if (!count_get(&changes->words[word]))
        return 0;
    uint64_t changed = atomic_exchange(&changes->words[word], 0);
    for (uint64_t left = changed; left; left &= left - 1) {
        /* An item that is not published may be being zeroed for its next use. */
        char *item = slab_at(slab, word * 64 + __builtin_ctzll(left));
        if (item)
            atomic_store_explicit((atomic_bool *)(item + flag_offset), false, memory_order_relaxed);
    }
    return changed;
}

#endif

/*
 * Bounded pools for libgctop's heaps, locks and names. They take memory from mmap, so a runtime's
 * allocator may itself use counted locks and a conservative collector does not scan them.
 *
 * One mutex guards all pools, and is only ever held for a moment. The server reads them without
 * it: it pins them instead, and what is retired meanwhile stays as it is until the pin is lifted.
 */
#ifndef PROBE_SLAB_H
#define PROBE_SLAB_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/probe/base/count.h"

enum { SLAB_CHUNK_ITEMS = 4096, SLAB_MAX_ITEMS = 1 << 21, SLAB_MAX_BLOCK_BYTES = 320 };

/* The first member of whatever lives in a slab. */
struct slab_item {
    count_t serial; /* 0 unless published */
    uint32_t slot;
    uint32_t next; /* a slot + 1, or 0: in the slab's own lists, or while it lives in an index */
};

struct slab {
    size_t item_bytes, limit;
    /* Optional: runs before a retired item is freed, with the mutex and no pin. False keeps it. */
    bool (*dispose)(void *item);
    size_t live;
    _Atomic size_t slots;
    uint32_t vacant, retired;
    struct slab *next_with_retired;
    char *chunks[SLAB_MAX_ITEMS / SLAB_CHUNK_ITEMS];
};

/* Zeroed memory that costs nothing until it is touched, or NULL. Freed by munmap. */
void *slab_map(size_t bytes);

void slab_lock(void);
void slab_unlock(void);
/* Its address alone. */
const void *slab_mutex(void);
void slab_pin(void);
void slab_unpin(void);
/* In the child of a fork that was made with the mutex held: lifts the pin and unlocks. */
void slab_unlock_in_child(void);

/* These need the mutex. */
/* A zeroed item, or NULL. */
void *slab_take(struct slab *slab);
/* Lets the server see an item, once it is filled in. */
void slab_publish(void *item);
void slab_retire(struct slab *slab, void *item);
/*
 * Zeroed blocks of up to SLAB_MAX_BLOCK_BYTES, with no header; NULL if there is no memory.
 * Freeing ignores the pin, so it is for `dispose`, or for what the server has never seen.
 */
void *slab_alloc(size_t bytes);
void slab_free(void *block, size_t bytes);
/* A name as it is sent (see utf8.h), cut to 255 bytes, in such a block. All three accept NULL. */
const char *slab_copy_text(const char *text);
void slab_free_text(const char *text);
void slab_retire_text(const char *text);

static inline struct slab_item *slab_item_at(const struct slab *slab, size_t slot)
{
    return (struct slab_item *)(slab->chunks[slot / SLAB_CHUNK_ITEMS] +
                                slot % SLAB_CHUNK_ITEMS * slab->item_bytes);
}

/* The published item in a slot below `slots`, or NULL. Needs the mutex or the pin. */
static inline void *slab_at(const struct slab *slab, size_t slot)
{
    struct slab_item *item = slab_item_at(slab, slot);
    return atomic_load_explicit(&item->serial, memory_order_acquire) ? item : NULL;
}

#endif

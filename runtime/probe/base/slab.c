#include "runtime/probe/base/slab.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/probe/base/utf8.h"

enum { ARENA_BYTES = 256 << 10 };

struct retired_text {
    struct slab_item item;
    const char *text;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool pinned;
static struct slab *with_retired;
static uint64_t last_serial;

static const size_t block_sizes[] = {8, 16, 32, 48, 64, 128, SLAB_MAX_BLOCK_BYTES};
static void *free_blocks[LENGTH(block_sizes)];
static char *arena;
static size_t arena_left;

void *slab_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* A huge page would make 2 MiB resident for the first byte that is used. */
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

const void *slab_mutex(void)
{
    return &mutex;
}

void slab_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void slab_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void slab_unlock_in_child(void)
{
    pinned = false;
    slab_unlock();
}

void *slab_take(struct slab *slab)
{
    size_t slot = slab->vacant ? slab->vacant - 1 : slab->slots;
    if (slab->live >= slab->limit || slot == SLAB_MAX_ITEMS)
        return NULL;
    char **chunk = &slab->chunks[slot / SLAB_CHUNK_ITEMS];
    if (!*chunk && !(*chunk = slab_map(SLAB_CHUNK_ITEMS * slab->item_bytes)))
        return NULL;
    struct slab_item *item = slab_item_at(slab, slot);
    if (slab->vacant) {
        slab->vacant = item->next;
        memset(item + 1, 0, slab->item_bytes - sizeof *item);
    } else {
        item->slot = slot;
        slab->slots = slot + 1;
    }
    slab->live++;
    return item;
}

void slab_publish(void *item)
{
    atomic_store(&((struct slab_item *)item)->serial, ++last_serial);
}

static void reclaim(struct slab *slab, struct slab_item *item)
{
    if (slab->dispose && !slab->dispose(item))
        return;
    count_set(&item->serial, 0);
    item->next = slab->vacant;
    slab->vacant = item->slot + 1;
    slab->live--;
}

void slab_retire(struct slab *slab, void *thing)
{
    struct slab_item *item = thing;
    if (!pinned) {
        reclaim(slab, item);
        return;
    }
    if (!slab->retired) {
        slab->next_with_retired = with_retired;
        with_retired = slab;
    }
    item->next = slab->retired;
    slab->retired = item->slot + 1;
}

void slab_pin(void)
{
    slab_lock();
    pinned = true;
    slab_unlock();
}

void slab_unpin(void)
{
    for (bool more = true; more;) {
        slab_lock();
        pinned = false;
        for (int batch = 0; with_retired && batch < 64; batch++) {
            struct slab *slab = with_retired;
            struct slab_item *item = slab_item_at(slab, slab->retired - 1);
            if (!(slab->retired = item->next))
                with_retired = slab->next_with_retired;
            reclaim(slab, item);
        }
        more = with_retired;
        slab_unlock();
    }
}

static size_t size_class(size_t bytes)
{
    size_t i = 0;
    while (block_sizes[i] < bytes)
        i++;
    return i;
}

void *slab_alloc(size_t bytes)
{
    size_t i = size_class(bytes);
    void *block = free_blocks[i];
    if (block) {
        free_blocks[i] = *(void **)block;
        return memset(block, 0, block_sizes[i]);
    }
    if (arena_left < block_sizes[i]) {
        arena = slab_map(ARENA_BYTES);
        arena_left = arena ? ARENA_BYTES : 0;
    }
    if (!arena)
        return NULL;
    arena_left -= block_sizes[i];
    return arena + ARENA_BYTES - arena_left - block_sizes[i];
}

void slab_free(void *block, size_t bytes)
{
    size_t i = size_class(bytes);
    *(void **)block = free_blocks[i];
    free_blocks[i] = block;
}

const char *slab_copy_text(const char *text)
{
    char sent[256];
    size_t bytes = text ? utf8_copy(sent, sizeof sent, text) + 1 : 0;
    char *copy = text ? slab_alloc(bytes) : NULL;
    return copy ? memcpy(copy, sent, bytes) : NULL;
}

void slab_free_text(const char *text)
{
    if (text)
        slab_free((char *)text, strlen(text) + 1);
}

static bool dispose_text(void *item)
{
    slab_free_text(((struct retired_text *)item)->text);
    return true;
}

void slab_retire_text(const char *text)
{
    static struct slab texts = {.item_bytes = sizeof(struct retired_text),
                                .limit = SLAB_MAX_ITEMS,
                                .dispose = dispose_text};
    struct retired_text *retired = text ? slab_take(&texts) : NULL;
    if (retired) {
        retired->text = text;
        slab_retire(&texts, retired);
    }
}

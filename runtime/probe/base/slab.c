#include "runtime/probe/base/slab.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/probe/base/utf8.h"

struct text {
    struct slab_item item;
    char bytes[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool pinned;
static struct slab *with_retired;
static uint64_t last_serial;

/* Short names are the many, so they get several pools. The item's serial notes which it is in. */
static const size_t text_room[] = {16, 16, 16, 48, 48, 112, 256};
static struct slab texts[LENGTH(text_room)];

void *slab_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* A huge page would make 2 MiB resident for the first byte that is used. */
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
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
    struct slab_item *item = slab->vacant;
    size_t slot = slab->slots;
    if (slab->live >= slab->limit || (!item && slot == SLAB_MAX_ITEMS))
        return NULL;
    if (item) {
        slab->vacant = item->next;
        memset(item + 1, 0, slab->item_bytes - sizeof *item);
    } else {
        char **chunk = &slab->chunks[slot / SLAB_CHUNK_ITEMS];
        if (!*chunk && !(*chunk = slab_map(SLAB_CHUNK_ITEMS * slab->item_bytes)))
            return NULL;
        item = (struct slab_item *)(*chunk + slot % SLAB_CHUNK_ITEMS * slab->item_bytes);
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
    slab->vacant = item;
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
    slab->retired = item;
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
            struct slab_item *item = slab->retired;
            if (!(slab->retired = item->next))
                with_retired = slab->next_with_retired;
            reclaim(slab, item);
        }
        more = with_retired;
        slab_unlock();
    }
}

const char *slab_copy_text(const char *original)
{
    char valid[256];
    size_t length = utf8_copy(valid, sizeof valid, original);
    for (size_t pool = 0; pool < LENGTH(texts); pool++) {
        if (length >= text_room[pool])
            continue;
        texts[pool].item_bytes = sizeof(struct text) + text_room[pool];
        texts[pool].limit = SLAB_MAX_ITEMS;
        struct text *text = slab_take(&texts[pool]);
        if (text) {
            count_set(&text->item.serial, pool);
            return memcpy(text->bytes, valid, length);
        }
    }
    return NULL;
}

void slab_retire_text(const char *bytes)
{
    if (!bytes)
        return;
    struct text *text = (struct text *)(bytes - offsetof(struct text, bytes));
    slab_retire(&texts[count_get(&text->item.serial)], text);
}

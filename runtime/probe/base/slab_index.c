#include "runtime/probe/base/slab_index.h"

enum { ITEMS_PER_BUCKET = 2, MAX_BUCKETS = SLAB_MAX_ITEMS / ITEMS_PER_BUCKET };

/* The largest power of two that is at most the number of buckets. */
static size_t whole_round(const struct slab_index *index)
{
    return (size_t)1 << (63 - __builtin_clzll(index->bucket_count));
}

static uint32_t *bucket_of(const struct slab_index *index, const void *item)
{
    size_t round = whole_round(index), bucket = index->hash(item) & (2 * round - 1);
    return &index->buckets[bucket < index->bucket_count ? bucket : bucket - round];
}

static void push(uint32_t *bucket, struct slab_item *item)
{
    item->next = *bucket;
    *bucket = item->slot + 1;
}

static void split_next_bucket(struct slab_index *index)
{
    uint32_t *bucket = &index->buckets[index->bucket_count - whole_round(index)], next = *bucket;
    *bucket = 0;
    index->bucket_count++;
    while (next) {
        struct slab_item *item = slab_item_at(index->slab, next - 1);
        next = item->next;
        push(bucket_of(index, item), item);
    }
}

bool slab_index_add(struct slab_index *index, void *item)
{
    if (!index->buckets) {
        if (!(index->buckets = slab_map(MAX_BUCKETS * sizeof *index->buckets)))
            return false;
        index->bucket_count = 1;
    }
    uint32_t *bucket = bucket_of(index, item);
    for (uint32_t next = *bucket; next; next = slab_item_at(index->slab, next - 1)->next)
        if (index->same(item, slab_item_at(index->slab, next - 1)))
            return false;
    push(bucket, item);
    if (++index->item_count > ITEMS_PER_BUCKET * index->bucket_count)
        split_next_bucket(index);
    return true;
}

void slab_index_remove(struct slab_index *index, void *thing)
{
    struct slab_item *item = thing;
    uint32_t *link = bucket_of(index, item);
    while (*link != item->slot + 1)
        link = &slab_item_at(index->slab, *link - 1)->next;
    *link = item->next;
    index->item_count--;
}

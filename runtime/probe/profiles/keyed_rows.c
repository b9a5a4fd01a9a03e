#include "runtime/probe/profiles/keyed_rows.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/probe/base/slab.h"

enum { EVICTION_TRIES = 32 };

struct keyed_storage {
    uint32_t buckets[MAX_KEYED_ROWS]; /* the first slot of each chain, or 0 */
    char rows[];
};

static size_t storage_bytes(const struct keyed_rows *rows)
{
    return sizeof(struct keyed_storage) + MAX_KEYED_ROWS * rows->row_bytes;
}

static struct keyed_row *row_at(const struct keyed_rows *rows, size_t slot)
{
    return (struct keyed_row *)(rows->storage->rows + slot * rows->row_bytes);
}

void *keyed_rows_at(const struct keyed_rows *rows, size_t slot)
{
    return slot < rows->count ? row_at(rows, slot) : NULL;
}

size_t keyed_rows_slot(const struct keyed_rows *rows, const void *row)
{
    return ((const char *)row - rows->storage->rows) / rows->row_bytes;
}

static uint32_t *link_to(const struct keyed_rows *rows, uint64_t key)
{
    uint32_t *link = &rows->storage->buckets[key % MAX_KEYED_ROWS];
    for (struct keyed_row *row; *link && (row = row_at(rows, *link))->key != key;)
        link = &row->next;
    return link;
}

void *keyed_rows_find(const struct keyed_rows *rows, uint64_t key)
{
    uint32_t slot = rows->storage ? *link_to(rows, key) : 0;
    return slot ? row_at(rows, slot) : NULL;
}

/* A vacant slot, or 0. */
static size_t make_room(struct keyed_rows *rows, uint64_t now_ns)
{
    if (rows->count < MAX_KEYED_ROWS)
        return rows->count++;
    for (int tries = 0; tries < EVICTION_TRIES; tries++) {
        size_t slot = 1 + rows->next_to_evict++ % (MAX_KEYED_ROWS - 1);
        struct keyed_row *row = row_at(rows, slot);
        if ((int64_t)(now_ns - row->used_ns) > (int64_t)KEYED_ROW_IDLE_NS &&
            rows->evict(row, row_at(rows, 0))) {
            *link_to(rows, row->key) = row->next;
            memset(row, 0, rows->row_bytes);
            return slot;
        }
    }
    rows->dropped++;
    return 0;
}

void *keyed_rows_use(struct keyed_rows *rows, uint64_t key, uint64_t now_ns, bool *is_new)
{
    *is_new = false;
    if (!rows->storage) {
        if (!(rows->storage = slab_map(storage_bytes(rows))))
            return NULL;
        rows->count = 1;
    }
    struct keyed_row *row = keyed_rows_find(rows, key);
    if (!row) {
        size_t slot = make_room(rows, now_ns);
        row = row_at(rows, slot);
        if ((*is_new = slot)) {
            *link_to(rows, key) = slot;
            row->key = key;
        }
    }
    row->used_ns = now_ns;
    return row;
}

void keyed_rows_free(struct keyed_rows *rows)
{
    if (rows->storage)
        munmap(rows->storage, storage_bytes(rows));
    *rows = (struct keyed_rows){.row_bytes = rows->row_bytes, .evict = rows->evict};
}

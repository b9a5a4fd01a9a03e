#include "runtime/probe/api/heaps.h"

#include "runtime/probe/api/probe.h"
#include "runtime/probe/base/slab.h"

enum { VALUES = HEAP_EXTRA - HEAP_BYTES + MAX_HEAP_EXTRAS };

struct gctop_heap {
    struct slab_item item;
    const char *id;
    const char *_Atomic name;
    _Atomic uint32_t known;
    count_t values[VALUES];
};

static struct slab heaps = {sizeof(gctop_heap), SLAB_MAX_ITEMS};
static count_t dropped;

gctop_heap *gctop_heap_add(const char *id, const char *name)
{
    probe_agent();
    slab_lock();
    gctop_heap *heap = id ? slab_take(&heaps) : NULL;
    if (heap && !(heap->id = slab_copy_text(id))) {
        slab_retire(&heaps, heap);
        heap = NULL;
    }
    if (heap) {
        heap->name = name ? slab_copy_text(name) : NULL;
        slab_publish(heap);
    } else {
        count_add(&dropped, 1);
    }
    slab_unlock();
    return heap;
}

void gctop_heap_rename(gctop_heap *heap, const char *name)
{
    if (!heap)
        return;
    slab_lock();
    slab_retire_text(atomic_exchange(&heap->name, name ? slab_copy_text(name) : NULL));
    slab_unlock();
}

void gctop_heap_remove(gctop_heap *heap)
{
    if (!heap)
        return;
    slab_lock();
    count_set(&heap->item.serial, 0);
    slab_retire_text(heap->id);
    slab_retire_text(heap->name);
    slab_retire(&heaps, heap);
    slab_unlock();
}

static void make_known(gctop_heap *heap, int column)
{
    if (!(atomic_load_explicit(&heap->known, memory_order_relaxed) >> column & 1))
        atomic_fetch_or(&heap->known, 1u << column);
}

void gctop_heap_set(gctop_heap *heap, int column, uint64_t value)
{
    if (!heap || column < 0 || column >= VALUES)
        return;
    count_set(&heap->values[column], value);
    make_known(heap, column);
}

void gctop_heap_count(gctop_heap *heap, int column, uint64_t more)
{
    if (!heap || column < 0 || column >= VALUES)
        return;
    count_add(&heap->values[column], more);
    make_known(heap, column);
}

const char *heaps_id(const gctop_heap *heap)
{
    return heap->id;
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    probe_agent()->about[TABLE_HEAPS].dropped = count_get(&dropped);
    slab_pin();
    return heaps.slots;
}

static bool read_heap(void *context, size_t slot, struct row *row)
{
    const struct table *table = context;
    const gctop_heap *heap = slab_at(&heaps, slot);
    if (!heap)
        return false;
    row->serial = count_get(&heap->item.serial);
    row->known = heap->known << HEAP_BYTES & ((1u << table->column_count) - 1);
    for (size_t column = HEAP_BYTES; column < table->column_count; column++)
        row->cells[column].number = count_get(&heap->values[column - HEAP_BYTES]);
    row_text(row, HEAP_ID, heap->id);
    row_text(row, HEAP_NAME, heap->name);
    return true;
}

static void end(void *context)
{
    (void)context;
    slab_unpin();
}

static struct column columns[HEAP_EXTRA + MAX_HEAP_EXTRAS] = {HEAP_COLUMNS};
static struct table table = {columns, HEAP_EXTRA, &table, begin, read_heap, .end = end};

struct table *heaps_table(void)
{
    return &table;
}

void heaps_limit(size_t count)
{
    slab_lock();
    heaps.limit = count;
    slab_unlock();
}

void heaps_clear(void)
{
    slab_lock();
    for (size_t slot = 0; slot < heaps.slots; slot++) {
        gctop_heap *heap = slab_at(&heaps, slot);
        for (size_t column = HEAP_BYTES; heap && column < table.column_count; column++)
            if (columns[column].type == COLUMN_COUNTER)
                count_set(&heap->values[column - HEAP_BYTES], 0);
    }
    slab_unlock();
}

#include "runtime/native/server/tables/boehm_heap.h"

#include <inttypes.h>
#include <stdio.h>

static const struct gctop_field unmapped = {
    .key = "boehm.unmapped_bytes",
    .label = "Unmapped",
    .help =
        "Free heap that the collector has given back to the system, as of its latest collection.",
    .unit = GCTOP_BYTES};

static bool has_collected(const struct view *view)
{
    return count_get(&view->region->heap.markers);
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    return has_collected(context);
}

static bool read_heap(void *context, size_t slot, struct row *row)
{
    const struct region *region = ((struct view *)context)->region;
    const struct collector *collector = &region->collector;
    row->serial = slot + 1;
    row_text(row, HEAP_ID, "boehm");
    row_text(row, HEAP_NAME, "Boehm heap");
    row_number(row, HEAP_BYTES, count_get(&region->heap.heap_bytes));
    row_number(row, HEAP_USED, count_get(&region->heap.used_bytes));
    row_number(row, HEAP_LIVE, count_get(&collector->live_bytes));
    row_number(row, HEAP_ALLOCATED, count_get(&collector->allocated_bytes));
    row_number(row, HEAP_RECLAIMED, count_get(&collector->reclaimed_bytes));
    row_number(row, HEAP_GC_COUNT, count_get(&collector->count));
    row_number(row, HEAP_GC_TIME, count_get(&collector->time_ns));
    return true;
}

static void define_number(struct metadata *metadata, const char *name, const count_t *number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count_get(number));
    metadata_define(&metadata->settings, name, text);
}

static void define_if_set(struct metadata *metadata, const char *name, const char value[static 32])
{
    char text[32];
    snprintf(text, sizeof text, "%.31s", value);
    if (*text)
        metadata_define(&metadata->settings, name, text);
}

static void define_settings(struct metadata *metadata, const struct region_heap *heap)
{
    if (count_get(&heap->free_space_divisor))
        define_number(metadata, "GC_FREE_SPACE_DIVISOR", &heap->free_space_divisor);
    if (count_get(&heap->incremental))
        metadata_define(&metadata->settings, "GC_ENABLE_INCREMENTAL", "1");
    define_if_set(metadata, "GC_INITIAL_HEAP_SIZE", heap->initial_size);
    define_if_set(metadata, "GC_MAXIMUM_HEAP_SIZE", heap->maximum_size);
}

void boehm_heap_refresh(struct view *view)
{
    static const char none[] = "no garbage collector has run; Boehm GC is the one that shows here";
    struct agent *agent = &view->agent;
    const struct region_heap *heap = &view->region->heap;
    bool collected = has_collected(view);
    agent->about[TABLE_GC].note = agent->about[TABLE_REASONS].note = collected ? NULL : none;
    agent->about[TABLE_HEAPS].note =
        collected ? "as of the latest collection; a block with any live object counts as used"
                  : none;
    agent->about[TABLE_PHASES].note =
        collected ? "most sweeping is lazy, inside later allocations, and is not timed" : none;
    agent->tables[TABLE_HEAPS] = collected ? &view->heaps : NULL;
    if (!collected)
        return;
    define_settings(&agent->metadata, heap);
    gctop_gauge_set(&agent->metadata.gauges[0], count_get(&heap->unmapped_bytes));
    gctop_gauge_set(&agent->metadata.gauges[1], count_get(&heap->markers));
}

void boehm_heap_init(struct view *view)
{
    static const struct gctop_field markers = {
        .key = "boehm.markers",
        .label = "Markers",
        .help = "Threads that mark in parallel; GC_MARKERS sets it."};
    static const struct column columns[] = {HEAP_COLUMNS};
    struct metadata *metadata = &view->agent.metadata;
    view->heaps = (struct table){.columns = columns,
                                 .column_count = LENGTH(columns),
                                 .context = view,
                                 .begin = begin,
                                 .read = read_heap};
    metadata_add_gauge(metadata, &unmapped);
    metadata_add_gauge(metadata, &markers);
    metadata_define(
        &metadata->glossary, "allocation",
        "An allocation found no free space, and enough had been allocated since the last "
        "collection that the collector chose to collect instead of growing the heap.");
    metadata_define(&metadata->glossary, "explicit",
                    "The program asked for it, with GC_gcollect or one of its relatives.");
    metadata_define(&metadata->glossary, "startup", "The collector runs once as it starts.");
    view->agent.explicit_reason = "explicit";
    boehm_heap_refresh(view);
}

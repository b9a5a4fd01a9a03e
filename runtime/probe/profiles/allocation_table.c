#include "runtime/probe/profiles/allocation_table.h"

#include <inttypes.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/base/utf8.h"

enum { ID, TYPE, SITE, STACK, ALLOCATED, LIVE, SAMPLES };

static const struct column columns[] = {
    [ID] = {.key = "id"},
    [TYPE] = {.key = "type"},
    [SITE] = {.key = "site"},
    [STACK] = {.key = "stack", .type = COLUMN_STACK},
    [ALLOCATED] = {.key = "allocated_bytes", .type = COLUMN_COUNTER},
    [LIVE] = {.key = "live_bytes", .type = COLUMN_GAUGE},
    [SAMPLES] = {.key = "samples", .type = COLUMN_GAUGE},
};

struct allocation {
    struct keyed_row keyed;
    uint32_t stack;
    /* What callers know it by: a generation and its slot. 0 until it is given out. */
    uint32_t site;
    uint64_t id, allocated_bytes, samples;
    int64_t live_bytes;
    char type[160];
};

static bool evict(void *row, void *others_row)
{
    const struct allocation *allocation = row;
    struct allocation *others = others_row;
    if (allocation->live_bytes)
        return false;
    others->allocated_bytes += allocation->allocated_bytes;
    others->samples += allocation->samples;
    return true;
}

void allocation_table_start(struct allocation_table *allocations, bool tracks_live)
{
    slab_lock();
    allocations->tracks_live = tracks_live;
    stopwatch_run(&allocations->counted, true);
    slab_unlock();
}

void allocation_table_stop(struct allocation_table *allocations)
{
    slab_lock();
    allocations->tracks_live = false;
    stopwatch_run(&allocations->counted, false);
    struct allocation *allocation;
    for (size_t slot = 0; (allocation = keyed_rows_at(&allocations->rows, slot)); slot++)
        allocation->live_bytes = allocation->site = 0;
    slab_unlock();
}

static struct allocation *use_row(struct allocation_table *allocations, const char *type,
                                  uint32_t stack)
{
    uint64_t type_hash = text_hash(type);
    bool is_new;
    struct allocation *allocation =
        keyed_rows_use(&allocations->rows, hash_combine(type_hash, stack), clock_now_ns(), &is_new);
    if (is_new) {
        allocation->stack = stack;
        allocation->id = hash_combine(type_hash, stack_store_hash(allocations->stacks, stack));
        utf8_copy(allocation->type, sizeof allocation->type, type);
    }
    while (allocation && !allocation->site)
        allocation->site = ++allocations->generation * MAX_KEYED_ROWS +
                           keyed_rows_slot(&allocations->rows, allocation);
    return allocation;
}

uint32_t allocation_table_add(struct allocation_table *allocations, const char *type,
                              uint32_t stack, uint64_t weight_bytes, uint64_t samples)
{
    uint32_t site = 0;
    slab_lock();
    struct allocation *allocation = stopwatch_is_running(&allocations->counted)
                                        ? use_row(allocations, type ? type : "", stack)
                                        : NULL;
    if (allocation) {
        allocation->allocated_bytes += weight_bytes;
        allocation->samples += samples;
        site = allocation->site;
    }
    slab_unlock();
    return site;
}

void allocation_table_add_live(struct allocation_table *allocations, uint32_t site, int64_t bytes)
{
    if (!site)
        return;
    slab_lock();
    struct allocation *allocation = keyed_rows_at(&allocations->rows, site % MAX_KEYED_ROWS);
    if (allocation && allocation->site == site)
        allocation->live_bytes += bytes;
    slab_unlock();
}

static size_t begin(void *context, bool wanted)
{
    (void)wanted;
    slab_lock();
    size_t count = ((struct allocation_table *)context)->rows.count;
    slab_unlock();
    return count;
}

static void fill_texts(const struct allocation_table *allocations,
                       const struct allocation *allocation, struct row *row)
{
    if (!allocation->keyed.key) {
        row_text(row, ID, "others");
        row_text(row, TYPE, "(other sites)");
        return;
    }
    row_format(row, ID, "%016" PRIx64, allocation->id);
    if (*allocation->type)
        row_format(row, TYPE, "%s", allocation->type);
    row_text(row, SITE, stack_store_site(allocations->stacks, allocation->stack));
    stack_store_fill(allocations->stacks, allocation->stack, row, STACK);
}

static bool read_allocation(void *context, size_t slot, struct row *row)
{
    const struct allocation_table *allocations = context;
    slab_lock();
    const struct allocation *allocation = keyed_rows_at(&allocations->rows, slot);
    bool shown = allocation && (allocation->samples || allocation->live_bytes);
    if (shown) {
        row->serial = allocation->keyed.key | 1;
        row_number(row, ALLOCATED, allocation->allocated_bytes);
        row_number(row, SAMPLES, allocation->samples);
        if (allocations->tracks_live)
            row_number(row, LIVE, allocation->live_bytes > 0 ? allocation->live_bytes : 0);
        if (row->wants_text)
            fill_texts(allocations, allocation, row);
    }
    slab_unlock();
    return shown;
}

static void describe(void *context, struct about *about)
{
    const struct allocation_table *allocations = context;
    slab_lock();
    about->dropped += allocations->rows.dropped;
    about->needs_deep = !stopwatch_is_running(&allocations->counted) && !allocations->unavailable;
    about->counted[0] =
        (struct counted){.field = "", .ns = stopwatch_read_ns(&allocations->counted)};
    slab_unlock();
    if (allocations->unavailable)
        about->note = allocations->unavailable;
    stack_store_describe(allocations->stacks, about);
}

void allocation_table_init(struct allocation_table *allocations, const struct stack_store *stacks)
{
    *allocations = (struct allocation_table){
        .table = {.columns = columns,
                  .column_count = LENGTH(columns),
                  .default_sort = "live_bytes",
                  .context = allocations,
                  .begin = begin,
                  .read = read_allocation,
                  .describe = describe},
        .stacks = stacks,
        .rows = {.row_bytes = sizeof(struct allocation), .evict = evict},
    };
}

void allocation_table_clear(struct allocation_table *allocations)
{
    slab_lock();
    allocations->tracks_live = false;
    allocations->counted.ns = 0;
    keyed_rows_free(&allocations->rows);
    slab_unlock();
}

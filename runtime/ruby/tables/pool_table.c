#include "runtime/ruby/tables/pool_table.h"

#define SLOTS_ONLY "slots only"

enum { POOL_SLOTS = HEAP_EXTRA, POOL_MAJORS };
static const struct column columns[] = {
    HEAP_COLUMNS,
    {.key = "ruby.slots",
     .type = COLUMN_GAUGE,
     .label = "SLOTS",
     .unit = "count",
     .help = "Slots in the pool, in use or free: the unit of RUBY_GC_HEAP_*_INIT_SLOTS.",
     .priority = 2},
    {.key = "ruby.forced_majors",
     .type = COLUMN_COUNTER,
     .label = "NOFREE",
     .unit = "count",
     .help = "Major collections that this pool asked for because it had too few free slots.",
     .priority = 3},
};

/* Cells are GCTOP_UNKNOWN where this version does not tell. */
static struct pool {
    count_t slot_bytes, cells[LENGTH(columns)];
    struct pool_stat inherited;
} pools[MAX_POOLS];
static _Atomic size_t pool_count;
static struct collector *totals;
static count_t mean_slot_bytes = SMALLEST_SLOT_BYTES;
static atomic_bool restarting;
static struct freshness published = {.fresh_ns = 2 * NS_PER_S};

/* Ractors race on Ruby's counts, which can then step back. */
static void set_counter(count_t *cell, uint64_t count, uint64_t inherited, uint64_t unit)
{
    if (count == GCTOP_UNKNOWN)
        return;
    if (restarting || count_get(cell) == GCTOP_UNKNOWN)
        count_set(cell, 0);
    count_raise(cell, count > inherited ? (count - inherited) * unit : 0);
}

static void store(struct pool *pool, const struct pool_stat *stat)
{
    uint64_t size = stat->slot_bytes;
    count_t *cells = pool->cells;
    if (restarting)
        pool->inherited = *stat;
    count_set(&pool->slot_bytes, size);
    count_set(&cells[POOL_SLOTS], stat->slots);
    count_set(&cells[HEAP_BYTES], stat->slots * size);
    bool valid =
        stat->allocated_objects != GCTOP_UNKNOWN && stat->allocated_objects >= stat->freed_objects;
    count_set(&cells[HEAP_USED],
              valid ? (stat->allocated_objects - stat->freed_objects) * size : GCTOP_UNKNOWN);
    set_counter(&cells[HEAP_ALLOCATED], stat->allocated_objects, pool->inherited.allocated_objects,
                size);
    set_counter(&cells[HEAP_RECLAIMED], stat->freed_objects, pool->inherited.freed_objects, size);
    set_counter(&cells[POOL_MAJORS], stat->forced_majors, pool->inherited.forced_majors, 1);
}

static void add_up(size_t count)
{
    uint64_t bytes = 0, slots = 0, allocated = 0, reclaimed = 0;
    for (const struct pool *pool = pools; pool < pools + count; pool++) {
        uint64_t pool_bytes = count_get(&pool->cells[HEAP_USED]);
        if (pool_bytes == GCTOP_UNKNOWN)
            pool_bytes = count_get(&pool->cells[HEAP_BYTES]);
        bytes += pool_bytes;
        slots += pool_bytes / count_get(&pool->slot_bytes);
        allocated += count_get(&pool->cells[HEAP_ALLOCATED]);
        reclaimed += count_get(&pool->cells[HEAP_RECLAIMED]);
    }
    if (slots)
        count_set(&mean_slot_bytes, bytes / slots);
    if (count_get(&pools[0].cells[HEAP_ALLOCATED]) != GCTOP_UNKNOWN) {
        count_raise(&totals->allocated_bytes, allocated);
        count_raise(&totals->reclaimed_bytes, reclaimed);
        collector_knows(totals, KNOWS_ALLOCATED | KNOWS_RECLAIMED);
    }
}

void pool_table_publish(const struct pool_stats *stats)
{
    for (size_t i = 0; i < stats->count; i++)
        store(&pools[i], &stats->pools[i]);
    add_up(stats->count);
    pool_count = stats->count;
    restarting = false;
    freshness_update(&published);
}

/* A minor collection marks the young survivors, and takes every old object to be alive. */
void pool_table_marked(const struct gc_stat *stat, bool major)
{
    uint64_t bytes = stat->marked_slots * count_get(&mean_slot_bytes);
    if (!stat->count)
        return;
    count_set(&totals->floor_bytes, bytes);
    if (major)
        count_set(&totals->live_bytes, bytes);
    collector_knows(totals, KNOWS_FLOOR | (major ? KNOWS_LIVE : 0));
}

void pool_table_restart(void)
{
    restarting = true;
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return pool_count;
}

static bool read_row(void *context, size_t slot, struct row *row)
{
    (void)context;
    row->serial = slot + 1;
    if (row->wants_text) {
        /* The id is the number in RUBY_GC_HEAP_0_INIT_SLOTS. */
        row_format(row, HEAP_ID, "%zu", slot);
        row_format(row, HEAP_NAME, "%u-byte slots", (unsigned)count_get(&pools[slot].slot_bytes));
    }
    for (size_t column = HEAP_BYTES; column < LENGTH(columns); column++) {
        uint64_t value = count_get(&pools[slot].cells[column]);
        if (value != GCTOP_UNKNOWN)
            row_number(row, column, value);
    }
    return true;
}

static void qualify(struct agent *agent, int version)
{
    static const char *const in_gc[] = {"allocated_bytes", "reclaimed_bytes", "live_bytes",
                                        "floor_bytes"};
    static const char *const in_heaps[] = {"allocated_bytes", "reclaimed_bytes", "heap_bytes",
                                           "used_bytes"};
    for (size_t i = 0; i < LENGTH(in_gc); i++) {
        figures_cover(&agent->figures, TABLE_GC, in_gc[i], SLOTS_ONLY);
        figures_cover(&agent->figures, TABLE_HEAPS, in_heaps[i], SLOTS_ONLY);
    }
    FIGURES_FROM(&agent->figures, &published, TABLE_HEAPS, "");
    FIGURES_FROM(&agent->figures, &published, TABLE_GC, "allocated_bytes", "reclaimed_bytes");
    agent->about[TABLE_HEAPS].title = "Size pools";
    agent->about[TABLE_HEAPS].note =
        version < 302 ? "Long strings and arrays keep their data in malloc."
                      : "Long strings and arrays are in malloc. Live size is estimated.";
}

void pool_table_init(struct agent *agent, struct collector *collector, int version)
{
    static struct table table = {.columns = columns, .begin = begin, .read = read_row};
    table.column_count = version < 302 ? POOL_MAJORS : LENGTH(columns);
    agent->tables[TABLE_HEAPS] = &table;
    totals = collector;
    for (struct pool *pool = pools; pool < pools + MAX_POOLS; pool++)
        for (size_t column = 0; column < LENGTH(columns); column++)
            count_set(&pool->cells[column], GCTOP_UNKNOWN);
    qualify(agent, version);
}

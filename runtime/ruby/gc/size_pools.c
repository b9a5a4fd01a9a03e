/*
 * From 3.2 the figures come from GC.stat_heap, which has no C interface, and a postponed job may
 * call no method. Ruby does hold back Thread#raise while it finalizes objects, though. So a
 * sentinel, an object that nothing refers to, dies in each collection; its finalizer reads the
 * pools and makes the next.
 */
#include "runtime/ruby/gc/size_pools.h"

#include "runtime/probe/api/probe.h"
#include "runtime/ruby/vm/api.h"

enum { MAX_POOLS = 16, SLOT_BYTES_ON_3_1 = 40, SENTINEL_LIFE_COLLECTIONS = 3 };
#define UNWATCHED_INTERVAL_NS (5 * NS_PER_S)

enum { POOL_SLOTS = HEAP_EXTRA, POOL_MAJORS };
static const struct column columns[] = {
    HEAP_COLUMNS,
    {"ruby.slots", COLUMN_GAUGE, "SLOTS", "count",
     "Slots in the pool, in use or free: the unit of RUBY_GC_HEAP_*_INIT_SLOTS.", 2},
    {"ruby.forced_majors", COLUMN_COUNTER, "NOFREE", "count",
     "Major collections that this pool asked for because it had too few free slots.", 3},
};

enum figure { SLOT_BYTES, SLOTS, SPARE_SLOTS, ALLOCATED, FREED, MAJORS, FIGURE_COUNT };
static const char *const figure_names[FIGURE_COUNT] = {
    "slot_size",           "heap_eden_slots",     "heap_tomb_slots", "total_allocated_objects",
    "total_freed_objects", "force_major_gc_count"};
static VALUE figure_keys[FIGURE_COUNT], values;

/* Cells are GCTOP_UNKNOWN where this version does not tell. */
static struct pool {
    count_t slot_bytes, cells[LENGTH(columns)];
    uint64_t inherited[FIGURE_COUNT];
} pools[MAX_POOLS];
static _Atomic size_t pool_count;
static count_t read_at_ns, mean_slot_bytes = SLOT_BYTES_ON_3_1;
static atomic_bool polled, closed, rebase;
static count_t sentinel_serial, sentinel_born_count;

static uint64_t in_bytes(uint64_t slots, uint64_t slot_bytes)
{
    return slots == GCTOP_UNKNOWN ? slots : slots * slot_bytes;
}

static uint64_t since_fork(const struct pool *pool, const uint64_t *figures, enum figure figure)
{
    return figures[figure] - (figures[figure] == GCTOP_UNKNOWN ? 0 : pool->inherited[figure]);
}

static void store(struct pool *pool, const uint64_t figures[FIGURE_COUNT])
{
    uint64_t size = figures[SLOT_BYTES];
    uint64_t slots =
        figures[SLOTS] + (figures[SPARE_SLOTS] == GCTOP_UNKNOWN ? 0 : figures[SPARE_SLOTS]);
    for (int i = 0; rebase && i < FIGURE_COUNT; i++)
        pool->inherited[i] = figures[i];
    count_set(&pool->slot_bytes, size);
    count_set(&pool->cells[POOL_SLOTS], slots);
    count_set(&pool->cells[HEAP_BYTES], slots * size);
    /* Ractors race on Ruby's count of allocations, which can then fall behind that of frees. */
    bool valid = figures[ALLOCATED] != GCTOP_UNKNOWN && figures[ALLOCATED] >= figures[FREED];
    count_set(&pool->cells[HEAP_USED],
              valid ? (figures[ALLOCATED] - figures[FREED]) * size : GCTOP_UNKNOWN);
    count_set(&pool->cells[HEAP_ALLOCATED], in_bytes(since_fork(pool, figures, ALLOCATED), size));
    count_set(&pool->cells[HEAP_RECLAIMED], in_bytes(since_fork(pool, figures, FREED), size));
    count_set(&pool->cells[POOL_MAJORS], since_fork(pool, figures, MAJORS));
}

static void add_up(size_t count)
{
    struct collector *collector = probe_collector();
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
        count_set(&collector->allocated_bytes, allocated);
        count_set(&collector->reclaimed_bytes, reclaimed);
        collector_knows(collector, KNOWS_ALLOCATED | KNOWS_RECLAIMED);
    }
    pool_count = count;
    rebase = false;
    count_set(&read_at_ns, clock_now_ns());
}

static void read_pools(void)
{
    if (vm_version() < 302)
        return;
    /* With a hash of our own to fill, Ruby allocates nothing. */
    rb_funcallv(rb_mGC, rb_intern("stat_heap"), 2, (VALUE[]){vm_nil, values});
    size_t count = 0;
    for (VALUE pool; count < MAX_POOLS; count++) {
        uint64_t figures[FIGURE_COUNT];
        if ((pool = rb_hash_lookup(values, vm_fixnum(count))) == vm_nil)
            break;
        for (int i = 0; i < FIGURE_COUNT; i++)
            figures[i] = vm_number(rb_hash_lookup(pool, figure_keys[i]));
        store(&pools[count], figures);
    }
    add_up(count);
}

void size_pools_publish(const struct gc_stat *stat)
{
    if (vm_version() >= 302)
        return;
    store(pools, (uint64_t[]){SLOT_BYTES_ON_3_1, stat->slots, 0, stat->allocated_objects,
                              stat->freed_objects, GCTOP_UNKNOWN});
    add_up(1);
}

void size_pools_survived(uint64_t objects)
{
    count_set(&probe_collector()->live_bytes, objects * count_get(&mean_slot_bytes));
    collector_knows(probe_collector(), KNOWS_LIVE);
}

static void on_sentinel_freed(void *serial);

static void make_sentinel(void)
{
    static const struct vm_data_type sentinel = {.name = "gctop/sentinel",
                                                 .free = on_sentinel_freed};
    uint64_t serial = atomic_fetch_add(&sentinel_serial, 1) + 1;
    rb_data_typed_object_wrap(0, vm_pointer(serial), &sentinel);
    count_set(&sentinel_born_count, rb_gc_count());
}

static bool is_reading_due(void)
{
    /* GC.start finalizes with trap handlers unmasked, and what one raised in our call would be
     * lost. */
    if (rb_thread_interrupted(rb_thread_current()))
        return false;
    return atomic_exchange(&polled, false) ||
           clock_now_ns() - count_get(&read_at_ns) > UNWATCHED_INTERVAL_NS;
}

static void on_sentinel_freed(void *serial)
{
    if (closed || (uintptr_t)serial != count_get(&sentinel_serial))
        return;
    if (is_reading_due())
        vm_try(read_pools);
    vm_try(make_sentinel);
}

/* A stray word on some stack can keep a sentinel alive. */
void size_pools_keep_reading(void)
{
    if (vm_version() >= 302 && !closed &&
        rb_gc_count() - count_get(&sentinel_born_count) >= SENTINEL_LIFE_COLLECTIONS)
        make_sentinel();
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

void size_pools_init(struct agent *agent)
{
    static struct table table = {
        .columns = columns, .column_count = LENGTH(columns), .begin = begin, .read = read_row};
    agent->tables[TABLE_HEAPS] = &table;
    agent->about[TABLE_HEAPS].title = "Size pools";
    for (struct pool *pool = pools; pool < pools + MAX_POOLS; pool++)
        for (size_t column = 0; column < LENGTH(columns); column++)
            count_set(&pool->cells[column], GCTOP_UNKNOWN);
    if (vm_version() < 302) {
        table.column_count = POOL_MAJORS;
        return;
    }
    for (int i = 0; i < FIGURE_COUNT; i++)
        figure_keys[i] = vm_symbol(figure_names[i]);
    values = vm_keep(rb_hash_new());
    make_sentinel();
}

void size_pools_open(bool forked)
{
    rebase = forked;
    vm_try(read_pools);
}

void size_pools_close(void)
{
    closed = true;
    vm_try(read_pools);
}

void size_pools_describe(struct agent *agent)
{
    struct about *about = &agent->about[TABLE_HEAPS];
    polled = true;
    about->age_ns = clock_now_ns() - count_get(&read_at_ns);
    about->note = vm_version() < 302
                      ? "Slots only: long strings and arrays keep their data in malloc."
                      : "Slots only, read as Ruby collects; live size is estimated.";
}

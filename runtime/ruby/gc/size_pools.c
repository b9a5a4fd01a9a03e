/*
 * Where Ruby's layout is known, the server reads the pools from memory. Elsewhere, and for the
 * final figures, they come from GC.stat_heap, which 3.2 added.
 *
 * That has no C interface, and a postponed job may call no method. Ruby does hold back Thread#raise
 * while it finalizes objects, though. So a sentinel, an object that nothing refers to, dies in each
 * collection; its finalizer reads the pools and makes the next.
 */
#include "runtime/ruby/gc/size_pools.h"

#include "runtime/ruby/tables/pool_table.h"
#include "runtime/ruby/vm/api.h"
#include "runtime/ruby/vm/own_memory.h"

enum { SENTINEL_LIFE_COLLECTIONS = 3 };
#define UNWATCHED_INTERVAL_NS (5 * NS_PER_S)

enum figure { SLOT_BYTES, SLOTS, SPARE_SLOTS, ALLOCATED, FREED, MAJORS, FIGURE_COUNT };
static const char *const figure_names[FIGURE_COUNT] = {
    "slot_size",           "heap_eden_slots",     "heap_tomb_slots", "total_allocated_objects",
    "total_freed_objects", "force_major_gc_count"};
static VALUE figure_keys[FIGURE_COUNT], answers;

static count_t read_at_ns;
static atomic_bool polled, closed;
static count_t sentinel_serial, sentinel_born_count;

static uint64_t figure(VALUE pool, enum figure which)
{
    return vm_number(rb_hash_lookup(pool, figure_keys[which]));
}

static void read_pools(void)
{
    struct pool_stats stats = {0};
    if (vm_version() < 302)
        return;
    /* With a hash of our own to fill, Ruby allocates nothing. */
    rb_funcallv(rb_mGC, rb_intern("stat_heap"), 2, (VALUE[]){vm_nil, answers});
    for (VALUE pool; stats.count < MAX_POOLS &&
                     (pool = rb_hash_lookup(answers, vm_fixnum(stats.count))) != vm_nil;) {
        uint64_t spare_slots = figure(pool, SPARE_SLOTS);
        stats.pools[stats.count++] = (struct pool_stat){
            .slot_bytes = figure(pool, SLOT_BYTES),
            .slots = figure(pool, SLOTS) + (spare_slots == GCTOP_UNKNOWN ? 0 : spare_slots),
            .allocated_objects = figure(pool, ALLOCATED),
            .freed_objects = figure(pool, FREED),
            .forced_majors = figure(pool, MAJORS),
        };
    }
    pool_table_publish(&stats);
    count_set(&read_at_ns, clock_now_ns());
}

void size_pools_publish(const struct gc_stat *stat)
{
    if (vm_version() < 302)
        pool_table_publish(
            &(struct pool_stats){.count = 1,
                                 .pools = {{.slot_bytes = SMALLEST_SLOT_BYTES,
                                            .slots = stat->slots,
                                            .allocated_objects = stat->allocated_objects,
                                            .freed_objects = stat->freed_objects,
                                            .forced_majors = GCTOP_UNKNOWN}}});
}

static bool needs_sentinel(void)
{
    return vm_version() >= 302 && !own_vm() && !closed;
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
    if (needs_sentinel() &&
        rb_gc_count() - count_get(&sentinel_born_count) >= SENTINEL_LIFE_COLLECTIONS)
        make_sentinel();
}

void size_pools_init(void)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        figure_keys[i] = vm_symbol(figure_names[i]);
    answers = vm_keep(rb_hash_new());
    if (needs_sentinel())
        make_sentinel();
}

void size_pools_open(bool forked)
{
    if (forked)
        pool_table_restart();
    vm_try(read_pools);
}

void size_pools_close(void)
{
    closed = true;
    vm_try(read_pools);
}

void size_pools_request(void)
{
    polled = true;
}

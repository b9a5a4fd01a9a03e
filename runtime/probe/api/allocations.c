#include "runtime/probe/api/allocations.h"

#include <errno.h>

#include "runtime/probe/api/library.h"
#include "runtime/probe/base/cost_budget.h"
#include "runtime/probe/profiles/allocation_table.h"
#include "runtime/probe/profiles/byte_sampling.h"

#define ADAPT_EVERY_NS (250 * NS_PER_MS)

enum {
    LEAST_INTERVAL_BYTES = 32 << 10,
    FIRST_INTERVAL_BYTES = 512 << 10,
    MOST_INTERVAL_BYTES = 1 << 30
};
/* A handle has the site in its upper half, and in the lower its weight in units of this. */
enum { WEIGHT_UNIT_BYTES = 16 };

struct sampler {
    int64_t bytes_left;
    uint64_t interval_bytes; /* under which that gap was drawn; 0 before the first */
    uint64_t random, picked_ns;
};

static _Thread_local struct sampler sampler;
static struct allocation_table table;
static bool offered;
static struct cost_budget budget = {.one_part_in = 100};
static count_t interval_bytes = FIRST_INTERVAL_BYTES, adapted_ns;

int gctop_offer_allocations(const char *const *library_frames)
{
    if (!library_lock_to_declare())
        return -EBUSY;
    library.stacks.library = library_frames;
    if (!offered)
        allocation_table_init(&table, &library.stacks);
    offered = true;
    library.agent.tables[TABLE_ALLOCATIONS] = &table.table;
    if (!library.agent.deep.adds) {
        library.agent.deep.adds = "allocation sites";
        library.agent.deep.cost = "up to 1% of a core";
    }
    pthread_mutex_unlock(&library.mutex);
    return 0;
}

void allocations_run(bool on)
{
    if (offered && on)
        allocation_table_start(&table, true);
    else if (offered)
        allocation_table_stop(&table);
}

void allocations_clear(void)
{
    if (offered)
        allocation_table_clear(&table);
    count_set(&adapted_ns, 0);
}

static void draw_gap(void)
{
    sampler.interval_bytes = count_get(&interval_bytes);
    sampler.bytes_left = byte_sampling_gap(&sampler.random, sampler.interval_bytes);
}

__attribute__((noinline)) static uint64_t pick(size_t bytes)
{
    if (!sampler.interval_bytes) {
        sampler.random = hash_combine((uintptr_t)&sampler, clock_now_ns());
        draw_gap();
        if ((sampler.bytes_left -= (int64_t)bytes) >= 0)
            return 0;
    }
    uint64_t weight = byte_sampling_weight(bytes, sampler.interval_bytes);
    draw_gap();
    sampler.picked_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return weight;
}

uint64_t gctop_allocation_weight(size_t bytes)
{
    if (!atomic_load_explicit(&library.deep, memory_order_relaxed) ||
        (sampler.bytes_left -= (int64_t)bytes) >= 0)
        return 0;
    return pick(bytes);
}

/* The cost runs from the pick, so it includes the runtime's own walk of its stack. */
static void pay_for_sample(void)
{
    cost_budget_spend(&budget, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - sampler.picked_ns);
    sampler.picked_ns = 0;
    uint64_t now_ns = clock_now_ns(), last_ns = count_get(&adapted_ns);
    /* The time of the last adaptation also keeps other threads out, while it is in the future. */
    if (now_ns - ADAPT_EVERY_NS < last_ns ||
        !atomic_compare_exchange_strong(&adapted_ns, &last_ns, UINT64_MAX))
        return;
    count_set(&interval_bytes, cost_budget_adapt(&budget, now_ns, count_get(&interval_bytes),
                                                 LEAST_INTERVAL_BYTES, MOST_INTERVAL_BYTES));
    atomic_store(&adapted_ns, now_ns);
}

gctop_allocation gctop_allocation_begin(const char *type, uint64_t weight_bytes,
                                        const char *const *frames, size_t depth)
{
    if (!offered || !weight_bytes)
        return 0;
    int saved_errno = errno;
    uint64_t units = (weight_bytes - 1) / WEIGHT_UNIT_BYTES + 1;
    units = units < UINT32_MAX ? units : UINT32_MAX;
    uint32_t stack = stack_store_intern_texts(&library.stacks, frames, frames ? depth : 0, NULL);
    uint32_t site = allocation_table_add(&table, type, stack, weight_bytes, 1);
    allocation_table_add_live(&table, site, (int64_t)(units * WEIGHT_UNIT_BYTES));
    if (sampler.picked_ns)
        pay_for_sample();
    errno = saved_errno;
    return site ? (uint64_t)site << 32 | units : 0;
}

void gctop_allocation_end(gctop_allocation allocation)
{
    allocation_table_add_live(&table, allocation >> 32,
                              -(int64_t)(allocation & UINT32_MAX) * WEIGHT_UNIT_BYTES);
}

#include "runtime/native/server/tables/allocations.h"

/* At 1 to 2 µs a sample, this many a second cost a thousandth of a core. */
enum { SAMPLES_PER_S = 500, MAX_FOLLOWED_BLOCKS = 8192 };
enum { FIRST_INTERVAL_BYTES = 256 << 10, MIN_INTERVAL_BYTES = 16 << 10 };
/* What a poll may spend on new names. The other sites wait for the next one. */
#define PATIENCE_NS (300 * NS_PER_MS)

void allocations_switch(struct view *view, bool on)
{
    struct region_sampling *sampling = &view->region->sampling;
    if (on == view->agent.deep.on)
        return;
    view->agent.deep.on = on;
    count_set(&sampling->interval_bytes, 0);
    if (!on) {
        allocation_table_stop(&view->allocations);
        return;
    }
    count_add(&sampling->generation, 1);
    for (size_t site = 0; site < region_end(&view->region->sites_used, REGION_SITES); site++) {
        const struct region_allocations *counts = &view->region->allocations[site];
        view->copied_allocations[site] =
            (struct copied_allocations){.allocated_bytes = count_get(&counts->allocated_bytes),
                                        .live_bytes = count_get(&counts->live_bytes),
                                        .samples = count_get(&counts->samples)};
    }
    view->pace = (struct sampling_pace){.measured_ns = 0};
    allocation_table_start(&view->allocations, true);
    count_set(&sampling->interval_bytes, FIRST_INTERVAL_BYTES);
}

static void copy_site(struct view *view, size_t site, bool may_name)
{
    const struct region_allocations *counts = &view->region->allocations[site];
    struct copied_allocations *copied = &view->copied_allocations[site];
    /* The agent adds to these in the opposite order, so no block is live before it is allocated. */
    uint64_t samples = counts->samples, live_bytes = counts->live_bytes;
    uint64_t allocated_bytes = counts->allocated_bytes;
    if (allocated_bytes > copied->allocated_bytes && (copied->row || may_name)) {
        copied->row = allocation_table_add(
            &view->allocations, "malloc", sites_stack(&view->names.sites, site, ROLE_ALLOCATING),
            allocated_bytes - copied->allocated_bytes, samples - copied->samples);
        copied->allocated_bytes = allocated_bytes;
        copied->samples = samples;
    }
    if (copied->row && live_bytes != copied->live_bytes) {
        allocation_table_add_live(&view->allocations, copied->row,
                                  (int64_t)(live_bytes - copied->live_bytes));
        copied->live_bytes = live_bytes;
    }
}

/* As often as is cheap, so that a slow leak shows soon; but the followed blocks must fit. */
static void adapt_interval(struct view *view)
{
    struct sampling_pace now = {.measured_ns = clock_now_ns()}, *before = &view->pace;
    if (now.measured_ns - before->measured_ns < NS_PER_S / 2)
        return;
    for (size_t site = 0; site < region_end(&view->region->sites_used, REGION_SITES); site++) {
        now.allocated_bytes += count_get(&view->region->allocations[site].allocated_bytes);
        now.live_bytes += count_get(&view->region->allocations[site].live_bytes);
    }
    if (before->measured_ns) {
        uint64_t elapsed_ms = (now.measured_ns - before->measured_ns) / NS_PER_MS;
        uint64_t for_cost =
            (now.allocated_bytes - before->allocated_bytes) / elapsed_ms * 1000 / SAMPLES_PER_S;
        uint64_t grown_bytes = now.live_bytes - before->live_bytes;
        uint64_t for_room = grown_bytes < INT64_MAX ? grown_bytes / MAX_FOLLOWED_BLOCKS : 0;
        uint64_t interval_bytes = for_cost > for_room ? for_cost : for_room;
        count_set(&view->region->sampling.interval_bytes,
                  interval_bytes > MIN_INTERVAL_BYTES ? interval_bytes : MIN_INTERVAL_BYTES);
        now.live_bytes = before->live_bytes;
    }
    *before = now;
}

static const char *explain_absence(const struct region *region)
{
    switch (count_get(&region->sampling.allocator)) {
    case ALLOCATOR_CHECKED:
        return "allocations are not sampled under a sanitizer";
    case ALLOCATOR_BYPASSES:
        return "the program's malloc is its own, or is preloaded in front of gctop's agent";
    default:
        return NULL;
    }
}

void allocations_refresh(struct view *view, bool wanted)
{
    const struct region *region = view->region;
    view->allocations.unavailable = explain_absence(region);
    if (!view->agent.deep.on)
        return;
    adapt_interval(view);
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    for (size_t site = 1; wanted && site < region_end(&region->sites_used, REGION_SITES); site++)
        copy_site(view, site, view->ended || clock_now_ns() < deadline_ns);
    view->agent.about[TABLE_ALLOCATIONS].dropped = count_get(&region->sampling.unfollowed);
}

void allocations_init(struct view *view)
{
    allocation_table_init(&view->allocations, &view->names.stacks);
    view->agent.tables[TABLE_ALLOCATIONS] = &view->allocations.table;
    view->agent.about[TABLE_ALLOCATIONS].note =
        "sampled from malloc and new; live bytes are those allocated since deep probes went on";
    view->agent.deep.adds = "which code allocates with malloc and new, and how much of it is kept";
    view->agent.deep.cost = "4 more instructions for each malloc and free, and 500 stacks a second";
}

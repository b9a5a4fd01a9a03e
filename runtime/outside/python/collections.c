#include "runtime/outside/python/collections.h"

#include <stdlib.h>

enum { GC_BYTES = 256, MAX_ARENAS = 1 << 18 };
/* After a longer gap nobody was watching, and a look stands for nothing. */
#define LONGEST_GAP_NS (2 * NS_PER_S)

const char *const python_generation_names[GENERATIONS] = {"generation 0", "generation 1",
                                                          "generation 2"};

/* These releases collect in increments. A collection is taken to be like the one before. */
static bool is_incremental(const struct python *python)
{
    return python->version >= 0x030e0000 && python->version < 0x030e0500;
}

/* A collection begins by zeroing the counts up to its own generation, and raising the next. */
static size_t generation_in_progress(const struct python_collections *collections)
{
    if (is_incremental(collections->python))
        return collections->latest_generation;
    size_t generation = 0;
    while (generation + 1 < GENERATIONS && !collections->generations[generation + 1].pending)
        generation++;
    return generation;
}

static void read_generation(struct python_collections *collections, const unsigned char *gc,
                            uint32_t number)
{
    const struct python_layout *layout = collections->python->layout;
    struct collector *collector = collections->collector;
    struct python_generation *generation = &collections->generations[number];
    const unsigned char *limits =
        gc + layout->gc.generations + (size_t)number * layout->generation.size;
    const unsigned char *stats = gc + layout->gc.stats + (size_t)number * layout->stats.size;
    uint64_t count = python_word(stats, layout->stats.collections);
    generation->threshold = python_int(limits, layout->generation.threshold);
    generation->pending = python_int(limits, layout->generation.count);
    if (count < generation->collections || count > INT64_MAX / GENERATIONS)
        return;
    uint64_t more = count - generation->collections;
    generation->collections = count;
    if (more)
        collections->latest_generation = number;
    generation->collected = python_word(stats, layout->stats.collected);
    generation->uncollectable = python_word(stats, layout->stats.uncollectable);
    count_add(&collector->count, more);
    count_add(&collector->reasons[generation->reason].count, more);
    collector_phase_ran(collector, generation->phase, more, 0);
}

static void charge_collection(struct python_collections *collections, uint64_t time_ns)
{
    struct collector *collector = collections->collector;
    struct python_generation *generation =
        &collections->generations[generation_in_progress(collections)];
    generation->time_ns += time_ns;
    count_add(&collector->reasons[generation->reason].time_ns, time_ns);
    count_add(&collector->stopped_ns, time_ns);
    collector_phase_ran(collector, generation->phase, 0, time_ns);
}

void python_collections_read(struct python_collections *collections, bool is_sample)
{
    struct python *python = collections->python;
    const struct python_layout *layout = python->layout;
    unsigned char gc[GC_BYTES];
    struct python_gil gil;
    if (!remote_read(python->remote, python->gc, gc, layout->gc.callbacks) ||
        !python_read_gil(python, &gil))
        return;
    collections->gil = gil;
    collections->is_enabled = python_int(gc, layout->gc.enabled);
    for (uint32_t i = 0; i < GENERATIONS; i++)
        read_generation(collections, gc, i);
    if (!is_sample)
        return;
    uint64_t now_ns = clock_now_ns(), gap_ns = now_ns - collections->looked_ns;
    collections->looked_ns = now_ns;
    if (gap_ns > LONGEST_GAP_NS)
        return;
    collections->sampled_ns += gap_ns;
    collections->gil_held_ns += gil.is_held ? gap_ns : 0;
    /* The flag also stays set while a finalizer sleeps, but then the GIL is free. */
    if (gil.is_held && python_int(gc, layout->gc.collecting))
        charge_collection(collections, gap_ns);
}

static uint64_t find_allocator(struct python *python)
{
    const struct python_layout *layout = python->layout;
    uint64_t field = python->interpreter + layout->interpreter.allocator;
    if (!layout->interpreter.allocator)
        return 0;
    return layout->allocator.is_indirect ? remote_word(python->remote, field) : field;
}

/* False unless every arena makes sense. */
static bool add_up_arenas(const struct python_layout *layout, const unsigned char *arenas,
                          size_t capacity, uint64_t *count, uint64_t *pools)
{
    for (const unsigned char *arena = arenas; capacity--; arena += layout->arena.size) {
        uint32_t all = python_int(arena, layout->arena.pools);
        uint32_t unused = python_int(arena, layout->arena.free_pools);
        if (!python_word(arena, layout->arena.address))
            continue;
        if (unused > all || all > layout->arena.bytes / layout->arena.pool_bytes)
            return false;
        *count += 1;
        *pools += all - unused;
    }
    return true;
}

void python_collections_read_arenas(struct python_collections *collections)
{
    enum { CHANGED_MEANWHILE = 2 };
    struct python *python = collections->python;
    const struct python_layout *layout = python->layout;
    uint64_t allocator = find_allocator(python), count = 0, pools = 0;
    uint32_t capacity =
        (uint32_t)remote_word(python->remote, allocator + layout->allocator.capacity);
    uint64_t in_use = remote_word(python->remote, allocator + layout->allocator.in_use);
    size_t size = (size_t)capacity * layout->arena.size;
    unsigned char *arenas =
        allocator && in_use && size && capacity <= MAX_ARENAS ? malloc(size) : NULL;
    bool is_sound = arenas &&
                    remote_read(python->remote,
                                remote_word(python->remote, allocator + layout->allocator.arenas),
                                arenas, size) &&
                    add_up_arenas(layout, arenas, capacity, &count, &pools) &&
                    (count > in_use ? count - in_use : in_use - count) <= CHANGED_MEANWHILE;
    free(arenas);
    collections->arena_bytes = is_sound ? count * layout->arena.bytes : GCTOP_UNKNOWN;
    collections->pool_bytes = is_sound ? pools * layout->arena.pool_bytes : GCTOP_UNKNOWN;
}

void python_collections_init(struct python_collections *collections, struct python *python,
                             struct collector *collector)
{
    *collections = (struct python_collections){.python = python, .collector = collector};
    collector_knows(collector, KNOWS_COUNT | KNOWS_TIME | KNOWS_REASON_TIME | KNOWS_STOPPED);
    for (size_t i = 0; i < GENERATIONS; i++) {
        const char *name = python_generation_names[i];
        collections->generations[i].reason = collector_reason(collector, name, "unknown");
        collections->generations[i].phase = collector_phase(collector, name, GCTOP_OTHER, true);
    }
    python_collections_read(collections, false);
}

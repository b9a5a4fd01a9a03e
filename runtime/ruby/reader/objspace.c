#include "runtime/ruby/reader/objspace.h"

enum { MAX_OBJSPACE_BYTES = 2048 };
/* The bits of the latest collection's reason. */
enum { NOFREE = 1, OLDGEN = 2, SHADY = 4, FORCE = 8, OLDMALLOC = 0x20 };
enum { NEWOBJ = 0x100, MALLOC = 0x200, METHOD = 0x400, CAPI = 0x800, IMMEDIATE_SWEEP = 0x2000 };
enum { REASON_BITS = 20, FLAG_BITS = 16, SIZE_BITS = 44, TIME_BITS = 60, LEAST_OBJECTS = 1000 };
/* In a pool, its count of forced major collections lies this far before that of its objects. */
enum { FORCED_MAJORS_BEFORE = 16 };

struct gc_flags objspace_flags(const struct gc_layout *layout, uint32_t word)
{
    return (struct gc_flags){.known = true,
                             .disabled = word & layout->disabled_flag,
                             .stress = word & layout->stress_flag,
                             .untimed = !(word & layout->measure_flag),
                             .collecting = word & layout->collecting_flag};
}

static void decode_reason(uint32_t reason, struct gc_stat *stat)
{
    static const uint32_t majors[] = {NOFREE, OLDGEN, SHADY, FORCE, OLDMALLOC};
    static const uint32_t triggers[] = {NEWOBJ, MALLOC, METHOD, CAPI};
    for (stat->major_by = 0; stat->major_by < BY_NOTHING && !(reason & majors[stat->major_by]);)
        stat->major_by++;
    for (stat->gc_by = 0; stat->gc_by < BY_STRESS && !(reason & triggers[stat->gc_by]);)
        stat->gc_by++;
    stat->immediate_sweep = reason & IMMEDIATE_SWEEP;
}

static struct level level_at(const char *copy, size_t value, size_t limit)
{
    return (struct level){.value = word_at(copy, value), .limit = word_at(copy, limit)};
}

static void decode_collector(const struct gc_layout *at, const char *copy, struct gc_stat *stat)
{
    uint32_t flags = half_word_at(copy, at->flags), mode = flags & 3;
    *stat = (struct gc_stat){
        .count = word_at(copy, at->count),
        .major_count = word_at(copy, at->major_count),
        .marked_slots = word_at(copy, at->marked_slots),
        .old_objects = level_at(copy, at->old_objects, at->old_limit),
        .shady_objects = level_at(copy, at->shady_objects, at->shady_limit),
        .malloc_bytes = level_at(copy, at->malloc_bytes, at->malloc_limit),
        .oldmalloc_bytes = level_at(copy, at->oldmalloc_bytes, at->oldmalloc_limit),
        .state = mode == 0   ? GC_IDLE
                 : mode == 1 ? GC_MARKING
                             : GC_SWEEPING,
        .flags = objspace_flags(at, flags),
    };
    if (at->marking_ns) {
        stat->marking_ns = word_at(copy, at->marking_ns);
        stat->sweeping_ns = word_at(copy, at->sweeping_ns);
    }
    stat->time_ns = at->time_ns ? word_at(copy, at->time_ns) : stat->marking_ns + stat->sweeping_ns;
    decode_reason(half_word_at(copy, at->reason), stat);
}

static void decode_pools(const struct heap_layout *at, const char *copy, struct gc_stat *stat,
                         struct pool_stats *pools)
{
    pools->count = at->pool_count;
    for (size_t i = 0; i < at->pool_count; i++, copy += at->pool_stride) {
        bool has_counts = at->counts_by_pool || i == 0,
             own_counts = at->counts_by_pool || at->pool_count == 1;
        uint64_t allocated = has_counts ? word_at(copy, at->allocated) : 0;
        uint64_t freed = has_counts ? word_at(copy, at->freed) : 0;
        pools->pools[i] = (struct pool_stat){
            .slot_bytes = SMALLEST_SLOT_BYTES << i,
            .slots = word_at(copy, at->pool_slots) +
                     (at->pool_spare_slots ? word_at(copy, at->pool_spare_slots) : 0),
            .allocated_objects = own_counts ? allocated : UINT64_MAX,
            .freed_objects = own_counts ? freed : UINT64_MAX,
            .forced_majors = at->counts_by_pool
                                 ? word_at(copy, at->allocated - FORCED_MAJORS_BEFORE)
                                 : UINT64_MAX,
        };
        stat->slots += pools->pools[i].slots;
        stat->allocated_objects += allocated;
        stat->freed_objects += freed;
    }
    stat->live_slots = stat->allocated_objects - stat->freed_objects;
}

/* No size or count is as large as an address, which is what other memory is full of. */
static bool is_plausible(const struct gc_stat *stat)
{
    uint64_t sizes = stat->count | stat->major_count | stat->slots | stat->marked_slots |
                     stat->old_objects.value | stat->old_objects.limit | stat->shady_objects.value |
                     stat->shady_objects.limit | stat->malloc_bytes.value |
                     stat->malloc_bytes.limit | stat->oldmalloc_bytes.value |
                     stat->oldmalloc_bytes.limit;
    return !(sizes >> SIZE_BITS) && !(stat->time_ns >> TIME_BITS) && stat->slots >= LEAST_OBJECTS &&
           stat->allocated_objects >= LEAST_OBJECTS && stat->malloc_bytes.limit &&
           stat->oldmalloc_bytes.limit;
}

/* A collection is counted a moment before it is counted as minor or major. A read then fails. */
static bool is_consistent(const struct gc_layout *at, const char *copy, const struct gc_stat *stat)
{
    return is_plausible(stat) && stat->major_count <= stat->count &&
           stat->count == word_at(copy, at->minor_count) + stat->major_count &&
           !(half_word_at(copy, at->reason) >> REASON_BITS) &&
           !(half_word_at(copy, at->flags) >> FLAG_BITS);
}

bool objspace_read(const struct ruby_vm *vm, struct gc_stat *stat, struct pool_stats *pools)
{
    char copy[MAX_OBJSPACE_BYTES];
    const struct ruby_layout *layout = vm->layout;
    /* That limit is the last of the fields in every version. */
    if (!ruby_read(vm, vm->objspace, copy, layout->gc.oldmalloc_limit + sizeof(uint64_t)))
        return false;
    decode_collector(&layout->gc, copy, stat);
    decode_pools(&layout->heap, copy, stat, pools);
    return is_consistent(&layout->gc, copy, stat);
}

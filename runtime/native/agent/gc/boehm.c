/* Boehm GC, through its hook for collection events. It is declared here, and not needed to build.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/native/agent/process/real.h"
#include "runtime/native/agent/process/tracker.h"

// clang-format off
enum event { START, MARK_START, MARK_END, RECLAIM_START, RECLAIM_END, END, PRE_STOP_WORLD,
             POST_STOP_WORLD, PRE_START_WORLD, POST_START_WORLD, EVENT_COUNT };
// clang-format on

/* The start of struct GC_prof_stats_s, which only ever grows. */
struct stats {
    uintptr_t heap_bytes, free_bytes, unmapped_bytes, allocated_since, allocated_before;
    uintptr_t non_gc_bytes, gc_no, other_markers, reclaimed_since, reclaimed_before;
};

typedef void listener(enum event event);

/* The hook for GC_name. A program that asks dlsym whether it has a collector does not find it. */
#define HOOK(type, name, ...)                                                                      \
    EXPORT type gctop_hook_##name(__VA_ARGS__);                                                    \
    __asm__(".symver gctop_hook_" #name ", GC_" #name "@GCTOP_HIDDEN");                            \
    type gctop_hook_##name(__VA_ARGS__)

/* Not NULL if the program was linked with the collector. */
EXPORT __attribute__((weak)) uintptr_t GC_get_gc_no(void);

/* The phase that each event begins. Any event ends the one before. */
static const struct phase {
    const char *name;
    enum gctop_group group;
    bool stw;
} phases[EVENT_COUNT] = {
    [START] = {.name = "prepare", .group = GCTOP_OTHER, .stw = false},
    [PRE_STOP_WORLD] = {.name = "stop the world", .group = GCTOP_OTHER, .stw = true},
    [MARK_START] = {.name = "mark", .group = GCTOP_MARK, .stw = true},
    [PRE_START_WORLD] = {.name = "start the world", .group = GCTOP_OTHER, .stw = true},
    /* Most sweeping is lazy: it happens inside later allocations, and has no event. */
    [RECLAIM_START] = {.name = "eager reclaim", .group = GCTOP_SWEEP, .stw = false},
};

static void *_Atomic library;
static struct {
    size_t (*stats)(struct stats *stats, size_t size);
    uintptr_t (*divisor)(void), (*number)(void);
    int (*incremental)(void);
} query;
/* A collector built without threads stops no world: the program waits for all of a collection. */
static bool has_threads;
static listener *_Atomic program_listener;
static THREAD_LOCAL int explicit_calls;

/* The collector's own lock guards these. */
static struct collection collection;
static const struct phase *phase;
static uint64_t phase_began_ns, pause_began_ns;
/* Its totals before we counted, which in the child of a fork are the parent's. */
static struct {
    pid_t pid;
    uint64_t allocated_bytes, reclaimed_bytes;
} before;

static bool is_incremental(void)
{
    return query.incremental && query.incremental();
}

static void copy_setting(char copy[static 32], const char *name)
{
    const char *value = getenv(name);
    if (value && !*copy)
        strncat(copy, value, 31);
}

static void read_heap(struct region *region)
{
    struct stats stats = {0};
    struct region_heap *heap = &region->heap;
    struct collector *collector = &region->collector;
    if (!query.stats || query.stats(&stats, sizeof stats) < sizeof stats)
        return;
    if (!count_get(&heap->markers)) {
        copy_setting(heap->initial_size, "GC_INITIAL_HEAP_SIZE");
        copy_setting(heap->maximum_size, "GC_MAXIMUM_HEAP_SIZE");
    }
    count_set(&heap->heap_bytes, stats.heap_bytes - stats.unmapped_bytes);
    count_set(&heap->used_bytes, stats.heap_bytes - stats.free_bytes);
    count_set(&heap->unmapped_bytes, stats.unmapped_bytes);
    count_set(&heap->free_space_divisor, query.divisor ? query.divisor() : 0);
    count_set(&heap->incremental, is_incremental());
    count_set(&heap->markers, stats.other_markers + 1);

    static uint64_t allocated_bytes, reclaimed_bytes;
    if (before.pid != region->pid)
        before = (__typeof__(before)){.pid = region->pid,
                                      .allocated_bytes = allocated_bytes,
                                      .reclaimed_bytes = reclaimed_bytes};
    allocated_bytes = stats.allocated_before + stats.allocated_since;
    if (stats.reclaimed_before + stats.reclaimed_since > reclaimed_bytes)
        reclaimed_bytes = stats.reclaimed_before + stats.reclaimed_since;
    count_raise(&collector->allocated_bytes, allocated_bytes - before.allocated_bytes);
    count_set(&collector->reclaimed_bytes, reclaimed_bytes - before.reclaimed_bytes);
    count_set(&collector->live_bytes, count_get(&heap->used_bytes));
    collector_knows(collector, KNOWS_ALLOCATED | KNOWS_RECLAIMED | KNOWS_LIVE);
}

static int find_reason(struct collector *collector, bool finished)
{
    bool first = query.number && query.number() == finished;
    const char *reason = explicit_calls ? "explicit" : first ? "startup" : "allocation";
    return collector_reason(collector, is_incremental() ? "incremental" : "full", reason);
}

static void finish_collection(struct region *region, uint64_t now_ns)
{
    collection.ended_ns = now_ns;
    collection.reclaimed_bytes = GCTOP_UNKNOWN;
    collection_add_reason(&collection, find_reason(&region->collector, true));
    read_heap(region);
    collector_count(&region->collector, &collection);
    collector_finish(&region->collector, &collection);
    collection = (struct collection){0};
}

static void begin_pause(struct collector *collector, uint64_t now_ns)
{
    pause_began_ns = now_ns;
    /* Without threads, an incremental step that gives up sends no event to end the pause. */
    if (has_threads || !is_incremental())
        collector_pausing(collector, find_reason(collector, false), now_ns);
}

static void end_pause(struct collector *collector, uint64_t now_ns)
{
    if (!pause_began_ns)
        return;
    collector_pausing(collector, -1, 0);
    collector_paused(collector, now_ns - pause_began_ns);
    collection.pause_ns += now_ns - pause_began_ns;
    pause_began_ns = 0;
}

static void count_event(struct region *region, enum event event)
{
    struct collector *collector = &region->collector;
    uint64_t now_ns = clock_now_ns();
    /* A collection that its caller abandoned sends no event to say so. */
    bool starts_anew = event == START || (event == MARK_START && phase == &phases[MARK_START]);
    if (phase && !starts_anew) {
        int row = collector_phase(collector, phase->name, phase->group, phase->stw || !has_threads);
        collector_phase_ran(collector, row, 1, now_ns - phase_began_ns);
        collection.time_ns += now_ns - phase_began_ns;
    }
    phase = phases[event].name ? &phases[event] : NULL;
    phase_began_ns = now_ns;

    if (has_threads ? event == PRE_STOP_WORLD : phase && (starts_anew || !pause_began_ns))
        begin_pause(collector, now_ns);
    else if (event == (has_threads ? POST_START_WORLD : RECLAIM_END))
        end_pause(collector, now_ns);
    /* In incremental mode most collections have no START and no END. */
    if (event == RECLAIM_END)
        finish_collection(region, now_ns);
}

/* The events that close a stopped phase are passed over, so that the phases add up to the pause. */
static void on_event(enum event event)
{
    bool counts = event < EVENT_COUNT && event != POST_STOP_WORLD && event != MARK_END;
    struct tracker *tracker = counts ? tracker_get() : NULL;
    if (tracker)
        count_event(tracker->region, event);
    listener *next = program_listener;
    if (next)
        next(event);
}

/* A plug-in's collector is out of RTLD_NEXT's sight, though its calls come to us all the same. */
static void *find_library(void)
{
    if (dlsym(RTLD_NEXT, "GC_init"))
        return RTLD_NEXT;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        void *handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *init = handle ? dlsym(handle, "GC_init") : NULL;
        if (init)
            return handle;
        if (handle)
            dlclose(handle);
    }
    return NULL;
}

static void hook_collector(void)
{
    void *found = find_library();
    if (found) {
        /* The locking variant would deadlock in the hook. A build without threads has no other. */
        query.stats = dlsym(found, "GC_get_prof_stats_unsafe");
        has_threads = dlsym(found, "GC_allow_register_threads");
        if (!query.stats)
            query.stats = dlsym(found, "GC_get_prof_stats");
        query.divisor = dlsym(found, "GC_get_free_space_divisor");
        query.number = dlsym(found, "GC_get_gc_no");
        query.incremental = dlsym(found, "GC_is_incremental_mode");
        void (*set_listener)(listener *) = dlsym(found, "GC_set_on_collection_event");
        library = found;
        if (set_listener)
            set_listener(on_event);
    }
    dlerror();
}

/* The collector's own function of this name, found once. NULL if there is no collector. */
static void *real_function(void *_Atomic *function, const char *name)
{
    if (!library)
        hook_collector();
    if (!*function && library)
        *function = dlsym(library, name);
    return *function;
}

/*
 * The first collection runs inside GC_init, which the first allocation may call from within. A
 * collector that is part of the executable is left alone: we could not tell why it collects.
 */
__attribute__((constructor)) static void load(void)
{
    if (GC_get_gc_no && !library && dlsym(RTLD_DEFAULT, "GC_init") == dlsym(RTLD_NEXT, "GC_init"))
        hook_collector();
}

HOOK(void, init, void)
{
    static void *_Atomic function;
    void (*init)(void) = real_function(&function, "GC_init");
    if (init)
        init();
}

static void collect_explicitly(void (*collect)(void))
{
    explicit_calls++;
    if (collect)
        collect();
    explicit_calls--;
}

HOOK(void, gcollect, void)
{
    static void *_Atomic function;
    collect_explicitly(real_function(&function, "GC_gcollect"));
}

HOOK(void, gcollect_and_unmap, void)
{
    static void *_Atomic function;
    collect_explicitly(real_function(&function, "GC_gcollect_and_unmap"));
}

HOOK(int, try_to_collect, int (*stop)(void))
{
    static void *_Atomic function;
    int (*collect)(int (*)(void)) = real_function(&function, "GC_try_to_collect");
    explicit_calls++;
    int result = collect ? collect(stop) : 0;
    explicit_calls--;
    return result;
}

HOOK(int, collect_a_little, void)
{
    static void *_Atomic function;
    int (*collect)(void) = real_function(&function, "GC_collect_a_little");
    explicit_calls++;
    int result = collect ? collect() : 0;
    explicit_calls--;
    return result;
}

/* The collector has one hook, so the program's own goes behind ours. */
HOOK(void, set_on_collection_event, listener *new_listener)
{
    if (!library)
        hook_collector();
    program_listener = new_listener;
}

HOOK(listener *, get_on_collection_event, void)
{
    return program_listener;
}

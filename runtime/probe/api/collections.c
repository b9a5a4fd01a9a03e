/* Times a collection as the runtime steps through its phases, or counts one after the fact. */

#include "runtime/probe/api/library.h"
#include "runtime/probe/api/rows.h"
#include "runtime/probe/base/utf8.h"

struct __attribute__((may_alias)) run {
    struct collection collection;
    gctop_heap *heap;
    const char *kind;
    int phase;
    bool phased;
    /* 0 while nothing is being timed. */
    uint64_t phase_began_ns, pause_began_ns;
};

_Static_assert(sizeof(struct run) <= sizeof(gctop_gc), "gctop_gc has room");

static void name_heap(struct collection *collection, const gctop_heap *heap)
{
    if (heap)
        utf8_copy(collection->heap, sizeof collection->heap, rows_id((const gctop_row *)heap));
}

static void count_pause(const gctop_heap *heap, uint64_t pause_ns)
{
    collector_paused(&library.collector, pause_ns);
    if (!heap)
        count_add(&library.collector.stopped_ns, pause_ns);
}

static void count_collection(gctop_heap *heap, const struct collection *collection)
{
    collector_count(&library.collector, collection);
    collector_finish(&library.collector, collection);
    gctop_heap_count(heap, GCTOP_GC_COUNT, 1);
    if (collection->time_ns != GCTOP_UNKNOWN)
        gctop_heap_count(heap, GCTOP_GC_TIME_NS, collection->time_ns);
    if (collection->reclaimed_bytes != GCTOP_UNKNOWN)
        gctop_heap_count(heap, GCTOP_RECLAIMED_BYTES, collection->reclaimed_bytes);
}

void gctop_gc_begin(gctop_gc *gc, gctop_heap *heap, const char *kind)
{
    struct run *run = (struct run *)gc;
    /* Time before the first phase is added to it. With no phase at all it is one pause. */
    *run = (struct run){.heap = heap, .kind = kind ? kind : "gc", .phase = -1};
    run->phase_began_ns = run->pause_began_ns = clock_now_ns();
    name_heap(&run->collection, heap);
}

static void show_pause(const struct run *run)
{
    /* Only a collection of the whole runtime stops the whole runtime. */
    if (!run->heap)
        collector_pausing(&library.collector,
                          run->collection.reason_count ? run->collection.reasons[0] : -1,
                          run->pause_began_ns);
}

void gctop_gc_reason(gctop_gc *gc, const char *reason)
{
    struct run *run = (struct run *)gc;
    if (reason)
        collection_add_reason(&run->collection,
                              collector_reason(&library.collector, run->kind, reason));
    show_pause(run);
}

static void end_phase(struct run *run, uint64_t now_ns)
{
    if (!run->phase_began_ns)
        return;
    collector_phase_ran(&library.collector, run->phase, 1, now_ns - run->phase_began_ns);
    run->collection.time_ns += now_ns - run->phase_began_ns;
    run->phase_began_ns = 0;
}

static void end_pause(struct run *run, uint64_t now_ns)
{
    if (!run->pause_began_ns)
        return;
    count_pause(run->heap, now_ns - run->pause_began_ns);
    run->collection.pause_ns += now_ns - run->pause_began_ns;
    run->pause_began_ns = 0;
}

void gctop_gc_phase(gctop_gc *gc, const char *name, enum gctop_group group, enum gctop_mode mode)
{
    struct run *run = (struct run *)gc;
    bool stopped = mode == GCTOP_STOPPED;
    if (run->phased || !run->phase_began_ns) {
        uint64_t now_ns = clock_now_ns();
        end_phase(run, now_ns);
        run->phase_began_ns = now_ns;
        if (!stopped)
            end_pause(run, now_ns);
        else if (!run->pause_began_ns)
            run->pause_began_ns = now_ns;
    } else if (!stopped) {
        run->pause_began_ns = 0;
    }
    run->phased = true;
    run->phase = collector_phase(&library.collector, name ? name : "other", group, stopped);
    show_pause(run);
}

static uint64_t let_run(struct run *run)
{
    uint64_t now_ns = clock_now_ns();
    end_phase(run, now_ns);
    end_pause(run, now_ns);
    show_pause(run);
    return now_ns;
}

void gctop_gc_yield(gctop_gc *gc)
{
    let_run((struct run *)gc);
}

void gctop_gc_end(gctop_gc *gc, uint64_t reclaimed_bytes)
{
    struct run *run = (struct run *)gc;
    run->collection.ended_ns = let_run(run);
    if (!run->collection.reason_count)
        gctop_gc_reason(gc, "unknown");
    run->collection.reclaimed_bytes = reclaimed_bytes;
    count_collection(run->heap, &run->collection);
}

void gctop_gc_report(gctop_heap *heap, const char *kind, const char *reason, uint64_t time_ns,
                     uint64_t reclaimed_bytes)
{
    struct collection collection = {
        .time_ns = time_ns, .pause_ns = time_ns, .reclaimed_bytes = reclaimed_bytes};
    name_heap(&collection, heap);
    collection_add_reason(&collection, collector_reason(&library.collector, kind ? kind : "gc",
                                                        reason ? reason : "unknown"));
    if (time_ns == GCTOP_UNKNOWN) {
        library.has_untimed_collections = true;
    } else {
        collector_phase_ran(&library.collector, -1, 1, time_ns);
        count_pause(heap, time_ns);
    }
    count_collection(heap, &collection);
}

void gctop_kept(uint64_t bytes, uint64_t limit_bytes)
{
    count_set(&library.collector.floor_bytes, bytes);
    collector_knows(&library.collector, KNOWS_FLOOR);
    if (limit_bytes == GCTOP_UNKNOWN)
        return;
    count_set(&library.collector.limit_bytes, limit_bytes);
    collector_knows(&library.collector, KNOWS_LIMIT);
}

void gctop_allocated(uint64_t bytes)
{
    collector_knows(&library.collector, KNOWS_ALLOCATED);
    count_add(&library.collector.allocated_bytes, bytes);
}

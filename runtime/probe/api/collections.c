/* Times a collection as the runtime steps through its phases. */
#include <string.h>

#include "runtime/probe/api/heaps.h"
#include "runtime/probe/api/probe.h"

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

void gctop_gc_begin(gctop_gc *gc, gctop_heap *heap, const char *kind)
{
    struct run *run = (struct run *)gc;
    /* Time before the first phase is added to it. With no phase at all it is one pause. */
    *run = (struct run){.heap = heap, .kind = kind ? kind : "gc", .phase = -1};
    run->phase_began_ns = run->pause_began_ns = clock_now_ns();
    if (heap)
        strncat(run->collection.heap, heaps_id(heap), sizeof run->collection.heap - 1);
}

static void show_pause(const struct run *run)
{
    /* Only a collection of the whole runtime stops the whole runtime. */
    if (!run->heap)
        collector_pausing(probe_collector(),
                          run->collection.reason_count ? run->collection.reasons[0] : -1,
                          run->pause_began_ns);
}

void gctop_gc_reason(gctop_gc *gc, const char *reason)
{
    struct run *run = (struct run *)gc;
    if (reason)
        collection_add_reason(&run->collection,
                              collector_reason(probe_collector(), run->kind, reason));
    show_pause(run);
}

static void end_phase(struct run *run, uint64_t now_ns)
{
    if (!run->phase_began_ns)
        return;
    collector_phase_ran(probe_collector(), run->phase, 1, now_ns - run->phase_began_ns);
    run->collection.time_ns += now_ns - run->phase_began_ns;
    run->phase_began_ns = 0;
}

static void end_pause(struct run *run, uint64_t now_ns)
{
    if (!run->pause_began_ns)
        return;
    collector_paused(probe_collector(), now_ns - run->pause_began_ns);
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
    run->phase = collector_phase(probe_collector(), name ? name : "other", group, stopped);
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
    collector_count(probe_collector(), &run->collection);
    collector_finish(probe_collector(), &run->collection);
    gctop_heap_count(run->heap, GCTOP_GC_COUNT, 1);
    gctop_heap_count(run->heap, GCTOP_GC_TIME_NS, run->collection.time_ns);
    if (reclaimed_bytes != GCTOP_UNKNOWN)
        gctop_heap_count(run->heap, GCTOP_RECLAIMED_BYTES, reclaimed_bytes);
}

void gctop_allocated(uint64_t bytes)
{
    collector_knows(probe_collector(), KNOWS_ALLOCATED);
    count_add(&probe_collector()->allocated_bytes, bytes);
}

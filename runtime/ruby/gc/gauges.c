#include "runtime/ruby/gc/gauges.h"

#include <gctop.h>

#include "runtime/probe/base/count.h"

#define SAMPLE_LIFE_NS (2 * NS_PER_S)

enum { OLD, OLDMALLOC, MALLOC, SHADY, SLOTS, ALLOCATED, MAJORS, INHERITED, GAUGE_COUNT };

static const struct gctop_field fields[GAUGE_COUNT] = {
    [OLD] = {"ruby.old_objects", "old objects",
             "Long-lived objects. Past the limit, the next collection is major (oldgen)."},
    [OLDMALLOC] = {"ruby.oldmalloc_bytes", "oldmalloc",
                   "Growth of malloc memory since the last major collection. Past the limit, "
                   "another follows (oldmalloc).",
                   GCTOP_BYTES},
    [MALLOC] = {"ruby.malloc_bytes", "malloc",
                "Growth of malloc memory since the last collection. Past the limit, another "
                "starts (malloc).",
                GCTOP_BYTES},
    [SHADY] = {"ruby.shady_objects", "unprotected",
               "Long-lived objects with no write barrier. Past the limit, the next collection is "
               "major (shady)."},
    [SLOTS] = {"ruby.slots", "slots",
               "Slots that hold an object, of all slots. When none is free, a collection starts "
               "(newobj)."},
    [ALLOCATED] = {"ruby.allocated_objects", "objects made", "Objects allocated.", .counter = true},
    [MAJORS] = {"ruby.major_count", "major GCs", "Major collections, each counted once.",
                .counter = true},
    [INHERITED] = {"ruby.inherited_count", "GCs before fork",
                   "GC.count when this process was forked. Add gctop's count to get GC.count."},
};

static gctop_gauge *gauges[GAUGE_COUNT];
static uint64_t inherited_objects;
static count_t sampled_ns;

void gauges_init(void)
{
    for (int i = 0; i < GAUGE_COUNT; i++)
        gauges[i] = gctop_gauge_add(&fields[i]);
}

static void set_level(int gauge, struct level level)
{
    gctop_gauge_set(gauges[gauge], level.value);
    /* The limits on objects are 0 until the first collection has set them. */
    gctop_gauge_limit(gauges[gauge], level.limit ? level.limit : GCTOP_UNKNOWN);
}

void gauges_publish(const struct gc_stat *stat, uint64_t majors, bool marked)
{
    if (marked) {
        set_level(OLD, stat->old_objects);
        set_level(SHADY, stat->shady_objects);
    }
    set_level(OLDMALLOC, stat->oldmalloc_bytes);
    /* Each collection starts this one from 0, so a sample from between two says more. */
    if (clock_now_ns() - count_get(&sampled_ns) > SAMPLE_LIFE_NS)
        set_level(MALLOC, stat->malloc_bytes);
    /* With Ractors, Ruby's own subtraction can wrap. */
    bool valid = stat->live_slots <= stat->slots;
    set_level(SLOTS, (struct level){valid ? stat->live_slots : GCTOP_UNKNOWN, stat->slots});
    gctop_gauge_set(gauges[ALLOCATED], stat->allocated_objects - inherited_objects);
    gctop_gauge_set(gauges[MAJORS], majors);
}

void gauges_sample(const struct gc_stat *stat)
{
    set_level(MALLOC, stat->malloc_bytes);
    count_set(&sampled_ns, clock_now_ns());
}

void gauges_inherited(uint64_t collections, uint64_t allocated_objects)
{
    gctop_gauge_set(gauges[INHERITED], collections);
    inherited_objects = allocated_objects;
}

#include "runtime/ruby/tables/gauges.h"

#define SAMPLE_LIFE_NS (2 * NS_PER_S)

enum { OLD, OLDMALLOC, MALLOC, SHADY, SLOTS, ALLOCATED, MAJORS, INHERITED, DISABLED, GAUGE_COUNT };

static const struct gctop_field fields[GAUGE_COUNT] = {
    [OLD] = {.key = "ruby.old_objects",
             .label = "old objects",
             .help = "Long-lived objects. Past the limit, the next collection is major (oldgen)."},
    [OLDMALLOC] = {.key = "ruby.oldmalloc_bytes",
                   .label = "oldmalloc",
                   .help =
                       "Growth of malloc memory since the last major collection. Past the limit, "
                       "another follows (oldmalloc).",
                   .unit = GCTOP_BYTES},
    [MALLOC] = {.key = "ruby.malloc_bytes",
                .label = "malloc",
                .help =
                    "Growth of malloc memory since the last collection. Past the limit, another "
                    "starts (malloc).",
                .unit = GCTOP_BYTES},
    [SHADY] =
        {.key = "ruby.shady_objects",
         .label = "unprotected",
         .help = "Long-lived objects with no write barrier. Past the limit, the next collection is "
                 "major (shady)."},
    [SLOTS] =
        {.key = "ruby.slots",
         .label = "slots",
         .help = "Slots that hold an object, of all slots. When none is free, a collection starts "
                 "(newobj)."},
    [ALLOCATED] = {.key = "ruby.allocated_objects",
                   .label = "objects made",
                   .help = "Objects allocated.",
                   .counter = true},
    [MAJORS] = {.key = "ruby.major_count",
                .label = "major GCs",
                .help = "Major collections, each counted once.",
                .counter = true},
    [INHERITED] = {.key = "ruby.inherited_count",
                   .label = "GCs before fork",
                   .help =
                       "GC.count when this process was forked. Add gctop's count to get GC.count."},
    [DISABLED] = {.key = "ruby.gc_disabled",
                  .label = "GC disabled",
                  .help = "1 while GC.disable is in force. Absent until it has been seen."},
};

static gctop_gauge *gauges[GAUGE_COUNT];
static uint64_t inherited_objects;
static count_t sampled_ns;
static struct freshness published = {.fresh_ns = SAMPLE_LIFE_NS};

void gauges_init(struct agent *agent)
{
    for (int i = 0; i < GAUGE_COUNT; i++)
        gauges[i] = metadata_add_gauge(&agent->metadata, &fields[i]);
    gauges[MALLOC]->pane = gauges[OLDMALLOC]->pane = gauges[OLD]->pane = gauges[SLOTS]->pane =
        "memory";
    for (int i = OLD; i <= ALLOCATED; i++)
        FIGURES_FROM(&agent->figures, &published, TABLE_GAUGES, fields[i].key);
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
    set_level(SLOTS, (struct level){.value = valid ? stat->live_slots : GCTOP_UNKNOWN,
                                    .limit = stat->slots});
    /* The server and Ruby can publish out of order, and this one must not fall. */
    uint64_t allocated = stat->allocated_objects - inherited_objects;
    if (count_get(&gauges[ALLOCATED]->value) == GCTOP_UNKNOWN)
        gctop_gauge_set(gauges[ALLOCATED], allocated);
    count_raise(&gauges[ALLOCATED]->value, allocated);
    gctop_gauge_set(gauges[MAJORS], majors);
    if (stat->flags.disabled || count_get(&gauges[DISABLED]->value) != GCTOP_UNKNOWN)
        gctop_gauge_set(gauges[DISABLED], stat->flags.disabled);
    freshness_update(&published);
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
    gctop_gauge_set(gauges[ALLOCATED], 0);
}

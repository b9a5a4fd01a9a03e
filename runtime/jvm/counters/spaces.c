#include "runtime/jvm/counters/spaces.h"

#include <string.h>

static const struct {
    const char *id, *name;
} names[SPACE_COUNT] = {
    {"eden", "new objects"},   {"survivor", "survivors"}, {"young", "young generation"},
    {"old", "old generation"}, {"heap", "the Java heap"}, {"metaspace", "class metadata"},
};

/* Where generations are sets of regions, each may grow to the whole heap. */
static bool has_regions(const struct gc_totals *totals)
{
    return totals->family == G1 || totals->family == ZGC || totals->family == SHENANDOAH;
}

static struct space read_space(const struct space_counters *counters)
{
    /* Before JDK 21, G1 pads each size with a word so that jstat never divides by zero. */
    uint64_t whole_kib = ~UINT64_C(1023);
    return (struct space){.present = counters->used.data != NULL,
                          .used_bytes = counter_number(counters->used),
                          .committed_bytes = counter_number(counters->capacity) & whole_kib,
                          .limit_bytes = counter_number(counters->limit) & whole_kib,
                          .live_bytes = GCTOP_UNKNOWN};
}

static void read_counters(struct space all[SPACE_COUNT], const struct counters *counters)
{
    struct space young = read_space(&counters->spaces[YOUNG][0]);
    struct space from = read_space(&counters->spaces[YOUNG][1]);
    struct space to = read_space(&counters->spaces[YOUNG][2]);
    memset(all, 0, SPACE_COUNT * sizeof *all);
    all[from.present ? EDEN : YOUNG_SPACE] = young;
    /* One of the two survivor spaces is always empty, and the memory pools leave it out too. */
    all[SURVIVOR] = from.used_bytes ? from : to;
    all[young.present ? OLD_SPACE : WHOLE_HEAP] = read_space(&counters->spaces[OLD][0]);
    /* These stay at 0 until the first collection, and their maximum is only what is reserved. */
    all[METASPACE] = read_space(&counters->metaspace);
    all[METASPACE].present = all[METASPACE].used_bytes;
    all[METASPACE].limit_bytes = GCTOP_UNKNOWN;
}

static void set_gauges(struct gc_totals *totals, const struct space *metaspace)
{
    const struct counters *counters = &totals->counters;
    uint64_t classes = 0;
    for (size_t i = 0; i < LENGTH(counters->classes_loaded); i++)
        classes += counter_number(counters->classes_loaded[i]) -
                   counter_number(counters->classes_unloaded[i]);
    if (counters->classes_loaded[0].data)
        gctop_gauge_set(totals->figures[CLASSES], classes);
    if (counters->threads.data)
        gctop_gauge_set(totals->figures[LIVE_THREADS], counter_number(counters->threads));
    gctop_gauge_set(totals->figures[METASPACE_BYTES],
                    metaspace->present ? metaspace->used_bytes : GCTOP_UNKNOWN);
    if (metaspace->present)
        gctop_gauge_limit(totals->figures[METASPACE_BYTES], metaspace->limit_bytes);
}

/* The counters have metaspace, and sometimes eden, only as the last collection left them. */
static void say_what_is_covered(const struct spaces *spaces, bool from_counters)
{
    struct figures *figures = &spaces->totals->agent->figures;
    figures_cover(figures, TABLE_HEAPS, "used_bytes", spaces->lacks_eden ? "without eden" : NULL);
    figures_cover(figures, TABLE_GAUGES, "jvm.metaspace_bytes",
                  from_counters ? "as of the last collection" : NULL);
}

void spaces_refresh(struct spaces *spaces, const struct space pools[SPACE_COUNT])
{
    struct gc_totals *totals = spaces->totals;
    if (pools)
        memcpy(spaces->all, pools, sizeof spaces->all);
    else
        read_counters(spaces->all, &totals->counters);
    spaces->lacks_eden = !pools && spaces->all[EDEN].present && !has_regions(totals) &&
                         !totals->counters.sampler_clock.data;
    if (spaces->lacks_eden)
        spaces->all[EDEN].used_bytes = GCTOP_UNKNOWN;

    say_what_is_covered(spaces, !pools);

    uint64_t used_bytes = 0;
    bool known = false;
    for (enum space_id id = 0; id < METASPACE; id++) {
        if (id < OLD_SPACE && has_regions(totals))
            spaces->all[id].limit_bytes = GCTOP_UNKNOWN;
        known |= spaces->all[id].present;
        used_bytes += spaces->all[id].present ? spaces->all[id].used_bytes : 0;
    }
    gctop_gauge_set(totals->figures[HEAP_IN_USE],
                    known && !spaces->lacks_eden ? used_bytes : GCTOP_UNKNOWN);
    set_gauges(totals, &spaces->all[METASPACE]);
}

static size_t begin(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return SPACE_COUNT;
}

static void put_known(struct row *row, size_t column, uint64_t value)
{
    if (value != GCTOP_UNKNOWN)
        row_number(row, column, value);
}

static bool read_row(void *context, size_t slot, struct row *row)
{
    const struct spaces *spaces = context;
    const struct space *space = &spaces->all[slot];
    if (!space->present)
        return false;
    row->serial = slot + 1;
    row->apart = slot == METASPACE;
    row_text(row, HEAP_ID, names[slot].id);
    row_text(row, HEAP_NAME, names[slot].name);
    put_known(row, HEAP_BYTES, space->committed_bytes);
    put_known(row, HEAP_USED, space->used_bytes);
    put_known(row, HEAP_LIVE, space->live_bytes);
    put_known(row, HEAP_LIMIT, space->limit_bytes);
    if ((slot == EDEN || slot == OLD_SPACE) && gc_totals_counts_collections(spaces->totals)) {
        const struct counters *counters = &spaces->totals->counters;
        int collector = slot == EDEN ? YOUNG : OLD;
        row_number(row, HEAP_GC_COUNT, counter_number(counters->collectors[collector].invocations));
        row_number(row, HEAP_GC_TIME, counter_number(counters->collectors[collector].time));
    }
    return true;
}

void spaces_init(struct spaces *spaces, struct gc_totals *totals, uint64_t heap_limit_bytes)
{
    static const struct column columns[] = {HEAP_COLUMNS};
    const struct counter *limits = totals->counters.generation_limits;
    if (!heap_limit_bytes)
        heap_limit_bytes = (counter_number(limits[OLD]) & ~UINT64_C(1023)) +
                           (has_regions(totals) ? 0 : counter_number(limits[YOUNG]));
    *spaces = (struct spaces){.table = {.columns = columns,
                                        .column_count = LENGTH(columns),
                                        .context = spaces,
                                        .begin = begin,
                                        .read = read_row},
                              .totals = totals,
                              .heap_limit_bytes = heap_limit_bytes};
    if (heap_limit_bytes) {
        gctop_gauge_limit(totals->figures[HEAP_IN_USE], heap_limit_bytes);
        count_set(&totals->collector->limit_bytes, heap_limit_bytes);
        collector_knows(totals->collector, KNOWS_LIMIT);
    }
    totals->agent->tables[TABLE_HEAPS] = &spaces->table;
}

/* CPython, read from outside: it joins the parts in this folder, and declares what they show. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/outside/python/collections.h"
#include "runtime/outside/python/waits.h"
#include "runtime/outside/reader.h"

/* Shorter than the wait sampler's, so that the collector is read in each of its rounds. */
enum { MEAN_INTERVAL_MS = 4, BUDGET = 200 };
enum { GIL_HELD, GIL_SWITCHES, GC_ENABLED, ARENAS, GAUGE_COUNT };
enum { COLLECTED = HEAP_EXTRA, UNCOLLECTABLE, THRESHOLD };

// clang-format off
static const struct gctop_field gauge_fields[GAUGE_COUNT] = {
    [GIL_HELD] = {.key = "python.gil_held_ns", .label = "GIL held", .unit = GCTOP_NS, .counter = true,
                  .help = "The time in which some thread ran Python; sampled."},
    [GIL_SWITCHES] = {.key = "python.gil_switches", .label = "GIL switches", .counter = true,
                      .help = "How often the GIL has passed from one thread to another."},
    [GC_ENABLED] = {.key = "python.gc_enabled", .label = "GC enabled",
                    .help = "1, or 0 after gc.disable()."},
    [ARENAS] = {.key = "python.arena_bytes", .label = "pymalloc arenas", .unit = GCTOP_BYTES,
                .help = "The memory for objects of up to 512 bytes. Larger ones come from malloc."},
};

static const struct column heap_columns[] = {
    HEAP_COLUMNS,
    [COLLECTED] = {.key = "python.collected", .type = COLUMN_COUNTER, .label = "collected", .unit = "count",
                   .help = "Objects that were freed because they were in cycles."},
    [UNCOLLECTABLE] = {.key = "python.uncollectable", .type = COLUMN_COUNTER, .label = "uncollectable", .unit = "count",
                       .help = "Objects that were moved to gc.garbage.", .priority = 9},
    [THRESHOLD] = {.key = "python.threshold", .type = COLUMN_PEAK, .label = "threshold", .unit = "count",
                   .help = "What gc.get_threshold() gives for the generation."},
};
// clang-format on

struct python_view {
    struct agent *agent;
    struct python python;
    struct python_waits waits;
    struct python_collections collections;
    struct table heaps;
    gctop_gauge *gauges[GAUGE_COUNT];
    struct pacing pacing;
    char version[16];
};

static size_t begin_heaps(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return GENERATIONS + 1;
}

static bool read_heap(void *context, size_t slot, struct row *row)
{
    const struct python_collections *collections = context;
    const char *name = slot < GENERATIONS ? python_generation_names[slot] : "pymalloc";
    row->serial = slot + 1;
    row_text(row, HEAP_ID, name);
    row_text(row, HEAP_NAME, name);
    if (slot == GENERATIONS) {
        row_number(row, HEAP_BYTES, collections->arena_bytes);
        row_number(row, HEAP_USED, collections->pool_bytes);
        return collections->arena_bytes != GCTOP_UNKNOWN;
    }
    const struct python_generation *generation = &collections->generations[slot];
    row_number(row, HEAP_GC_COUNT, generation->collections);
    row_number(row, HEAP_GC_TIME, generation->time_ns);
    row_number(row, COLLECTED, generation->collected);
    row_number(row, UNCOLLECTABLE, generation->uncollectable);
    row_number(row, THRESHOLD, generation->threshold);
    return true;
}

static void prepare(void *state, const struct request *request)
{
    struct python_view *view = state;
    struct python_collections *collections = &view->collections;
    struct about *about = view->agent->about;
    (void)request;
    python_collections_read(collections, false);
    python_collections_read_arenas(collections);
    gctop_gauge_set(view->gauges[GIL_HELD], collections->gil_held_ns);
    gctop_gauge_set(view->gauges[GIL_SWITCHES], collections->gil.switches);
    gctop_gauge_set(view->gauges[GC_ENABLED], collections->is_enabled);
    gctop_gauge_set(view->gauges[ARENAS], collections->arena_bytes);

    struct counted sampled = {.field = "time_ns", .ns = collections->sampled_ns};
    about[TABLE_GC].counted[0] = about[TABLE_REASONS].counted[0] = sampled;
    about[TABLE_PHASES].counted[0] = sampled;
    about[TABLE_GC].counted[1] = (struct counted){.field = "stopped_ns", .ns = sampled.ns};
    about[TABLE_HEAPS].counted[0] = (struct counted){.field = "gc_time_ns", .ns = sampled.ns};
    about[TABLE_GAUGES].counted[0] =
        (struct counted){.field = gauge_fields[GIL_HELD].key, .ns = sampled.ns};
    about[TABLE_HEAPS].note =
        collections->arena_bytes == GCTOP_UNKNOWN
            ? "CPython keeps no sizes for its generations, and this version's arenas cannot be read"
            : "pymalloc has only the objects of up to 512 bytes; a pool with any counts as used";
}

static int sample(void *state)
{
    struct python_view *view = state;
    pacing_begin_round(&view->pacing);
    python_collections_read(&view->collections, true);
    return pacing_next_ms(&view->pacing, 0);
}

static void declare(struct python_view *view, struct agent *agent)
{
    char text[24];
    agent->version = view->version;
    agent->view_note = NULL;
    agent->tables[TABLE_HEAPS] = &view->heaps;
    agent->about[TABLE_GC].note = agent->about[TABLE_PHASES].note =
        "the time is sampled; objects that reference counts free are not in it";
    agent->about[TABLE_LOCKS].note =
        "sampled time asleep; a thread that has the GIL's signal but no CPU is not seen";
    agent->about[TABLE_HOLDERS].note =
        "sampled; the holder of a plain Lock is known only inside a `with` block";
    figures_cover(&agent->figures, TABLE_HEAPS, "heap_bytes", "objects of up to 512 bytes");
    figures_cover(&agent->figures, TABLE_HEAPS, "used_bytes", "objects of up to 512 bytes");
    metadata_define(&agent->metadata.glossary, "unknown",
                    "CPython does not record whether a threshold or gc.collect() was the cause.");
    snprintf(text, sizeof text, "%g", (double)view->collections.gil.interval_us / 1e6);
    metadata_define(&agent->metadata.settings, "sys.getswitchinterval", text);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        view->gauges[i] = metadata_add_gauge(&agent->metadata, &gauge_fields[i]);
    view->gauges[ARENAS]->pane = "memory";
}

static void *open_python(const struct reader_host *host, char why[static READER_REASON_BYTES])
{
    struct python_view *view = calloc(1, sizeof *view);
    if (!view)
        return NULL;
    struct python *python = &view->python;
    python_locate(python, host->space);
    if (python->version)
        snprintf(view->version, sizeof view->version, "%u.%u.%u", (uint8_t)(python->version >> 24),
                 (uint8_t)(python->version >> 16), (uint8_t)(python->version >> 8));
    const char *problem = python_check(python);
    if (problem) {
        snprintf(why, READER_REASON_BYTES,
                 "No collections or Python stacks for this Python %s: %s.",
                 python->version ? view->version : "from before 3.11", problem);
        free(view);
        return NULL;
    }
    view->agent = host->agent;
    view->pacing = pacing_start(MEAN_INTERVAL_MS, BUDGET);
    view->waits.places.python = python;
    view->waits.places.stacks = host->stacks;
    view->waits.threads = &host->sampler->threads;
    view->heaps = (struct table){.columns = heap_columns,
                                 .column_count = LENGTH(heap_columns),
                                 .context = &view->collections,
                                 .begin = begin_heaps,
                                 .read = read_heap};
    python_collections_init(&view->collections, python, host->collector);
    reader_count_from_start(host);
    declare(view, host->agent);
    return view;
}

static bool recognise(struct address_space *space)
{
    return python_module(space);
}

static void explain_wait(void *state, struct thread_wait *wait)
{
    python_explain_wait(&((struct python_view *)state)->waits, wait);
}

static pid_t find_owner(void *state, const struct thread_wait *wait, uint64_t round_ns)
{
    return python_find_owner(&((struct python_view *)state)->waits, wait, round_ns);
}

static uint32_t running_stack(void *state, pid_t tid)
{
    return python_running_stack(&((struct python_view *)state)->waits, tid);
}

const struct runtime_reader python_reader = {.name = "python",
                                             .recognise = recognise,
                                             .open = open_python,
                                             .close = free,
                                             .sample = sample,
                                             .prepare = prepare,
                                             .explain_wait = explain_wait,
                                             .find_owner = find_owner,
                                             .running_stack = running_stack};

/* Go, read from outside: it joins the parts in this folder, and declares what they show. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/outside/go/arena.h"
#include "runtime/outside/go/collections.h"
#include "runtime/outside/go/heap_profile.h"
#include "runtime/outside/go/locks.h"
#include "runtime/outside/go/population.h"
#include "runtime/outside/reader.h"
#include "runtime/probe/counters/tasks.h"

enum { MEAN_INTERVAL_MS = 25, BUDGET = 125 };
#define LONGEST_POLL_GAP_NS (60 * NS_PER_S)

enum { GOROUTINES, READY, GOAL, GOGC, MAPPED, STACKS, PROCS, GC_CPU, GAUGE_COUNT };

// clang-format off
static const struct gctop_field gauge_fields[GAUGE_COUNT] = {
    [GOROUTINES] = {.key = "go.goroutines", .label = "goroutines",
                    .help = "The program's goroutines, as runtime.NumGoroutine counts them."},
    [READY] = {.key = "go.runnable", .label = "runnable",
               .help = "Goroutines that are ready to run, and wait for a CPU."},
    [GOAL] = {.key = "go.heap_goal_bytes", .label = "heap goal", .unit = GCTOP_BYTES,
              .help = "The size of the heap at which the next collection aims to finish."},
    [GOGC] = {.key = "go.gc_percent", .label = "GOGC",
              .help = "By how many percent the heap may outgrow what is live. Absent while off."},
    [MAPPED] = {.key = "go.mapped_bytes", .label = "runtime memory", .unit = GCTOP_BYTES,
                .help = "All the memory of the Go runtime, which is what GOMEMLIMIT limits."},
    [STACKS] = {.key = "go.stack_bytes", .label = "goroutine stacks", .unit = GCTOP_BYTES,
                .help = "The memory of all goroutines' stacks."},
    [PROCS] = {.key = "go.max_procs", .label = "GOMAXPROCS",
               .help = "How many threads may run Go code at once."},
    [GC_CPU] = {.key = "go.gc_cpu_ns", .label = "GC CPU", .unit = GCTOP_NS, .counter = true,
                .help = "The collector's CPU time, without the idle CPUs that it borrows."},
};

static const char *const glossary[][2] = {
    {"heap growth", "The heap grew by GOGC percent of what was live."},
    {"memory limit", "GOMEMLIMIT left less room than GOGC asks for."},
    {"periodic", "Two minutes passed without a collection."},
    {"forced", "The program called runtime.GC or debug.FreeOSMemory."},
    {"before gctop", "It ran before gctop began to watch, and was not forced."},
    {"unknown", "It ran between two reads that were too far apart."},
};
// clang-format on

struct go_view {
    struct agent *agent;
    struct go_program program;
    struct go_stacks stacks;
    struct go_collections collections;
    struct go_population population;
    struct go_locks locks;
    struct go_heap_profile profile;
    struct wait_table waits;
    struct tasks threads;
    struct table heaps;
    struct memory_range arena;
    gctop_gauge *gauges[GAUGE_COUNT];
    struct pacing pacing;
    uint64_t opened_ns, polled_ns, waits_counted_ns, profiled_ns;
};

static size_t begin_heaps(void *context, bool wanted)
{
    (void)context, (void)wanted;
    return 1;
}

static bool read_heap(void *context, size_t slot, struct row *row)
{
    const struct go_collections *collections = context;
    const struct go_pacer *pacer = &collections->pacer;
    (void)slot;
    row->serial = 1;
    row_text(row, HEAP_ID, "heap");
    row_text(row, HEAP_NAME, "heap");
    row_number(row, HEAP_BYTES, pacer->heap_bytes);
    if (pacer->allocated_bytes >= pacer->freed_bytes)
        row_number(row, HEAP_USED, pacer->allocated_bytes - pacer->freed_bytes);
    if (collections->count)
        row_number(row, HEAP_LIVE, pacer->marked_bytes);
    if (pacer->limit_bytes)
        row_number(row, HEAP_LIMIT, pacer->limit_bytes);
    row_number(row, HEAP_ALLOCATED, count_get(&collections->collector->allocated_bytes));
    row_number(row, HEAP_RECLAIMED, count_get(&collections->collector->reclaimed_bytes));
    row_number(row, HEAP_GC_COUNT, collections->count);
    return true;
}

static void set_gauges(struct go_view *go)
{
    const struct go_pacer *pacer = &go->collections.pacer;
    const uint64_t *in_state = go->population.in_state;
    bool counted = go->population.is_whole;
    uint64_t all = 0;
    for (enum go_state state = GO_READY; state < GO_STATE_COUNT; state++)
        all += in_state[state];
    const uint64_t values[GAUGE_COUNT] = {
        [GOROUTINES] = counted ? all : GCTOP_UNKNOWN,
        [READY] = counted && !go->population.age_ns ? in_state[GO_READY] : GCTOP_UNKNOWN,
        [GOAL] = pacer->goal_bytes ? pacer->goal_bytes : GCTOP_UNKNOWN,
        [GOGC] = pacer->percent >= 0 ? (uint64_t)pacer->percent : GCTOP_UNKNOWN,
        [MAPPED] = pacer->mapped_bytes,
        [STACKS] = pacer->stack_bytes <= pacer->mapped_bytes ? pacer->stack_bytes : GCTOP_UNKNOWN,
        [PROCS] = pacer->procs,
        [GC_CPU] = go->collections.cpu_ns};
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        gctop_gauge_set(go->gauges[i], values[i]);
    gctop_gauge_limit(go->gauges[MAPPED], pacer->limit_bytes ? pacer->limit_bytes : GCTOP_UNKNOWN);
}

static void describe_tables(struct go_view *go, uint64_t now_ns)
{
    struct about *about = go->agent->about;
    struct counted watched = {.field = "time_ns", .ns = now_ns - go->opened_ns};
    about[TABLE_GC].counted[0] = about[TABLE_REASONS].counted[0] = watched;
    about[TABLE_GC].counted[1] = (struct counted){.field = "concurrent_ns", .ns = watched.ns};
    about[TABLE_GC].marked_ns = go->collections.last_ended_ns;
    about[TABLE_PHASES].counted[0] = (struct counted){.field = "", .ns = watched.ns};
    about[TABLE_PHASES].note = go->collections.has_estimates
                                   ? "marking is estimated for collections between two reads"
                                   : "Go keeps no time for sweeping";
    about[TABLE_LOCKS].counted[0] = (struct counted){.field = "", .ns = go->locks.counted_ns};
    about[TABLE_WAITS].counted[0] = (struct counted){.field = "", .ns = go->waits_counted_ns};
    about[TABLE_WAITS].age_ns = go->population.age_ns;
    about[TABLE_WAITS].lower_bound = !go->population.is_whole;
    about[TABLE_ALLOCATIONS].age_ns =
        go->profiled_ns && go->profiled_ns != now_ns ? now_ns - go->profiled_ns : 0;
}

static void prepare(void *state, const struct request *request)
{
    struct go_view *go = state;
    uint64_t now_ns = clock_now_ns();
    uint64_t elapsed_ns = now_ns - go->polled_ns < LONGEST_POLL_GAP_NS ? now_ns - go->polled_ns : 0;
    go_collections_read(&go->collections, true);
    go_locks_sample(&go->locks, true);
    go_population_refresh(&go->population);
    if (!remote_is_gone(go->program.remote))
        go_population_add_waits(&go->population, &go->waits, elapsed_ns);
    wait_table_end_round(&go->waits);
    go->waits_counted_ns += elapsed_ns;
    go->polled_ns = now_ns;
    if (request_wants(request, TABLE_ALLOCATIONS) && go_heap_profile_refresh(&go->profile))
        go->profiled_ns = now_ns;
    go->agent->memory_range_count = go_arena_find(&go->program, &go->arena);
    set_gauges(go);
    describe_tables(go, now_ns);
}

static int sample(void *state)
{
    struct go_view *go = state;
    pacing_begin_round(&go->pacing);
    go_collections_read(&go->collections, false);
    go_locks_sample(&go->locks, false);
    return pacing_next_ms(&go->pacing, 0);
}

static void declare_settings(struct metadata *metadata, const struct go_pacer *pacer)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId32, pacer->percent);
    metadata_define(&metadata->settings, "GOGC", pacer->percent < 0 ? "off" : text);
    snprintf(text, sizeof text, "%" PRIu64, pacer->limit_bytes);
    metadata_define(&metadata->settings, "GOMEMLIMIT", pacer->limit_bytes ? text : "off");
    snprintf(text, sizeof text, "%" PRIu64, pacer->procs);
    metadata_define(&metadata->settings, "GOMAXPROCS", text);
}

static void declare(struct go_view *go, struct agent *agent)
{
    agent->version = go->program.version + strlen("go");
    agent->view_note = NULL;
    agent->memory_ranges = &go->arena;
    agent->about[TABLE_GC].needs_marking = true;
    agent->explicit_reason = "forced";
    agent->tables[TABLE_HEAPS] = &go->heaps;
    agent->tables[TABLE_LOCKS] = &go->locks.locks.table;
    agent->tables[TABLE_THREADS] = &go->threads.table;
    agent->tables[TABLE_WAITS] = &go->waits.table;
    agent->tables[TABLE_ALLOCATIONS] = &go->profile.allocations.table;
    agent->tables[TABLE_HOLDERS] = NULL;
    agent->about[TABLE_HOLDERS].note = "Go's locks record no holder";
    agent->about[TABLE_LOCKS].note = "sampled time asleep on sync.Mutex and RWMutex";
    agent->about[TABLE_WAITS].title = "Goroutines";
    agent->about[TABLE_WAITS].note = NULL;
    agent->about[TABLE_ALLOCATIONS].note = "Go's own heap profile, as of a recent collection";
    figures_cover(&agent->figures, TABLE_GC, "max_ns", "both stops of a cycle");
    declare_settings(&agent->metadata, &go->collections.pacer);
    for (size_t i = 0; i < LENGTH(glossary); i++)
        metadata_define(&agent->metadata.glossary, glossary[i][0], glossary[i][1]);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        go->gauges[i] = metadata_add_gauge(&agent->metadata, &gauge_fields[i]);
    go->gauges[GOAL]->pane = go->gauges[MAPPED]->pane = go->gauges[STACKS]->pane = "memory";
}

static void *open_go(const struct reader_host *host, char why[static READER_REASON_BYTES])
{
    static const struct column heap_columns[] = {HEAP_COLUMNS};
    struct go_view *go = calloc(1, sizeof *go);
    if (!go || !go_program_open(&go->program, host->space, why, READER_REASON_BYTES) ||
        !go_stacks_init(&go->stacks, &go->program, host->stacks)) {
        free(go);
        return NULL;
    }
    go->agent = host->agent;
    go->opened_ns = go->polled_ns = clock_now_ns();
    go->pacing = pacing_start(MEAN_INTERVAL_MS, BUDGET);
    go->heaps = (struct table){.columns = heap_columns,
                               .column_count = LENGTH(heap_columns),
                               .context = &go->collections,
                               .begin = begin_heaps,
                               .read = read_heap};
    go->threads.pid = host->remote->pid;
    tasks_init(&go->threads);
    wait_table_init(&go->waits, host->stacks, NULL);
    go_collections_init(&go->collections, &go->program, host->collector);
    go_population_init(&go->population, &go->stacks);
    go_locks_init(&go->locks, &go->stacks, host->space, &go->waits);
    go_heap_profile_init(&go->profile, &go->stacks);
    reader_count_from_start(host);
    declare(go, host->agent);
    return go;
}

static void close_go(void *state)
{
    struct go_view *go = state;
    go_heap_profile_free(&go->profile);
    go_locks_free(&go->locks);
    go_population_free(&go->population);
    wait_table_clear(&go->waits);
    tasks_free(&go->threads);
    go_stacks_free(&go->stacks);
    free(go);
}

const struct runtime_reader go_reader = {.name = "go",
                                         .recognise = go_program_recognise,
                                         .open = open_go,
                                         .close = close_go,
                                         .sample = sample,
                                         .prepare = prepare};

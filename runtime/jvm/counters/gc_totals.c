#include "runtime/jvm/counters/gc_totals.h"

#include <stdio.h>
#include <string.h>

static const struct gctop_field fields[FIGURE_COUNT] = {
    [REACHING_NS] = {.key = "jvm.time_to_safepoint_ns",
                     .label = "to safepoint",
                     .unit = GCTOP_NS,
                     .counter = true,
                     .help = "Time spent waiting for the last thread to stop, before pauses; not "
                             "part of GC pause time."},
    [OTHER_PAUSE_NS] = {.key = "jvm.other_pause_ns",
                        .label = "other pauses",
                        .unit = GCTOP_NS,
                        .counter = true,
                        .help = "Time stopped for anything but a collection, such as thread dumps "
                                "and deoptimization."},
    [STALL_NS] = {.key = "jvm.allocation_stall_ns",
                  .label = "alloc stalls",
                  .unit = GCTOP_NS,
                  .counter = true,
                  .help = "Time that threads waited for ZGC to free memory, summed over threads, "
                          "while watched."},
    [HEAP_IN_USE] = {.key = "jvm.heap_bytes",
                     .label = "Java heap",
                     .unit = GCTOP_BYTES,
                     .help = "The Java heap in use, garbage included, against its maximum."},
    [STOPPED_NS] =
        {.key = "jvm.stopped_ns",
         .label = "stopped",
         .unit = GCTOP_NS,
         .counter = true,
         .help = "All the time for which the application was stopped, time to safepoint included."},
    [OWN_STOP_NS] = {.key = "jvm.gctop_stopped_ns",
                     .label = "stopped by gctop",
                     .unit = GCTOP_NS,
                     .counter = true,
                     .help = "Time for which gctop itself stopped the application, to read stacks. "
                             "No other figure has it."},
    [SAFEPOINTS] = {.key = "jvm.safepoints",
                    .label = "safepoints",
                    .counter = true,
                    .help = "How often the application was stopped, for any cause."},
    [LONGEST_REACHING_NS] = {.key = "jvm.max_time_to_safepoint_ns",
                             .label = "max to safepoint",
                             .unit = GCTOP_NS,
                             .help = "The longest single wait for threads to stop, while watched."},
    [STALLS] = {.key = "jvm.allocation_stalls",
                .label = "stalls",
                .counter = true,
                .help = "How often a thread had to wait for ZGC to free memory, while watched."},
    [EVACUATION_FAILURES] =
        {.key = "jvm.evacuation_failures",
         .label = "evac failures",
         .counter = true,
         .help = "Collections in which G1 had no room to copy live objects to, while watched."},
    [PINNED_COLLECTIONS] = {.key = "jvm.pinned_collections",
                            .label = "pinned regions",
                            .counter = true,
                            .help = "Collections in which G1 left regions in place because native "
                                    "code held an array in them. "
                                    "They are no sign of a full heap."},
    [LIVE_THREADS] = {.key = "jvm.threads",
                      .label = "threads",
                      .help = "Live Java threads, virtual ones aside."},
    [HUMONGOUS_BYTES] =
        {.key = "jvm.humongous_object_bytes",
         .label = "humongous object",
         .unit = GCTOP_BYTES,
         .help = "The largest of the recent objects for which G1 started a marking cycle."},
    [METASPACE_BYTES] = {.key = "jvm.metaspace_bytes",
                         .label = "metaspace",
                         .unit = GCTOP_BYTES,
                         .help = "Class metadata in use. It lies outside the Java heap."},
    [CLASSES] = {.key = "jvm.classes",
                 .label = "classes",
                 .help = "Classes that are loaded and not yet unloaded."},
    [DIRECT_BYTES] =
        {.key = "jvm.direct_buffer_bytes",
         .label = "direct buffers",
         .unit = GCTOP_BYTES,
         .help =
             "Memory of direct byte buffers, outside the Java heap, against MaxDirectMemorySize."},
    [PINNED_NS] =
        {.key = "jvm.pinned_ns",
         .label = "pinned carriers",
         .unit = GCTOP_NS,
         .counter = true,
         .help = "Time that virtual threads waited without letting go of their carriers. Sampled."},
    [CARRIER_LIMIT] = {.key = "jvm.carriers",
                       .label = "carriers",
                       .help = "How many virtual threads can run at once."},
    [VIRTUAL_THREADS] =
        {.key = "jvm.virtual_threads",
         .label = "virtual threads",
         .help = "Live virtual threads; absent when there are more than gctop looks through."},
    [QUEUED_VIRTUAL_THREADS] =
        {.key = "jvm.queued_virtual_threads",
         .label = "without carrier",
         .help = "Virtual threads that are ready to run, and wait for a carrier."},
    [UNKNOWN_LINES] = {.key = "jvm.unknown_log_lines",
                       .label = "unknown log lines",
                       .counter = true,
                       .help = "Lines of the JVM's GC log that gctop does not know; any time in "
                               "them counts as other."},
};

void gc_totals_init(struct gc_totals *totals)
{
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        totals->figures[i] = metadata_add_gauge(&totals->agent->metadata, &fields[i]);
    static const enum figure in_memory_pane[] = {HEAP_IN_USE, METASPACE_BYTES, CLASSES,
                                                 DIRECT_BYTES};
    for (size_t i = 0; i < LENGTH(in_memory_pane); i++)
        totals->figures[in_memory_pane[i]]->pane = "memory";
    FIGURES_FROM(&totals->agent->figures, &totals->live_size, TABLE_GC, "live_bytes");
    totals->agent->explicit_reason = "System.gc()";
    metadata_define(&totals->agent->metadata.settings, "collector", family_names[totals->family]);
}

static uint64_t value_of(const gctop_gauge *gauge)
{
    uint64_t value = gauge ? count_get(&gauge->value) : GCTOP_UNKNOWN;
    return value == GCTOP_UNKNOWN ? 0 : value;
}

uint64_t gc_totals_figure(const struct gc_totals *totals, enum figure figure)
{
    return value_of(totals->figures[figure]);
}

void gc_totals_add(struct gc_totals *totals, enum figure figure, uint64_t more)
{
    gctop_gauge_set(totals->figures[figure], value_of(totals->figures[figure]) + more);
    if (figure == STOPPED_NS) {
        count_add(&totals->collector->stopped_ns, more);
        collector_knows(totals->collector, KNOWS_STOPPED);
    }
}

void gc_totals_set_left(struct gc_totals *totals, uint64_t bytes, bool whole)
{
    count_set(&totals->collector->floor_bytes, bytes);
    collector_knows(totals->collector, KNOWS_FLOOR);
    freshness_update(&totals->floor_size);
    if (!whole)
        return;
    count_set(&totals->collector->live_bytes, bytes);
    collector_knows(totals->collector, KNOWS_LIVE);
    freshness_update(&totals->live_size);
}

static uint64_t gain(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

struct reading gc_totals_read(const struct gc_totals *totals)
{
    const struct counters *counters = &totals->counters;
    struct reading now = {
        .at_safepoint_ns = counter_number(counters->safepoint_time),
        .safepoints = counter_number(counters->safepoints),
        .reaching_ns = counter_number(counters->reaching_time),
    };
    /* Until JDK 13 a safepoint's time included that of reaching it. */
    if (totals->release < 13)
        now.at_safepoint_ns = gain(now.at_safepoint_ns, now.reaching_ns);
    for (size_t i = 0; i < COLLECTORS; i++) {
        now.invocations[i] = counter_number(counters->collectors[i].invocations);
        now.time_ns[i] = counter_number(counters->collectors[i].time);
    }
    /* The JVM counts a collection as it begins, and adds its time as it ends. */
    int running = counters_running(counters);
    if (running >= 0 && now.invocations[running])
        now.invocations[running]--;
    return now;
}

/* ZGC counts its pauses, not its cycles. Shenandoah counts every phase, concurrent or not. */
bool gc_totals_counts_collections(const struct gc_totals *totals)
{
    return gc_totals_times_pauses(totals) && totals->family != ZGC;
}

bool gc_totals_times_pauses(const struct gc_totals *totals)
{
    return totals->counters.cause.data && totals->family != SHENANDOAH &&
           totals->family != FAMILY_UNKNOWN;
}

const char *gc_totals_kind(const struct gc_totals *totals, int collector, const char *cause)
{
    if (collector == CYCLE_PAUSES || totals->family == ZGC || totals->family == SHENANDOAH ||
        (cause && strncmp(cause, "CMS ", 4) == 0))
        return "concurrent";
    return collector == YOUNG ? "young" : "full";
}

/* Of the collections between two readings, the counters describe only the last. */
static void list_last_collection(struct gc_totals *totals)
{
    const struct counters *counters = &totals->counters;
    char text[CAUSE_BYTES];
    int last = counter_number(counters->collectors[OLD].left) >
               counter_number(counters->collectors[YOUNG].left);
    uint64_t entered = counter_number(counters->collectors[last].entered);
    uint64_t left = counter_number(counters->collectors[last].left);
    const char *cause = counter_cause(counters->last_cause, text);
    if (!cause || left <= entered)
        return;
    struct collection collection = {.time_ns = GCTOP_UNKNOWN,
                                    .pause_ns = left - entered,
                                    .reclaimed_bytes = GCTOP_UNKNOWN,
                                    .ended_ns = totals->agent->started_ns + left};
    collection_add_reason(
        &collection,
        collector_reason(totals->collector, gc_totals_kind(totals, last, cause), cause));
    collector_finish(totals->collector, &collection);
}

static uint64_t pause_gain(const struct gc_totals *totals, const struct reading *now)
{
    uint64_t pause_ns = 0;
    for (size_t i = 0; i < COLLECTORS; i++)
        pause_ns += gain(now->time_ns[i], totals->entered.time_ns[i]);
    return pause_ns;
}

static void enter_collections(struct gc_totals *totals, const struct reading *now)
{
    struct collector *collector = totals->collector;
    const struct reading *before = &totals->entered;
    uint64_t pause_ns = pause_gain(totals, now);
    collector_knows(collector, KNOWS_TIME | KNOWS_PAUSES);
    count_add(&collector->time_ns, pause_ns);
    count_add(&collector->pause_ns, pause_ns);
    if (!gc_totals_counts_collections(totals))
        return;
    collector_knows(collector, KNOWS_COUNT);
    for (size_t i = YOUNG; i <= OLD; i++)
        count_add(&collector->count, gain(now->invocations[i], before->invocations[i]));
    if (now->time_ns[YOUNG] <= before->time_ns[YOUNG] && now->time_ns[OLD] <= before->time_ns[OLD])
        return;
    list_last_collection(totals);
    gc_totals_set_left(totals, counters_survived_bytes(&totals->counters), false);
    if (now->time_ns[OLD] > before->time_ns[OLD])
        count_set(&totals->floor_marked_ns,
                  totals->agent->started_ns +
                      counter_number(totals->counters.collectors[OLD].left));
}

static void enter_safepoints(struct gc_totals *totals, const struct reading *now)
{
    struct reading *before = &totals->entered;
    if (!totals->counters.safepoints.data || totals->in_own_stop)
        return;
    uint64_t reaching_ns = gain(now->reaching_ns, before->reaching_ns);
    uint64_t at_safepoint_ns = gain(now->at_safepoint_ns, before->at_safepoint_ns);
    gc_totals_add(totals, SAFEPOINTS, gain(now->safepoints, before->safepoints));
    gc_totals_add(totals, REACHING_NS, reaching_ns);
    gc_totals_add(totals, STOPPED_NS, reaching_ns + at_safepoint_ns);
    before->safepoints = now->safepoints;
    before->reaching_ns += reaching_ns;
    before->at_safepoint_ns += at_safepoint_ns;
    if (!gc_totals_times_pauses(totals))
        return;
    /* A collection's time arrives just before its safepoint's, so a debt is carried over. */
    totals->unexplained_ns = (int64_t)((uint64_t)totals->unexplained_ns + at_safepoint_ns);
    gc_totals_add(totals, OTHER_PAUSE_NS, totals->unexplained_ns > 0 ? totals->unexplained_ns : 0);
    if (totals->unexplained_ns > 0)
        totals->unexplained_ns = 0;
}

void gc_totals_skip(struct gc_totals *totals, const struct reading *now, bool safepoints_too)
{
    if (safepoints_too) {
        totals->entered = *now;
        return;
    }
    totals->unexplained_ns = (int64_t)((uint64_t)totals->unexplained_ns - pause_gain(totals, now));
    for (size_t i = 0; i < COLLECTORS; i++) {
        totals->entered.invocations[i] += gain(now->invocations[i], totals->entered.invocations[i]);
        totals->entered.time_ns[i] += gain(now->time_ns[i], totals->entered.time_ns[i]);
    }
}

void gc_totals_catch_up(struct gc_totals *totals)
{
    struct reading now = gc_totals_read(totals);
    if (gc_totals_times_pauses(totals))
        enter_collections(totals, &now);
    gc_totals_skip(totals, &now, false);
    enter_safepoints(totals, &now);
}

void gc_totals_catch_up_safepoints(struct gc_totals *totals)
{
    struct reading now = gc_totals_read(totals);
    enter_safepoints(totals, &now);
}

struct reading gc_totals_measure_own_stop(const struct gc_totals *totals,
                                          const struct reading *before)
{
    struct reading now = gc_totals_read(totals);
    uint64_t stops = gain(now.safepoints, before->safepoints);
    uint64_t at_safepoint_ns = gain(now.at_safepoint_ns, before->at_safepoint_ns);
    if (!stops)
        return (struct reading){0};
    for (size_t i = 0; i < COLLECTORS && stops > 1; i++)
        at_safepoint_ns = gain(at_safepoint_ns, gain(now.time_ns[i], before->time_ns[i]));
    return (struct reading){.safepoints = 1,
                            .reaching_ns = gain(now.reaching_ns, before->reaching_ns) / stops,
                            .at_safepoint_ns = at_safepoint_ns / stops};
}

void gc_totals_enter_own_stop(struct gc_totals *totals, const struct reading *stop)
{
    totals->entered.safepoints += stop->safepoints;
    totals->entered.reaching_ns += stop->reaching_ns;
    totals->entered.at_safepoint_ns += stop->at_safepoint_ns;
    if (stop->safepoints)
        gc_totals_add(totals, OWN_STOP_NS, stop->reaching_ns + stop->at_safepoint_ns);
}

void gc_totals_show_pause(struct gc_totals *totals)
{
    const struct counters *counters = &totals->counters;
    int running = gc_totals_times_pauses(totals) ? counters_running(counters) : -1, reason = -1;
    uint64_t began_ns = 0, now_ns = clock_now_ns();
    if (running >= 0) {
        char text[CAUSE_BYTES];
        const char *cause = counter_cause(counters->cause, text);
        if (cause)
            reason =
                collector_reason(totals->collector, gc_totals_kind(totals, running, cause), cause);
        began_ns =
            totals->agent->started_ns + counter_number(counters->collectors[running].entered);
    }
    collector_pausing(totals->collector, reason, began_ns < now_ns ? began_ns : now_ns);
}

static gctop_gauge *operation_gauge(struct gc_totals *totals, const char *name)
{
    for (struct operation *at = totals->operations; at < totals->operations + MAX_OPERATIONS;
         at++) {
        if (!*at->name) {
            snprintf(at->name, sizeof at->name, "%s", name);
            snprintf(at->key, sizeof at->key, "jvm.pause.%.*s_ns", (int)sizeof at->name - 1, name);
            struct gctop_field field = {
                .key = at->key,
                .label = at->name,
                .unit = GCTOP_NS,
                .counter = true,
                .help = "The part of other pauses that this operation took, while watched."};
            at->gauge = metadata_add_gauge(&totals->agent->metadata, &field);
        }
        if (strncmp(at->name, name, sizeof at->name - 1) == 0)
            return at->gauge;
    }
    return NULL;
}

void gc_totals_safepoint(struct gc_totals *totals, const char *operation, uint64_t reaching_ns,
                         uint64_t total_ns)
{
    uint64_t other_ns = operation ? gain(total_ns, reaching_ns) : 0;
    gc_totals_add(totals, SAFEPOINTS, 1);
    gc_totals_add(totals, REACHING_NS, reaching_ns);
    gc_totals_add(totals, STOPPED_NS, total_ns);
    gc_totals_add(totals, OTHER_PAUSE_NS, other_ns);
    gc_totals_add(totals, LONGEST_REACHING_NS,
                  gain(reaching_ns, value_of(totals->figures[LONGEST_REACHING_NS])));
    gctop_gauge *gauge = operation && *operation ? operation_gauge(totals, operation) : NULL;
    gctop_gauge_set(gauge, value_of(gauge) + other_ns);
}

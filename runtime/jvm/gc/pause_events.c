#include "runtime/jvm/gc/pause_events.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/gc/eden.h"
#include "runtime/jvm/gc/phases.h"

#define UNKNOWN_CAUSE "(unknown)"

static uint64_t used_bytes(const struct counters *counters, uint64_t eden_bytes)
{
    if (eden_bytes == GCTOP_UNKNOWN || !counters->cause.data)
        return GCTOP_UNKNOWN;
    return eden_bytes + counters_survived_bytes(counters);
}

/* A collection brings all the counters up to date. */
static uint64_t left_bytes(const struct counters *counters)
{
    return used_bytes(counters, counter_number(counters->spaces[YOUNG][0].used));
}

static uint64_t freed_bytes(const struct pause *pause, const struct counters *counters)
{
    uint64_t after_bytes = left_bytes(counters);
    if (pause->used_bytes == GCTOP_UNKNOWN)
        return GCTOP_UNKNOWN;
    return pause->used_bytes > after_bytes ? pause->used_bytes - after_bytes : 0;
}

/* The names that later releases give these pauses. */
static const char *phase_of(const char *kind, const char *cause)
{
    return strcmp(kind, "young") == 0               ? "Pause Young"
           : strcmp(kind, "full") == 0              ? "Pause Full"
           : strcmp(cause, "CMS Initial Mark") == 0 ? "Pause Initial Mark"
           : strstr(cause, "Remark")                ? "Pause Remark"
                                                    : "Pause";
}

static void count_collection(struct gc_totals *totals, const char *kind, const char *cause,
                             uint64_t time_ns, uint64_t reclaimed_bytes)
{
    struct collector *collector = totals->collector;
    const char *phase = phase_of(kind, cause);
    enum gctop_group group;
    phases_group(phase, &group);
    collector_phase_ran(collector, collector_phase(collector, phase, group, true), 1, time_ns);
    struct collection collection = {
        .time_ns = time_ns, .pause_ns = time_ns, .reclaimed_bytes = reclaimed_bytes};
    collection_add_reason(&collection, collector_reason(collector, kind, cause));
    collector_count(collector, &collection);
    collector_finish(collector, &collection);
    bool full = strcmp(kind, "full") == 0;
    uint64_t left = left_bytes(&totals->counters), now_ns = clock_now_ns();
    if (full || strcmp(kind, "young") == 0) {
        count_set(&totals->swept_up_to_ns, now_ns - time_ns);
        if (left != GCTOP_UNKNOWN)
            gc_totals_set_left(totals, left, full);
    }
    if (full || strstr(cause, "Remark"))
        count_set(&totals->marked_ns, now_ns);
    if (full)
        count_set(&totals->floor_marked_ns, now_ns);
}

static const char *cause_of(const struct gc_totals *totals, int collector, uint64_t nth,
                            const char *cause)
{
    /* CMS posts no event for the young collection with which System.gc() starts a cycle. */
    if (collector == YOUNG && strncmp(cause, "CMS ", 4) == 0)
        return "System.gc()";
    /* Parallel changes the cause for a full collection of its own choosing, and changes it back. */
    bool after_scavenge = strcmp(cause, "Allocation Failure") == 0 || strstr(cause, "GCLocker");
    if (collector == OLD && !nth && after_scavenge && counter_number(totals->counters.full_follows))
        return "Ergonomics";
    return collector == CYCLE_PAUSES ? "Concurrent cycle pause" : cause;
}

/* Enters the collections that the counters have gained, as one pause. False if there are none. */
static bool settle(struct gc_totals *totals, const char *cause, uint64_t reclaimed_bytes)
{
    struct reading now = gc_totals_read(totals);
    uint64_t counts[COLLECTORS], times_ns[COLLECTORS], pause_ns = 0;
    for (int i = 0; i < COLLECTORS; i++) {
        counts[i] = now.invocations[i] - totals->entered.invocations[i];
        times_ns[i] = now.time_ns[i] - totals->entered.time_ns[i];
        pause_ns += times_ns[i];
        if (now.invocations[i] < totals->entered.invocations[i] || !counts[i] != !times_ns[i])
            return false; /* the JVM is between its writes */
    }
    /* These two log a young collection that gives way to a full one as a single collection. */
    if (counts[OLD] && (totals->family == SERIAL || totals->family == CMS) &&
        strncmp(cause, "CMS", 3) != 0) {
        times_ns[OLD] += times_ns[YOUNG];
        counts[YOUNG] = 0;
    }
    for (int i = 0; i < COLLECTORS; i++) {
        for (uint64_t nth = 0; nth < counts[i]; nth++) {
            const char *own_cause = cause_of(totals, i, nth, cause);
            count_collection(totals, gc_totals_kind(totals, i, own_cause), own_cause,
                             (times_ns[i] + nth) / counts[i], reclaimed_bytes);
            reclaimed_bytes = GCTOP_UNKNOWN;
        }
    }
    if (pause_ns)
        collector_paused(totals->collector, pause_ns);
    gc_totals_skip(totals, &now, false);
    return pause_ns;
}

/* The JVM moves the cause to lastCause as an operation ends. */
static const char *present_cause(const struct counters *counters, char text[static CAUSE_BYTES])
{
    const char *cause = counter_cause(counters->cause, text);
    cause = cause ? cause : counter_cause(counters->last_cause, text);
    return cause ? cause : UNKNOWN_CAUSE;
}

static void settle_between_pauses(struct pause *pause, struct gc_totals *totals)
{
    char text[CAUSE_BYTES];
    const char *cause = *pause->cause           ? pause->cause
                        : totals->family == CMS ? "System.gc()"
                                                : present_cause(&totals->counters, text);
    if (settle(totals, cause, GCTOP_UNKNOWN))
        *pause->cause = '\0';
    gc_totals_catch_up_safepoints(totals);
}

void pause_begin(struct pause *pause, struct gc_totals *totals)
{
    settle_between_pauses(pause, totals);
    *pause = (struct pause){.began_ns = clock_now_ns(),
                            .used_bytes = used_bytes(&totals->counters, eden_used_bytes(totals))};
}

void pause_refresh(struct pause *pause, struct gc_totals *totals)
{
    struct collector *collector = totals->collector;
    gc_totals_show_pause(totals);
    if (pause->began_ns)
        collector_pausing(collector, (int)count_get(&collector->pause_reason), pause->began_ns);
    else
        settle_between_pauses(pause, totals);
}

void pause_end(struct pause *pause, struct gc_totals *totals)
{
    char text[CAUSE_BYTES];
    const char *cause = present_cause(&totals->counters, text);
    uint64_t elapsed_ns = clock_now_ns() - pause->began_ns;
    bool blind = !totals->counters.cause.data;
    pause->began_ns = 0;
    if (counters_running(&totals->counters) >= 0) {
        /* The events of a concurrent cycle's pauses lie inside what the counters time. */
        snprintf(pause->cause, sizeof pause->cause, "%s", cause);
    } else if (!settle(totals, cause, freed_bytes(pause, &totals->counters)) &&
               (blind || (totals->family == G1 && totals->release == 8))) {
        /* JDK 8's G1 has no counter for its remark, and for its cleanup not even an event. */
        count_collection(totals, blind ? "pause" : "concurrent", blind ? UNKNOWN_CAUSE : "Remark",
                         elapsed_ns, GCTOP_UNKNOWN);
        collector_paused(totals->collector, elapsed_ns);
        totals->unexplained_ns -= (int64_t)elapsed_ns;
    }
    collector_pausing(totals->collector, -1, 0);
}

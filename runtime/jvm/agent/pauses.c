#include "runtime/jvm/agent/pauses.h"

#include <stdio.h>
#include <string.h>

#include "runtime/jvm/agent/eden.h"
#include "runtime/jvm/agent/phases.h"

#define UNKNOWN_CAUSE "(unknown)"

static uint64_t used_bytes(const struct counters *counters, uint64_t eden_bytes)
{
    if (eden_bytes == GCTOP_UNKNOWN || !counters->cause.data)
        return GCTOP_UNKNOWN;
    return eden_bytes + counter_number(counters->spaces[YOUNG][1].used) +
           counter_number(counters->spaces[YOUNG][2].used) +
           counter_number(counters->spaces[OLD][0].used);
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

static void count_collection(struct ledger *ledger, const char *kind, const char *cause,
                             uint64_t time_ns, uint64_t reclaimed_bytes)
{
    struct collector *collector = ledger->collector;
    const char *phase = phase_of(kind, cause);
    enum gctop_group group;
    phases_group(phase, &group);
    collector_phase_ran(collector, collector_phase(collector, phase, group, true), 1, time_ns);
    struct collection collection = {
        .time_ns = time_ns, .pause_ns = time_ns, .reclaimed_bytes = reclaimed_bytes};
    collection_add_reason(&collection, collector_reason(collector, kind, cause));
    collector_count(collector, &collection);
    collector_finish(collector, &collection);
    if (strcmp(kind, "full") == 0) {
        count_set(&collector->live_bytes, left_bytes(&ledger->counters));
        collector_knows(collector, KNOWS_LIVE);
    }
}

static const char *cause_of(const struct ledger *ledger, int collector, uint64_t nth,
                            const char *cause)
{
    /* CMS posts no event for the young collection with which System.gc() starts a cycle. */
    if (collector == YOUNG && strncmp(cause, "CMS ", 4) == 0)
        return "System.gc()";
    /* Parallel changes the cause for a full collection of its own choosing, and changes it back. */
    bool after_scavenge = strcmp(cause, "Allocation Failure") == 0 || strstr(cause, "GCLocker");
    if (collector == OLD && !nth && after_scavenge && counter_number(ledger->counters.full_follows))
        return "Ergonomics";
    return collector == CYCLE_PAUSES ? "Concurrent cycle pause" : cause;
}

/* Enters the collections that the counters have gained, as one pause. False if there are none. */
static bool settle(struct ledger *ledger, const char *cause, uint64_t reclaimed_bytes)
{
    struct reading now = ledger_read(ledger);
    uint64_t counts[COLLECTORS], times_ns[COLLECTORS], pause_ns = 0;
    for (int i = 0; i < COLLECTORS; i++) {
        counts[i] = now.invocations[i] - ledger->entered.invocations[i];
        times_ns[i] = now.time_ns[i] - ledger->entered.time_ns[i];
        pause_ns += times_ns[i];
        if (now.invocations[i] < ledger->entered.invocations[i] || !counts[i] != !times_ns[i])
            return false; /* the JVM is between its writes */
    }
    /* These two log a young collection that gives way to a full one as a single collection. */
    if (counts[OLD] && (ledger->family == SERIAL || ledger->family == CMS) &&
        strncmp(cause, "CMS", 3) != 0) {
        times_ns[OLD] += times_ns[YOUNG];
        counts[YOUNG] = 0;
    }
    for (int i = 0; i < COLLECTORS; i++) {
        for (uint64_t nth = 0; nth < counts[i]; nth++) {
            const char *own_cause = cause_of(ledger, i, nth, cause);
            count_collection(ledger, ledger_kind(ledger, i, own_cause), own_cause,
                             (times_ns[i] + nth) / counts[i], reclaimed_bytes);
            reclaimed_bytes = GCTOP_UNKNOWN;
        }
    }
    if (pause_ns)
        collector_paused(ledger->collector, pause_ns);
    ledger_pass_over(ledger, &now, false);
    return pause_ns;
}

/* The JVM moves the cause to lastCause as an operation ends. */
static const char *present_cause(const struct counters *counters, char text[static CAUSE_BYTES])
{
    const char *cause = counter_cause(counters->cause, text);
    cause = cause ? cause : counter_cause(counters->last_cause, text);
    return cause ? cause : UNKNOWN_CAUSE;
}

static void settle_between_pauses(struct pause *pause, struct ledger *ledger)
{
    char text[CAUSE_BYTES];
    const char *cause = *pause->cause           ? pause->cause
                        : ledger->family == CMS ? "System.gc()"
                                                : present_cause(&ledger->counters, text);
    if (settle(ledger, cause, GCTOP_UNKNOWN))
        *pause->cause = '\0';
    ledger_catch_up_safepoints(ledger);
}

void pause_begin(struct pause *pause, struct ledger *ledger)
{
    settle_between_pauses(pause, ledger);
    *pause = (struct pause){clock_now_ns(), used_bytes(&ledger->counters, eden_used_bytes(ledger))};
}

void pause_refresh(struct pause *pause, struct ledger *ledger)
{
    struct collector *collector = ledger->collector;
    ledger_show_pause(ledger);
    if (pause->began_ns)
        collector_pausing(collector, (int)count_get(&collector->pause_reason), pause->began_ns);
    else
        settle_between_pauses(pause, ledger);
}

void pause_end(struct pause *pause, struct ledger *ledger)
{
    char text[CAUSE_BYTES];
    const char *cause = present_cause(&ledger->counters, text);
    uint64_t elapsed_ns = clock_now_ns() - pause->began_ns;
    bool blind = !ledger->counters.cause.data;
    pause->began_ns = 0;
    if (counters_running(&ledger->counters) >= 0) {
        /* The events of a concurrent cycle's pauses lie inside what the counters time. */
        snprintf(pause->cause, sizeof pause->cause, "%s", cause);
    } else if (!settle(ledger, cause, freed_bytes(pause, &ledger->counters)) &&
               (blind || (ledger->family == G1 && ledger->release == 8))) {
        /* JDK 8's G1 has no counter for its remark, and for its cleanup not even an event. */
        count_collection(ledger, blind ? "pause" : "concurrent", blind ? UNKNOWN_CAUSE : "Remark",
                         elapsed_ns, GCTOP_UNKNOWN);
        collector_paused(ledger->collector, elapsed_ns);
        ledger->unexplained_ns -= (int64_t)elapsed_ns;
    }
    collector_pausing(ledger->collector, -1, 0);
}

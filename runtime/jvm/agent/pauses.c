#include "runtime/jvm/agent/pauses.h"

#include <string.h>

#include "runtime/jvm/agent/phases.h"

static uint64_t used_bytes(const struct counters *counters)
{
    uint64_t sum = counter_number(counters->spaces[OLD][0].used);
    for (size_t i = 0; i < SPACES_EACH; i++)
        sum += counter_number(counters->spaces[YOUNG][i].used);
    return sum;
}

void pause_begin(struct pause *pause, struct ledger *ledger)
{
    ledger_catch_up(ledger);
    *pause = (struct pause){clock_now_ns(), ledger_read(ledger), used_bytes(&ledger->counters)};
}

void pause_show(const struct pause *pause, struct ledger *ledger)
{
    struct collector *collector = ledger->collector;
    ledger_show_pause(ledger);
    int reason =
        count_get(&collector->pause_began_ns) ? (int)count_get(&collector->pause_reason) : -1;
    collector_pausing(collector, reason, pause->began_ns);
}

static void count_collection(struct ledger *ledger, const char *kind, const char *cause,
                             uint64_t time_ns, uint64_t reclaimed_bytes)
{
    struct collector *collector = ledger->collector;
    const char *phase = strcmp(kind, "young") == 0               ? "Pause Young"
                        : strcmp(kind, "full") == 0              ? "Pause Full"
                        : strcmp(cause, "CMS Initial Mark") == 0 ? "Pause Initial Mark"
                        : strcmp(cause, "CMS Final Remark") == 0 ? "Pause Remark"
                                                                 : cause;
    enum gctop_group group;
    phases_group(phase, &group);
    collector_phase_ran(collector, collector_phase(collector, phase, group, true), 1, time_ns);
    struct collection collection = {
        .time_ns = time_ns, .pause_ns = time_ns, .reclaimed_bytes = reclaimed_bytes};
    collection_add_reason(&collection, collector_reason(collector, kind, cause));
    collector_count(collector, &collection);
    collector_finish(collector, &collection);
}

/* Returns the time of the collections that moved the counters. One pause can hold several. */
static uint64_t count_moved(const struct pause *pause, struct ledger *ledger,
                            const struct reading *now)
{
    const struct counters *counters = &ledger->counters;
    char text[CAUSE_BYTES];
    /* By now the JVM has usually moved the cause to lastCause. */
    const char *cause = counter_cause(counters->cause, text);
    cause = cause ? cause : counter_cause(counters->last_cause, text);
    cause = cause ? cause : "(unknown)";
    uint64_t after_bytes = used_bytes(counters), all_ns = 0;
    uint64_t freed_bytes = pause->used_bytes > after_bytes ? pause->used_bytes - after_bytes : 0;
    for (int i = 0; i < COLLECTORS; i++) {
        uint64_t count = now->invocations[i] - pause->before.invocations[i];
        uint64_t time_ns = now->time_ns[i] - pause->before.time_ns[i];
        const char *kind = ledger_kind(ledger, i, cause);
        for (uint64_t n = 0; n < count; n++) {
            count_collection(ledger, kind, i == CYCLE_PAUSES ? "Concurrent cycle pause" : cause,
                             time_ns / count, freed_bytes);
            freed_bytes = 0;
        }
        if (count && strcmp(kind, "full") == 0) {
            count_set(&ledger->collector->live_bytes, after_bytes);
            collector_knows(ledger->collector, KNOWS_LIVE);
        }
        all_ns += time_ns;
    }
    return all_ns;
}

void pause_end(struct pause *pause, struct ledger *ledger)
{
    uint64_t elapsed_ns = clock_now_ns() - pause->began_ns;
    struct reading now = ledger_read(ledger);
    uint64_t time_ns = count_moved(pause, ledger, &now);
    /* With other collectors, a pause that moved no counter found that it had nothing to do. */
    bool blind = !ledger->counters.cause.data;
    if (!time_ns && (blind || ledger->family == G1)) {
        time_ns = elapsed_ns;
        ledger->unexplained_ns -= (int64_t)time_ns;
        count_collection(ledger, blind ? "pause" : "concurrent",
                         blind ? "(unknown)" : "Remark or Cleanup", time_ns, GCTOP_UNKNOWN);
    }
    if (time_ns)
        collector_paused(ledger->collector, time_ns);
    ledger_pass_over(ledger, &now, false);
    pause->began_ns = 0;
    collector_pausing(ledger->collector, -1, 0);
}

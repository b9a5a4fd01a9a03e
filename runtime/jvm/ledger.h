/*
 * The JVM's totals: the table `gc` and the gauges. Any stretch of time is entered once, from the
 * events of a watched JVM or else from its own counters, so the totals span its whole life and
 * never fall. One thread at a time.
 */
#ifndef JVM_LEDGER_H
#define JVM_LEDGER_H

#include "runtime/jvm/counters.h"
#include "runtime/probe/server/agent.h"

enum { MAX_OPERATIONS = 16 };

/* The counters that the ledger follows, at one moment. */
struct reading {
    uint64_t invocations[COLLECTORS], time_ns[COLLECTORS];
    uint64_t safepoints, reaching_ns, at_safepoint_ns;
};

enum figure {
    REACHING_NS,
    OTHER_PAUSE_NS,
    STALL_NS,
    HEAP_IN_USE,
    STOPPED_NS,
    SAFEPOINTS,
    LONGEST_REACHING_NS,
    STALLS,
    EVACUATION_FAILURES,
    LIVE_THREADS,
    UNKNOWN_LINES,
    FIGURE_COUNT
};

struct ledger {
    /* The caller sets these. */
    struct agent *agent;
    struct collector *collector;
    struct counters counters;
    enum family family;
    int release;

    struct reading entered;
    int64_t unexplained_ns; /* time at safepoints less GC pauses, not yet entered */
    gctop_gauge *figures[FIGURE_COUNT];
    struct operation {
        char name[40], key[64];
        gctop_gauge *gauge;
    } operations[MAX_OPERATIONS];
};

void ledger_init(struct ledger *ledger);
struct reading ledger_read(const struct ledger *ledger);
/* Whether the counters tell how many collections there were, and how long they paused. */
bool ledger_counts_collections(const struct ledger *ledger);
bool ledger_times_pauses(const struct ledger *ledger);

/* Enters what the counters have gained. */
void ledger_catch_up(struct ledger *ledger);
void ledger_catch_up_safepoints(struct ledger *ledger);
/* Passes over the collections that they have gained, and perhaps the safepoints: events had them.
 */
void ledger_pass_over(struct ledger *ledger, const struct reading *now, bool safepoints_too);
/* Shows the pause that the counters say is under way, or none. */
void ledger_show_pause(struct ledger *ledger);
/* "young", "full" or "concurrent": the kind of what one of the JVM's collectors did. */
const char *ledger_kind(const struct ledger *ledger, int collector, const char *cause);

/* A figure is absent until something, if only 0, has been added to it. */
void ledger_add(struct ledger *ledger, enum figure figure, uint64_t more);
/* Enters one safepoint. `operation` names it if it was not for a collection, and is else NULL. */
void ledger_safepoint(struct ledger *ledger, const char *operation, uint64_t reaching_ns,
                      uint64_t total_ns);

#endif

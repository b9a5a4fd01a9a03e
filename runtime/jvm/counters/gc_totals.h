/*
 * The JVM's totals: the table `gc` and the gauges. Each stretch of time is counted once, from the
 * events of a watched JVM or else from its own counters, so the totals span its whole life and
 * never fall. One thread at a time.
 */
#ifndef JVM_GC_TOTALS_H
#define JVM_GC_TOTALS_H

#include "runtime/jvm/counters/perf_counters.h"
#include "runtime/probe/server/agent.h"

enum { MAX_OPERATIONS = 16 };

/* The counters that the totals follows, at one moment. */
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
    OWN_STOP_NS,
    SAFEPOINTS,
    LONGEST_REACHING_NS,
    STALLS,
    EVACUATION_FAILURES,
    PINNED_COLLECTIONS,
    LIVE_THREADS,
    UNKNOWN_LINES,
    HUMONGOUS_BYTES,
    METASPACE_BYTES,
    CLASSES,
    DIRECT_BYTES,
    PINNED_NS,
    CARRIER_LIMIT,
    VIRTUAL_THREADS,
    QUEUED_VIRTUAL_THREADS,
    FIGURE_COUNT
};

struct gc_totals {
    /* The caller sets these. */
    struct agent *agent;
    struct collector *collector;
    struct counters counters;
    enum family family;
    int release;

    /* By clock_now_ns, or 0. Any thread may read these. */
    count_t swept_up_to_ns;  /* an object that is older than this has been through a collection */
    count_t marked_ns;       /* when the whole heap was last marked */
    count_t floor_marked_ns; /* the same, once what it found dead has left the floor too */
    struct freshness live_size, floor_size; /* these stop when nobody watches */

    struct reading entered;
    int64_t unexplained_ns; /* time at safepoints less GC pauses, not yet entered */
    /* One of gctop's own stops is under way, so the safepoint counters have to wait. */
    bool in_own_stop;
    gctop_gauge *figures[FIGURE_COUNT];
    struct operation {
        char name[40], key[64];
        gctop_gauge *gauge;
    } operations[MAX_OPERATIONS];
};

void gc_totals_init(struct gc_totals *totals);
struct reading gc_totals_read(const struct gc_totals *totals);
/* Whether the counters tell how many collections there were, and how long they paused. */
bool gc_totals_counts_collections(const struct gc_totals *totals);
bool gc_totals_times_pauses(const struct gc_totals *totals);

/* Enters what the counters have gained. */
void gc_totals_catch_up(struct gc_totals *totals);
void gc_totals_catch_up_safepoints(struct gc_totals *totals);
/* Passes over the collections that they have gained, and perhaps the safepoints: events had them.
 */
void gc_totals_skip(struct gc_totals *totals, const struct reading *now, bool safepoints_too);
/*
 * The one stop that gctop has caused since `before` was read, as a difference of readings. Other
 * stops may fall within; it then has an equal share of the time that was no collection's.
 */
struct reading gc_totals_measure_own_stop(const struct gc_totals *totals,
                                          const struct reading *before);
/* Keeps it out of the program's figures, where those come from the counters. */
void gc_totals_enter_own_stop(struct gc_totals *totals, const struct reading *stop);
/* What a collection has left in the heap: all that is live if it was `whole`, and else its floor.
 */
void gc_totals_set_left(struct gc_totals *totals, uint64_t bytes, bool whole);
/* Shows the pause that the counters say is under way, or none. */
void gc_totals_show_pause(struct gc_totals *totals);
/* "young", "full" or "concurrent": the kind of what one of the JVM's collectors did. */
const char *gc_totals_kind(const struct gc_totals *totals, int collector, const char *cause);

/* A figure is absent until something, if only 0, has been added to it. */
void gc_totals_add(struct gc_totals *totals, enum figure figure, uint64_t more);
/* 0 while it is absent. */
uint64_t gc_totals_figure(const struct gc_totals *totals, enum figure figure);
/* Enters one safepoint. `operation` names it if it was not for a collection, and is else NULL. */
void gc_totals_safepoint(struct gc_totals *totals, const char *operation, uint64_t reaching_ns,
                         uint64_t total_ns);

#endif

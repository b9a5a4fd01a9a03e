/*
 * What is counted for a garbage collector: the tables gc, reasons, phases and recent. Nothing here
 * blocks, allocates or holds a pointer, so it is safe inside a collection, and can lie in a file
 * that another process reads. Zeroed memory is a valid start.
 */
#ifndef PROBE_COLLECTOR_H
#define PROBE_COLLECTOR_H

#include <gctop.h>

#include "runtime/probe/base/histogram.h"
#include "runtime/probe/counters/freshness.h"

enum { MAX_REASONS = 96, MAX_PHASES = 96, MAX_RECENT = 64, REASONS_AT_ONCE = 6 };

/* A figure is sent only once its bit is set in `known`; the functions below set what they count. */
enum {
    KNOWS_COUNT = 1 << 0,
    KNOWS_TIME = 1 << 1,
    KNOWS_PAUSES = 1 << 2,
    KNOWS_CONCURRENT = 1 << 3,
    KNOWS_ALLOCATED = 1 << 4,
    KNOWS_RECLAIMED = 1 << 5,
    KNOWS_LIVE = 1 << 6,
    KNOWS_REASON_TIME = 1 << 7,
    KNOWS_REASON_RECLAIMED = 1 << 8,
    KNOWS_STOPPED = 1 << 9,
    KNOWS_FLOOR = 1 << 10,
    KNOWS_LIMIT = 1 << 11
};

/* A reason, or a phase. */
struct collector_row {
    count_t hash, ready;
    char kind[32], name[64]; /* a phase's kind is its group */
    bool stw;
    count_t count, time_ns, max_ns, reclaimed_bytes;
};

/* One collection. A figure that is not known is GCTOP_UNKNOWN. */
struct collection {
    int reasons[REASONS_AT_ONCE];
    size_t reason_count;
    uint64_t time_ns, pause_ns, reclaimed_bytes;
    uint64_t ended_ns; /* by clock_now_ns; 0 for now */
    char heap[32];
};

struct collector {
    count_t known;
    count_t count, time_ns, pause_ns, concurrent_ns, allocated_bytes, reclaimed_bytes, live_bytes;
    count_t stopped_ns; /* all the time that the whole program stood still, but not for gctop */
    count_t floor_bytes, limit_bytes; /* the best estimate of what the program keeps; its limit */
    count_t max_ns;
    struct histogram pause_hist;
    count_t pause_began_ns, pause_reason;
    count_t dropped_reasons, dropped_phases; /* events for which no row was left */
    struct collector_row reasons[MAX_REASONS], phases[MAX_PHASES];
    count_t last_seq;
    struct {
        count_t seq, words[sizeof(struct collection) / sizeof(uint64_t)];
    } recent[MAX_RECENT];
};

/* Counts from zero again. Reasons and phases keep their numbers, which callers may have noted. */
void collector_clear(struct collector *collector);
void collector_knows(struct collector *collector, unsigned figures);

/* Find or make a row and return its number: -1 if there is no room, which the rest accept. */
int collector_reason(struct collector *collector, const char *kind, const char *reason);
int collector_phase(struct collector *collector, const char *name, enum gctop_group group,
                    bool stw);

/* Adds a reason, unless the collection has it already. */
void collection_add_reason(struct collection *collection, int reason);
/* Counts a collection, in all and under each of its reasons. */
void collector_count(struct collector *collector, const struct collection *collection);
/* Adds its time and bytes to its reasons, its bytes to the total, and lists it as recent. */
void collector_finish(struct collector *collector, const struct collection *collection);
/*
 * In place of collector_finish, for a collection that can stay open for long: `charge` gives its
 * reasons the latest `more_ns` of its time_ns, and `list` makes it a recent one.
 */
void collector_charge(struct collector *collector, const struct collection *collection,
                      uint64_t more_ns);
void collector_list(struct collector *collector, struct collection collection);
/* Adds to a phase, to gc.time_ns, and if the phase is concurrent to gc.concurrent_ns. */
void collector_phase_ran(struct collector *collector, int phase, uint64_t count, uint64_t time_ns);
void collector_paused(struct collector *collector, uint64_t pause_ns);
/* Shows a pause while it lasts. `began_ns` is 0 once it is over. */
void collector_pausing(struct collector *collector, int reason, uint64_t began_ns);

/* Writes its members of a snapshot, whose uptime counts from `started_ns`. */
void collector_write(const struct collector *collector, const struct figures *figures,
                     uint64_t started_ns, uint64_t since, struct json_writer *out);

#endif

/* Turns the text of the JVM's GC and safepoint log, JDK 9 and later, into counts. */
#ifndef JVM_GC_LOG_H
#define JVM_GC_LOG_H

#include "runtime/jvm/counters/gc_totals.h"
#include "runtime/jvm/gc/cycles.h"
#include "runtime/jvm/gc/timeline.h"

enum { MAX_LINE_BYTES = 512 };

struct gc_log {
    struct gc_totals *totals;
    struct cycles cycles;
    struct timeline timeline;
    char line[MAX_LINE_BYTES];
    size_t line_length;
    bool collected; /* a GC pause has ended since the last safepoint did */
    char operation[40], trigger[CAUSE_BYTES]; /* JDK 11's safepoint, and Shenandoah's next cause */
    int64_t newest_id;
    uint64_t humongous_at_ns;
    unsigned own_stops; /* that gctop has caused, and the log has yet to show */
};

/* What to ask the JVM for, in the syntax of -Xlog. */
const char *gc_log_selection(enum family family);
#define GC_LOG_DECORATORS "timenanos,tags"

/* Starts on a new log. */
void gc_log_init(struct gc_log *log, struct gc_totals *totals);
/* The bytes may begin and end anywhere in a line. */
void gc_log_feed(struct gc_log *log, const char *bytes, size_t size);
/* No more will come: counts the cycles that have begun. */
void gc_log_finish(struct gc_log *log);

#endif

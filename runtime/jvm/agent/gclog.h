/* Turns the text of the JVM's GC and safepoint log, JDK 9 and later, into counts. */
#ifndef JVM_GCLOG_H
#define JVM_GCLOG_H

#include "runtime/jvm/agent/cycles.h"
#include "runtime/jvm/agent/timeline.h"
#include "runtime/jvm/ledger.h"

enum { MAX_LINE_BYTES = 512 };

struct gclog {
    struct ledger *ledger;
    struct cycles cycles;
    struct timeline timeline;
    char line[MAX_LINE_BYTES];
    size_t line_length;
    bool collected; /* a GC pause has ended since the last safepoint did */
    char operation[40], trigger[CAUSE_BYTES]; /* JDK 11's safepoint, and Shenandoah's next cause */
    int64_t newest_id;
};

/* What to ask the JVM for, in the syntax of -Xlog. */
const char *gclog_selection(enum family family);
#define GCLOG_DECORATORS "timenanos,tags"

/* Starts on a new log. */
void gclog_init(struct gclog *log, struct ledger *ledger);
/* The bytes may begin and end anywhere in a line. */
void gclog_feed(struct gclog *log, const char *bytes, size_t size);
/* No more will come: counts the cycles that have begun. */
void gclog_finish(struct gclog *log);

#endif

/*
 * Collections where there is no unified log, as on JDK 8. JVMTI says when the application stops
 * and goes on, and the JVM's counters say what ran in between, and why.
 */
#ifndef JVM_PAUSE_EVENTS_H
#define JVM_PAUSE_EVENTS_H

#include "runtime/jvm/counters/gc_totals.h"

struct pause {
    uint64_t began_ns; /* 0 between pauses */
    uint64_t used_bytes;
    char cause[CAUSE_BYTES]; /* of the last pause, until the counters have all of it */
};

void pause_begin(struct pause *pause, struct gc_totals *totals);
void pause_end(struct pause *pause, struct gc_totals *totals);
/* At any other time: shows a pause under way, or enters what the counters have gained. */
void pause_refresh(struct pause *pause, struct gc_totals *totals);

#endif

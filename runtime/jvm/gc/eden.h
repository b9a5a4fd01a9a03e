/*
 * How full eden is at this moment. The JVM's counter for that is sampled every 50 ms, except under
 * G1, so it cannot say what a collection started from.
 */
#ifndef JVM_EDEN_H
#define JVM_EDEN_H

#include "runtime/jvm/counters/gc_totals.h"

/* Call it once outside a pause first. GCTOP_UNKNOWN if it cannot be told. */
uint64_t eden_used_bytes(const struct gc_totals *totals);

#endif

/*
 * Collections where there is no unified log, as on JDK 8. JVMTI says when the application stops
 * and goes on, and the JVM's counters say what ran in between, and why.
 */
#ifndef JVM_PAUSES_H
#define JVM_PAUSES_H

#include "runtime/jvm/ledger.h"

struct pause {
    uint64_t began_ns; /* 0 between pauses */
    struct reading before;
    uint64_t used_bytes;
};

void pause_begin(struct pause *pause, struct ledger *ledger);
/* Shows the pause, with the cause that the JVM gives by now. */
void pause_show(const struct pause *pause, struct ledger *ledger);
void pause_end(struct pause *pause, struct ledger *ledger);

#endif

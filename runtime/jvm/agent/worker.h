/*
 * The one thread of ours that calls into the JVM, and so freezes with it in a pause. It switches
 * the probes as the monitors come and go, and takes a sample when the server asks for one.
 */
#ifndef JVM_WORKER_H
#define JVM_WORKER_H

#include "runtime/jvm/agent/sample.h"

/* What the worker has done so far. */
struct progress {
    bool virtual_threads_run;
    uint64_t locks_counted_ns;
};

void worker_init(struct gc_totals *totals);
/* The thread starts with the first monitor that watches. */
void worker_demand(struct demand demand);
/* Waits a little for the probes to follow the demand. */
void worker_settle(void);
/* Asks for a sample and waits a little for it, but not through a pause. It may decline, to
 * rest, unless this is the `last`, after which it leaves the JVM. */
void worker_ask(struct sample_request wanted, bool last);
/* The newest sample, if there is one that has not been taken. The caller frees it. */
struct sample *worker_take(void);
struct progress worker_progress(void);

#endif

/* Answers the monitor from a JVM's file of counters, with nothing loaded into the JVM. */
#ifndef JVM_FALLBACK_H
#define JVM_FALLBACK_H

#include "runtime/jvm/attach/perfdata.h"

/* Until the monitor leaves or the JVM ends. `obstacle` is why there is no agent. */
bool fallback_serve(struct process *process, struct perfdata *perfdata, int monitor,
                    const char *obstacle);

#endif

/* The source for the whole machine. Looking never injects, signals or switches a probe on. */
#ifndef SRC_SOURCE_MACHINE_H
#define SRC_SOURCE_MACHINE_H

#include "src/runtimes/runtime.h"
#include "src/source/state.h"

/* What a process is, which takes a look at all that it has mapped. */
struct recognised {
    pid_t pid;
    uint64_t stale_at_ms;
    const struct runtime *runtime; /* or NULL */
    char *name;                    /* its main class or its node's name, or NULL */
};

/* Brings the list up to date, with an entry for each process. It ends with a pid of 0. */
const struct recognised *machine_recognise(const struct source *source);

#endif

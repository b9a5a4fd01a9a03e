/* A process's threads as the kernel sees them: a table with their names, states and CPU time. */
#ifndef PROBE_TASKS_H
#define PROBE_TASKS_H

#include <sys/types.h>

#include "runtime/probe/base/slots.h"
#include "runtime/probe/counters/table.h"

struct tasks {
    struct table table;
    pid_t pid; /* 0 for this process */
    /* Optional: adds what the agent knows of a thread, or returns false to leave it out. */
    bool (*annotate)(void *context, pid_t tid, struct row *row);
    void *context;
    struct slots slots;
};

/* Sets up `table`, with THREAD_COLUMNS. The caller may then give it more columns. */
void tasks_init(struct tasks *tasks);
void tasks_free(struct tasks *tasks);
/* The kernel's letter for a state, as a word. */
const char *tasks_state_name(char state);

#endif

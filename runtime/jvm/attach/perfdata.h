/* A JVM's counters, read from its file. It is copied, not mapped: its owner could truncate it. */
#ifndef JVM_PERFDATA_H
#define JVM_PERFDATA_H

#include "runtime/jvm/attach/process.h"
#include "runtime/jvm/counters/perf_counters.h"

struct perfdata {
    int fd;
    char *copy;
    size_t size;
    struct counters counters;
};

/* False if there is no such file, or if the JVM has not finished starting. */
bool perfdata_open(struct perfdata *perfdata, const struct process *process);
void perfdata_refresh(struct perfdata *perfdata);
bool perfdata_shows_pause(const struct perfdata *perfdata);

#endif

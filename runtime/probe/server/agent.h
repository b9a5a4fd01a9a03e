/*
 * All that the server needs to answer for one process. libgctop has one of these (probe.h), which
 * an in-process agent fills in further; a helper program makes one for each process that it serves.
 * Once served, it belongs to the server's thread, which is where the callbacks run.
 */
#ifndef PROBE_AGENT_H
#define PROBE_AGENT_H

#include <sys/types.h>

#include "runtime/probe/counters/collector.h"
#include "runtime/probe/counters/metadata.h"
#include "runtime/probe/ranking/request.h"

/* What the connected monitors want, taken together. */
struct demand {
    bool watched, deep;
};

/* "About a table" in gctop-protocol(7). What is zero is not sent. */
struct about {
    const char *note, *title;
    uint64_t dropped, age_ns;
    bool lower_bound, needs_deep;
    struct counted {
        const char *field; /* "" for the whole table; NULL ends the list */
        uint64_t ns;
    } counted[4];
};

struct agent {
    const char *runtime, *version;
    const char *name;    /* NULL for the process's command line as it is at each poll */
    pid_t pid;           /* 0 for this process */
    uint64_t started_ns; /* when counting began, by clock_now_ns; 0 for when serving does */

    /* Any of the rest may be NULL or zero. */
    const struct table *tables[TABLE_RANKED];
    const struct collector *collector;
    struct metadata metadata;
    struct about about[TABLE_COUNT];
    struct {
        const char *adds, *cost;
        bool on, permanent;
    } deep;

    void *context;
    /* On each change. The first call can come from inside server_start, on the caller's thread. */
    void (*demand)(void *context, struct demand demand);
    /* Before each snapshot: the moment to refresh the tables, the gauges, `about` and `deep`. */
    void (*prepare)(void *context, const struct request *request);
    /* Writes further members of the snapshot, such as `deadlocks`. */
    void (*extend)(void *context, struct json_writer *out);
};

#endif

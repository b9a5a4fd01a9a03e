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

/* Addresses that the monitor's `memory` table shows under a name, such as "Java heap". */
struct memory_range {
    const char *name;
    uint64_t start, end;
};

struct agent {
    const char *runtime, *version;
    const char *name;    /* NULL for the process's command line as it is at each poll */
    pid_t pid;           /* 0 for this process */
    uint64_t started_ns; /* when counting began, by clock_now_ns; 0 for when serving does */

    /* Any of the rest may be NULL or zero. */
    const char *view, *view_note; /* "outside", and what a better way in would add */
    const char *explicit_reason;  /* the reason of collections that the program asked for */
    bool pauses_stop_one_heap;    /* rather than the whole program */
    const struct table *tables[TABLE_RANKED];
    const struct collector *collector;
    struct metadata metadata;
    struct about about[TABLE_COUNT];
    struct figures figures;
    const struct memory_range *memory_ranges;
    size_t memory_range_count;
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
    /*
     * Runs between polls, for a sampler that needs no thread or lock of its own. Returns the ms
     * until its next call, or -1 for none until the demand changes.
     */
    int (*sample)(void *context);
};

#endif

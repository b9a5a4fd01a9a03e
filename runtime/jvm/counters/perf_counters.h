/*
 * HotSpot's performance counters: the memory that it shares as /tmp/hsperfdata_USER/PID. The JVM
 * keeps them up whether or not anybody looks. Nothing in that memory is trusted.
 */
#ifndef JVM_PERF_COUNTERS_H
#define JVM_PERF_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum family { FAMILY_UNKNOWN, SERIAL, PARALLEL, CMS, G1, ZGC, SHENANDOAH, EPSILON, FAMILY_COUNT };

/* As in the flag -XX:+UseNAMEGC. */
extern const char *const family_names[FAMILY_COUNT];

/* Where a value lies. `data` is NULL for one that this JVM lacks. */
struct counter {
    const char *data;
    size_t text_bytes; /* 0 for a number */
};

enum { YOUNG, OLD, CYCLE_PAUSES, COLLECTORS };
enum { GENERATIONS = 2, SPACES_EACH = 3, CAUSE_BYTES = 64 };

struct counters {
    struct {
        struct counter name, invocations, time, entered, left;
    } collectors[COLLECTORS];
    struct space_counters {
        struct counter used, capacity, limit;
    } spaces[GENERATIONS][SPACES_EACH], metaspace;
    struct counter generation_limits[GENERATIONS];
    struct counter cause, last_cause, policy, full_follows;
    struct counter safepoints, reaching_time, safepoint_time, threads;
    struct counter classes_loaded[2], classes_unloaded[2]; /* from files, and from the archive */
    struct counter sampler_clock; /* lacking from JDK 25, which updates sizes only as it collects */
    struct counter created_ms, version, capabilities, arguments, flags;
};

/* Finds the counters in `memory`, which must outlast them. False if it holds none. */
bool counters_find(struct counters *counters, const char *memory, size_t size);
/* Whether the JVM that owns this memory has finished starting. */
bool counters_are_ready(const char *memory, size_t size);

/* The present value, or 0 if there is none. Times are in nanoseconds. */
uint64_t counter_number(struct counter counter);
/* Copies the present text, or "", and returns `text`. */
char *counter_text(struct counter counter, char *text, size_t size);
/* The same for a cause, but NULL in place of "" and of "No GC". */
const char *counter_cause(struct counter counter, char cause[static CAUSE_BYTES]);

/* The collector that is at work now, or -1. */
int counters_running(const struct counters *counters);
/* What the old generation and the survivor spaces hold. */
uint64_t counters_survived_bytes(const struct counters *counters);
enum family counters_family(const struct counters *counters);
/* 8, 17 and so on, or 0. */
int counters_release(const struct counters *counters);
/* When the JVM was created, by clock_now_ns, or 0. */
uint64_t counters_created_ns(const struct counters *counters);

#endif

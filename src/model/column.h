/* Columns, and the constants by which code names them. */
#ifndef MODEL_COLUMN_H
#define MODEL_COLUMN_H

#include <stdbool.h>

/* A key has one constant, in whichever table it stands: COL_WAIT_NS is "wait_ns". */
// clang-format off
#define COLUMN_KEYS(X) \
    X(COL_AGE_NS, "age_ns") \
    X(COL_AGO_NS, "ago_ns") \
    X(COL_ALLOCATED_BYTES, "allocated_bytes") \
    X(COL_ALLOCATED_BYTES_PER_S, "allocated_bytes_per_s") \
    X(COL_AT_NS, "at_ns") \
    X(COL_AVAILABLE_BYTES, "available_bytes") \
    X(COL_CALLER, "caller") \
    X(COL_CAUSED_WAIT_NS, "caused_wait_ns") \
    X(COL_CAUSED_WAIT_NS_PER_S, "caused_wait_ns_per_s") \
    X(COL_CLASS, "class") \
    X(COL_COLLISIONS, "collisions") \
    X(COL_COLLISIONS_PER_S, "collisions_per_s") \
    X(COL_COLLISION_PERCENT, "collision_percent") \
    X(COL_CONCURRENT_NS, "concurrent_ns") \
    X(COL_COUNT, "count") \
    X(COL_COUNT_PER_S, "count_per_s") \
    X(COL_CPU_LIMIT_PERCENT, "cpu_limit_percent") \
    X(COL_CPU_NS, "cpu_ns") \
    X(COL_CPU_NS_PER_S, "cpu_ns_per_s") \
    X(COL_DEPTH, "depth") \
    X(COL_DURATION_PERCENT, "duration_percent") \
    X(COL_ENTRIES, "entries") \
    X(COL_FLOOR_BYTES, "floor_bytes") \
    X(COL_GC_COUNT, "gc_count") \
    X(COL_GC_COUNT_PER_S, "gc_count_per_s") \
    X(COL_GC_TIME_NS, "gc_time_ns") \
    X(COL_GC_TIME_NS_PER_S, "gc_time_ns_per_s") \
    X(COL_GROUP, "group") \
    X(COL_HEAP, "heap") \
    X(COL_HEAP_BYTES, "heap_bytes") \
    X(COL_HELP, "help") \
    X(COL_HIST, "hist") \
    X(COL_HIST_FINE, "hist_fine") \
    X(COL_HOLDER, "holder") \
    X(COL_HOLDS, "holds") \
    X(COL_HOLD_NS, "hold_ns") \
    X(COL_HOST_PID, "host_pid") \
    X(COL_ID, "id") \
    X(COL_INSTANCES, "instances") \
    X(COL_INSTRUMENTED, "instrumented") \
    X(COL_KIND, "kind") \
    X(COL_LABEL, "label") \
    X(COL_LIMIT, "limit") \
    X(COL_LIMIT_BYTES, "limit_bytes") \
    X(COL_LIVE_BYTES, "live_bytes") \
    X(COL_LIVE_BYTES_PER_S, "live_bytes_per_s") \
    X(COL_LOCK, "lock") \
    X(COL_LOCK_CLASS, "lock_class") \
    X(COL_LOCK_ID, "lock_id") \
    X(COL_LOCK_WAIT_NS_PER_S, "lock_wait_ns_per_s") \
    X(COL_MAX_NS, "max_ns") \
    X(COL_MAX_PAUSE_NS, "max_pause_ns") \
    X(COL_MEAN_NS, "mean_ns") \
    X(COL_MEMBERS, "members") \
    X(COL_MEMORY_BYTES, "memory_bytes") \
    X(COL_MEMORY_LIMIT_BYTES, "memory_limit_bytes") \
    X(COL_MEMORY_PRESSURE_PERCENT, "memory_pressure_percent") \
    X(COL_MONOTONIC_NS, "monotonic_ns") \
    X(COL_NAME, "name") \
    X(COL_OOM_KILLS, "oom_kills") \
    X(COL_NUMBER, "number") \
    X(COL_OWNER, "owner") \
    X(COL_PANE, "pane") \
    X(COL_PAUSE_HIST, "pause_hist") \
    X(COL_PAUSE_HIST_FINE, "pause_hist_fine") \
    X(COL_PAUSE_NS, "pause_ns") \
    X(COL_PAUSE_NS_PER_S, "pause_ns_per_s") \
    X(COL_PAUSE_P50_NS, "pause_p50_ns") \
    X(COL_PAUSE_P99_NS, "pause_p99_ns") \
    X(COL_PEAK_RSS_BYTES, "peak_rss_bytes") \
    X(COL_PID, "pid") \
    X(COL_PPID, "ppid") \
    X(COL_PRIVATE_BYTES, "private_bytes") \
    X(COL_PSS_BYTES, "pss_bytes") \
    X(COL_REASON, "reason") \
    X(COL_RECLAIMED_BYTES, "reclaimed_bytes") \
    X(COL_RECLAIMED_BYTES_PER_S, "reclaimed_bytes_per_s") \
    X(COL_RESIDENT_BYTES, "resident_bytes") \
    X(COL_RESIDENT_BYTES_PER_S, "resident_bytes_per_s") \
    X(COL_RSS_BYTES, "rss_bytes") \
    X(COL_RUNTIME, "runtime") \
    X(COL_SAMPLES, "samples") \
    X(COL_SEQ, "seq") \
    X(COL_SHARE_PERCENT, "share_percent") \
    X(COL_SITE, "site") \
    X(COL_SIZE_BYTES, "size_bytes") \
    X(COL_STACK, "stack") \
    X(COL_STATE, "state") \
    X(COL_STATUS, "status") \
    X(COL_STOPPED_NS, "stopped_ns") \
    X(COL_STOPPED_NS_PER_S, "stopped_ns_per_s") \
    X(COL_STW, "stw") \
    X(COL_SWAP_BYTES, "swap_bytes") \
    X(COL_THREAD, "thread") \
    X(COL_THREADS, "threads") \
    X(COL_THROTTLED_NS, "throttled_ns") \
    X(COL_THROTTLED_NS_PER_S, "throttled_ns_per_s") \
    X(COL_TIME_NS, "time_ns") \
    X(COL_TIME_NS_PER_S, "time_ns_per_s") \
    X(COL_TRIES, "tries") \
    X(COL_TRIES_PER_S, "tries_per_s") \
    X(COL_TYPE, "type") \
    X(COL_UNIT, "unit") \
    X(COL_USED_BYTES, "used_bytes") \
    X(COL_USER, "user") \
    X(COL_VALUE, "value") \
    X(COL_VALUE_PER_S, "value_per_s") \
    X(COL_VERSION, "version") \
    X(COL_WAITERS, "waiters") \
    X(COL_WAITING_ON, "waiting_on") \
    X(COL_WAIT_NS, "wait_ns") \
    X(COL_WAIT_NS_PER_S, "wait_ns_per_s")

#define COLUMN_CONSTANT(constant, key) constant,
/* Any other key, such as an agent's own, gets a number from COL_OTHER up, within its table. */
enum column_id { COL_NONE, COLUMN_KEYS(COLUMN_CONSTANT) COL_OTHER };
// clang-format on

enum unit {
    UNIT_TEXT,
    UNIT_FLAG,
    UNIT_STACK,
    UNIT_HIST,
    UNIT_COUNT, /* this and the rest are numbers */
    UNIT_ID,    /* shown in full */
    UNIT_BYTES,
    UNIT_NS,
    UNIT_PERCENT,
    UNIT_SHARE /* nanoseconds a second, shown as a percentage */
};

enum column_kind {
    GAUGE,
    COUNTER,
    PEAK,
    RATE,  /* this and the rest are worked out by the monitor: the growth of `of` a second */
    SLOPE, /* the same for a gauge, smoothed; it can be negative */
    RATIO, /* `of` divided by `per` */
    DERIVED
};

/* The priority of a column that only JSON and CSV have. */
enum { PRIORITY_HIDDEN = 100 };

struct column {
    enum column_id id;
    const char *key, *label, *help;
    const char *old_label; /* --sort and the settings file take this one too */
    enum unit unit;
    enum column_kind kind;
    int priority; /* 1 is the last to go on a narrow screen */
    /* `of` is also what an agent ranks by, for a column that it cannot rank by itself. */
    enum column_id of, per;
    bool fine;     /* a histogram with FINE_STEPS buckets for each doubling */
    bool appended; /* in CSV it comes last, so that the columns of 0.1.0 keep their places */
};

/* COL_NONE if the key has no constant. */
enum column_id column_id_of(const char *key);
const char *column_key(enum column_id id);
/* Whether the agent sends it, and the monitor does not work it out. */
bool column_is_sent(const struct column *column);
/* The column that must be filled for this one to show: for a rate, its counter. */
enum column_id column_basis(const struct column *column);

/* By the protocol's names. NULL, like an unknown name, is UNIT_COUNT. */
enum unit unit_named(const char *name);
const char *unit_name(enum unit unit);

#endif

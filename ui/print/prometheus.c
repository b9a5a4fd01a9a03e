#include "ui/print/prometheus.h"

#include <string.h>

#include "src/base/problem.h"

enum { FIRST_BUCKET = 10, LAST_BUCKET = 36 };

enum type { IS_GAUGE, IS_COUNTER, IS_HISTOGRAM };

#define METRIC(name_, type_, kind_, column_, help_)                                                \
    .name = (name_), .type = (type_), .kind = (kind_), .column = (column_), .help = (help_)

/* A figure in nanoseconds is exported in seconds. */
// clang-format off
static const struct metric {
    const char *name, *help;
    enum type type;
    enum series_kind kind;
    enum column_id column; /* of a series' row; without one, COL_NONE is its value and COL_LIMIT its limit */
    enum column_id sum;    /* of a histogram, */
    int step;              /* whose buckets are 2^step times as long each */
} metrics[] = {
    {METRIC("up", IS_GAUGE, SERIES_UP, COL_NONE, "Whether the runtime's agent is answering.")},
    {METRIC("runtime_info", IS_GAUGE, SERIES_INFO, COL_NONE, "The runtime's version.")},
    {METRIC("uptime_seconds", IS_GAUGE, SERIES_UPTIME, COL_NONE, "For how long the agent has been counting.")},
    {METRIC("deadlocks", IS_GAUGE, SERIES_DEADLOCKS, COL_NONE, "Confirmed deadlocks, where there are any.")},
    {METRIC("advice", IS_GAUGE, SERIES_ADVICE, COL_NONE, "Present while this rule gives advice.")},
    {METRIC("gc_collections_total", IS_COUNTER, SERIES_GC, COL_COUNT, "Collections.")},
    {METRIC("gc_seconds_total", IS_COUNTER, SERIES_GC, COL_TIME_NS, "All of the collector's time.")},
    {METRIC("gc_stopped_seconds_total", IS_COUNTER, SERIES_GC, COL_PAUSE_NS, "Time for which collections stopped the program.")},
    {METRIC("gc_concurrent_seconds_total", IS_COUNTER, SERIES_GC, COL_CONCURRENT_NS, "Time that the collector ran beside the program.")},
    {METRIC("program_stopped_seconds_total", IS_COUNTER, SERIES_GC, COL_STOPPED_NS, "All the time that the whole program stood still.")},
    {METRIC("gc_allocated_bytes_total", IS_COUNTER, SERIES_GC, COL_ALLOCATED_BYTES, "Bytes allocated.")},
    {METRIC("gc_reclaimed_bytes_total", IS_COUNTER, SERIES_GC, COL_RECLAIMED_BYTES, "Bytes reclaimed.")},
    {METRIC("gc_live_bytes", IS_GAUGE, SERIES_GC, COL_LIVE_BYTES, "In use after the latest collection of the whole heap.")},
    {METRIC("gc_pause_seconds", IS_HISTOGRAM, SERIES_GC, COL_PAUSE_HIST, "Pauses by length."), .sum = COL_PAUSE_NS, .step = 1},
    {METRIC("gc_reason_collections_total", IS_COUNTER, SERIES_REASON, COL_COUNT, "Collections by reason; one can have several.")},
    {METRIC("gc_reason_seconds_total", IS_COUNTER, SERIES_REASON, COL_TIME_NS, "Time of the collections for a reason.")},
    {METRIC("gc_phase_seconds_total", IS_COUNTER, SERIES_PHASE, COL_TIME_NS, "Time of a phase of the collector.")},
    {METRIC("heap_size_bytes", IS_GAUGE, SERIES_HEAP_SUMS, COL_HEAP_BYTES, "Memory that all the heaps hold.")},
    {METRIC("heap_used_bytes", IS_GAUGE, SERIES_HEAP_SUMS, COL_USED_BYTES, "The part of it in use, garbage included.")},
    {METRIC("heaps", IS_GAUGE, SERIES_HEAP_COUNT, COL_NONE, "How many heaps there are: processes, size pools or spaces.")},
    {METRIC("space_size_bytes", IS_GAUGE, SERIES_SPACE, COL_HEAP_BYTES, "Memory that one heap holds, where there are few.")},
    {METRIC("space_used_bytes", IS_GAUGE, SERIES_SPACE, COL_USED_BYTES, "The part of it in use, garbage included.")},
    {METRIC("space_limit_bytes", IS_GAUGE, SERIES_SPACE, COL_LIMIT_BYTES, "The most that it may grow to.")},
    {METRIC("lock_tries_total", IS_COUNTER, SERIES_LOCK_CLASS, COL_TRIES, "Attempts to take a lock of this class.")},
    {METRIC("lock_collisions_total", IS_COUNTER, SERIES_LOCK_CLASS, COL_COLLISIONS, "Attempts that found it taken.")},
    {METRIC("lock_wait_seconds_total", IS_COUNTER, SERIES_LOCK_CLASS, COL_WAIT_NS, "Time spent waiting, waits in progress included.")},
    {METRIC("lock_waiters", IS_GAUGE, SERIES_LOCK_CLASS, COL_WAITERS, "Threads that are waiting now.")},
    {METRIC("lock_delay_seconds", IS_HISTOGRAM, SERIES_LOCK_CLASS, COL_HIST, "Waits by length."), .sum = COL_WAIT_NS, .step = 2},
    {METRIC("process_cpu_seconds_total", IS_COUNTER, SERIES_HOST, COL_CPU_NS, "CPU time of the process.")},
    {METRIC("process_resident_bytes", IS_GAUGE, SERIES_HOST, COL_RSS_BYTES, "Its resident memory.")},
    {METRIC("process_throttled_seconds_total", IS_COUNTER, SERIES_HOST, COL_THROTTLED_NS, "Time for which its cgroup's CPU quota held it back.")},
    {METRIC("runtime_bytes", IS_GAUGE, SERIES_BYTES, COL_NONE, "A size that is particular to this runtime.")},
    {METRIC("runtime_limit_bytes", IS_GAUGE, SERIES_BYTES, COL_LIMIT, "Its limit.")},
    {METRIC("runtime_bytes_total", IS_COUNTER, SERIES_BYTES_TOTAL, COL_NONE, "A running total of bytes that is particular to this runtime.")},
    {METRIC("runtime_seconds", IS_GAUGE, SERIES_NS, COL_NONE, "A time that is particular to this runtime.")},
    {METRIC("runtime_seconds_total", IS_COUNTER, SERIES_NS_TOTAL, COL_NONE, "A running total of time that is particular to this runtime.")},
    {METRIC("runtime_ratio", IS_GAUGE, SERIES_PERCENT, COL_NONE, "A share that is particular to this runtime.")},
    {METRIC("runtime_items", IS_GAUGE, SERIES_COUNT, COL_NONE, "A number that is particular to this runtime.")},
    {METRIC("runtime_limit_items", IS_GAUGE, SERIES_COUNT, COL_LIMIT, "Its limit.")},
    {METRIC("runtime_events_total", IS_COUNTER, SERIES_COUNT_TOTAL, COL_NONE, "A running count that is particular to this runtime.")},
};
// clang-format on

static double value_of(const struct metric *metric, const struct labelled *series)
{
    double value = series->kind <= SERIES_LOCK_CLASS ? row_number(series->row, metric->column)
                   : metric->column == COL_LIMIT     ? series->limit
                                                     : series->value;
    return strstr(metric->name, "_seconds") ? value / 1e9
           : strstr(metric->name, "_ratio") ? value / 100
                                            : value;
}

/* The bounds are the same for every target and every scrape, so that they can be added up. */
static void put_histogram(FILE *out, const struct metric *metric, const struct labelled *series)
{
    const struct hist *hist = row_hist(series->row, metric->column);
    const char *labels = series->labels;
    double below = 0, sum = row_number(series->row, metric->sum);
    for (int bound = 1; bound <= LAST_BUCKET; bound++) {
        below += hist_bucket(hist, bound - 1);
        if (bound >= FIRST_BUCKET && bound % metric->step == 0)
            fprintf(out, "gctop_%s_bucket{%s,le=\"%.12g\"} %.15g\n", metric->name, labels,
                    ldexp(1, bound) / 1e9, below);
    }
    fprintf(out, "gctop_%s_bucket{%s,le=\"+Inf\"} %.15g\n", metric->name, labels, hist_total(hist));
    if (!isnan(sum))
        fprintf(out, "gctop_%s_sum{%s} %.15g\n", metric->name, labels, sum / 1e9);
    fprintf(out, "gctop_%s_count{%s} %.15g\n", metric->name, labels, hist_total(hist));
}

static bool has_figure(const struct metric *metric, const struct labelled *series)
{
    if (series->kind != metric->kind)
        return false;
    return metric->type == IS_HISTOGRAM ? row_has(series->row, metric->column)
                                        : !isnan(value_of(metric, series));
}

static void put_metric(FILE *out, const struct metric *metric, const struct series_list *list)
{
    static const char *const types[] = {"gauge", "counter", "histogram"};
    /* One series twice would void the scrape. */
    struct name_set written = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct labelled *series = &list->at[i];
        if (!has_figure(metric, series) || !name_set_add(&written, series->labels))
            continue;
        if (written.count == 1)
            fprintf(out, "# HELP gctop_%s %s\n# TYPE gctop_%s %s\n", metric->name, metric->help,
                    metric->name, types[metric->type]);
        if (metric->type == IS_HISTOGRAM)
            put_histogram(out, metric, series);
        else
            fprintf(out, "gctop_%s{%s} %.15g\n", metric->name, series->labels,
                    value_of(metric, series));
    }
    name_set_clear(&written);
}

void prometheus_print(FILE *out, const struct exported *targets, size_t count)
{
    struct series_list list = {0};
    for (size_t i = 0; i < count; i++)
        series_collect(&list, &targets[i]);
    fprintf(out,
            "# HELP gctop_targets Runtimes that are being followed.\n"
            "# TYPE gctop_targets gauge\ngctop_targets %zu\n",
            count);
    for (const struct metric *metric = metrics; metric < metrics + LENGTH(metrics); metric++)
        put_metric(out, metric, &list);
    series_list_clear(&list);
}

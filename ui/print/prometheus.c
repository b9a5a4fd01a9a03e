#include "ui/print/prometheus.h"

#include <stdlib.h>
#include <string.h>

#include "ui/print/series.h"

enum { MAX_LABEL_BYTES = 120, FIRST_BUCKET = 10, LAST_BUCKET = 36 };

enum type { IS_GAUGE, IS_COUNTER, IS_HISTOGRAM };

/* `rows` names an array of series_collect. A field in nanoseconds is exported in seconds. */
// clang-format off
static const struct metric {
    const char *name;
    enum type type;
    const char *rows, *field, *help;
    const char *sum_field; /* of a histogram, */
    int step;              /* whose buckets are 2^step times as long each */
} metrics[] = {
    {"up", IS_GAUGE, "target", "up", "Whether the runtime's agent is answering."},
    {"runtime_info", IS_GAUGE, "info", "value", "The runtime's version."},
    {"uptime_seconds", IS_GAUGE, "target", "uptime_ns", "For how long the agent has been counting."},
    {"deadlocks", IS_GAUGE, "target", "deadlocks", "Confirmed deadlocks, where there are any."},
    {"advice", IS_GAUGE, "advice", "value", "Present while this rule gives advice."},
    {"gc_collections_total", IS_COUNTER, "gc", "count", "Collections."},
    {"gc_seconds_total", IS_COUNTER, "gc", "time_ns", "All of the collector's time."},
    {"gc_stopped_seconds_total", IS_COUNTER, "gc", "pause_ns", "Time for which collections stopped the program."},
    {"gc_concurrent_seconds_total", IS_COUNTER, "gc", "concurrent_ns", "Time that the collector ran beside the program."},
    {"gc_allocated_bytes_total", IS_COUNTER, "gc", "allocated_bytes", "Bytes allocated."},
    {"gc_reclaimed_bytes_total", IS_COUNTER, "gc", "reclaimed_bytes", "Bytes reclaimed."},
    {"gc_live_bytes", IS_GAUGE, "gc", "live_bytes", "In use after the latest collection of the whole heap."},
    {"gc_pause_seconds", IS_HISTOGRAM, "gc", "pause_hist", "Pauses by length.", "pause_ns", 1},
    {"gc_reason_collections_total", IS_COUNTER, "reasons", "count", "Collections by reason; one can have several."},
    {"gc_reason_seconds_total", IS_COUNTER, "reasons", "time_ns", "Time of the collections for a reason."},
    {"gc_phase_seconds_total", IS_COUNTER, "phases", "time_ns", "Time of a phase of the collector."},
    {"heap_size_bytes", IS_GAUGE, "heap_sums", "heap_bytes", "Memory that all the heaps hold."},
    {"heap_used_bytes", IS_GAUGE, "heap_sums", "used_bytes", "The part of it in use, garbage included."},
    {"heaps", IS_GAUGE, "target", "heaps", "How many heaps there are: processes, size pools or spaces."},
    {"space_size_bytes", IS_GAUGE, "heaps", "heap_bytes", "Memory that one heap holds, where there are few."},
    {"space_used_bytes", IS_GAUGE, "heaps", "used_bytes", "The part of it in use, garbage included."},
    {"space_limit_bytes", IS_GAUGE, "heaps", "limit_bytes", "The most that it may grow to."},
    {"lock_tries_total", IS_COUNTER, "lock_classes", "tries", "Attempts to take a lock of this class."},
    {"lock_collisions_total", IS_COUNTER, "lock_classes", "collisions", "Attempts that found it taken."},
    {"lock_wait_seconds_total", IS_COUNTER, "lock_classes", "wait_ns", "Time spent waiting, waits in progress included."},
    {"lock_waiters", IS_GAUGE, "lock_classes", "waiters", "Threads that are waiting now."},
    {"lock_delay_seconds", IS_HISTOGRAM, "lock_classes", "hist", "Waits by length.", "wait_ns", 2},
    {"process_cpu_seconds_total", IS_COUNTER, "host", "cpu_ns", "CPU time of the process."},
    {"process_resident_bytes", IS_GAUGE, "host", "rss_bytes", "Its resident memory."},
    {"process_throttled_seconds_total", IS_COUNTER, "host", "throttled_ns", "Time for which its cgroup's CPU quota held it back."},
    {"runtime_bytes", IS_GAUGE, "bytes", "value", "A size that is particular to this runtime."},
    {"runtime_limit_bytes", IS_GAUGE, "bytes", "limit", "Its limit."},
    {"runtime_bytes_total", IS_COUNTER, "bytes", "total", "A running total of bytes that is particular to this runtime."},
    {"runtime_seconds", IS_GAUGE, "ns", "value", "A time that is particular to this runtime."},
    {"runtime_seconds_total", IS_COUNTER, "ns", "total", "A running total of time that is particular to this runtime."},
    {"runtime_ratio", IS_GAUGE, "percent", "value", "A share that is particular to this runtime."},
    {"runtime_items", IS_GAUGE, "count", "value", "A number that is particular to this runtime."},
    {"runtime_limit_items", IS_GAUGE, "count", "limit", "Its limit."},
    {"runtime_events_total", IS_COUNTER, "count", "total", "A running count that is particular to this runtime."},
};
// clang-format on

static void put_label(FILE *out, const char *separator, const char *name, const char *value)
{
    size_t length = strnlen(value, MAX_LABEL_BYTES);
    while (length && (value[length] & 0xc0) == 0x80)
        length--;
    fprintf(out, "%s%s=\"", separator, name);
    for (const unsigned char *at = (const unsigned char *)value; length--; at++) {
        if (*at == '"' || *at == '\\' || *at == '\n')
            fputc('\\', out);
        fputc(*at == '\n' ? 'n' : *at < ' ' || *at == 0x7f ? '?' : *at, out);
    }
    fputc('"', out);
}

/* The caller frees them. */
static char *labels_of(const json_t *collected, const json_t *row)
{
    json_t *sets[2] = {json_object_get(collected, "labels"), json_object_get(row, "labels")},
           *value;
    const char *name, *separator = "";
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    for (size_t i = 0; i < 2; i++) {
        json_object_foreach (sets[i], name, value) {
            put_label(out, separator, name, json_string_value(value));
            separator = ",";
        }
    }
    fclose(out);
    return text;
}

static double in_base_unit(const struct metric *metric, double value)
{
    return strstr(metric->name, "_seconds") ? value / 1e9
           : strstr(metric->name, "_ratio") ? value / 100
                                            : value;
}

/* The bounds are the same for every target and every scrape, so that they can be added up. */
static void put_histogram(FILE *out, const struct metric *metric, const char *labels,
                          const json_t *row)
{
    const json_t *hist = json_object_get(row, metric->field);
    double below = 0, sum = field_number(row, metric->sum_field);
    for (int bound = 1; bound <= LAST_BUCKET; bound++) {
        below += json_number_value(json_array_get(hist, bound - 1));
        if (bound >= FIRST_BUCKET && bound % metric->step == 0)
            fprintf(out, "gctop_%s_bucket{%s,le=\"%.12g\"} %.15g\n", metric->name, labels,
                    ldexp(1, bound) / 1e9, below);
    }
    fprintf(out, "gctop_%s_bucket{%s,le=\"+Inf\"} %.15g\n", metric->name, labels, hist_total(hist));
    if (!isnan(sum))
        fprintf(out, "gctop_%s_sum{%s} %.15g\n", metric->name, labels, sum / 1e9);
    fprintf(out, "gctop_%s_count{%s} %.15g\n", metric->name, labels, hist_total(hist));
}

/* `written` has the labels that this metric has had: one series twice would void the scrape. */
static void put_series(FILE *out, const struct metric *metric, const json_t *collected,
                       const json_t *row, json_t *written)
{
    static const char *const types[] = {"gauge", "counter", "histogram"};
    const json_t *value = json_object_get(row, metric->field);
    if (metric->type == IS_HISTOGRAM ? !json_is_array(value) : !json_is_number(value))
        return;
    char *labels = labels_of(collected, row);
    if (!json_object_size(written))
        fprintf(out, "# HELP gctop_%s %s\n# TYPE gctop_%s %s\n", metric->name, metric->help,
                metric->name, types[metric->type]);
    if (!json_object_get(written, labels)) {
        if (metric->type == IS_HISTOGRAM)
            put_histogram(out, metric, labels, row);
        else
            fprintf(out, "gctop_%s{%s} %.15g\n", metric->name, labels,
                    in_base_unit(metric, json_number_value(value)));
    }
    json_object_set_nocheck(written, labels, json_true());
    free(labels);
}

void prometheus_print(FILE *out, const struct exported *targets, size_t count)
{
    json_t *all = json_array(), *collected, *row;
    size_t i, k;
    for (i = 0; i < count; i++)
        json_array_append_new(all, series_collect(&targets[i]));
    fprintf(out,
            "# HELP gctop_targets Runtimes that are being followed.\n"
            "# TYPE gctop_targets gauge\ngctop_targets %zu\n",
            count);
    for (const struct metric *metric = metrics; metric < metrics + LENGTH(metrics); metric++) {
        json_t *written = json_object();
        json_array_foreach (all, i, collected)
            json_array_foreach (json_object_get(collected, metric->rows), k, row)
                put_series(out, metric, collected, row, written);
        json_decref(written);
    }
    json_decref(all);
}

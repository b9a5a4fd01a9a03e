#include "ui/format/summary.h"

#include <stdarg.h>

#include "ui/format/figure.h"

__attribute__((format(printf, 4, 5))) static void add(struct summary *summary, bool alarming,
                                                      const char *label, const char *format, ...)
{
    if (summary->count == LENGTH(summary->items))
        return;
    struct item *item = &summary->items[summary->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item->value, sizeof item->value, format, arguments);
    va_end(arguments);
    snprintf(item->label, sizeof item->label, "%s", label);
    item->alarming = alarming;
}

static void add_known(struct summary *summary, const char *label, double value, enum unit unit,
                      const char *suffix)
{
    if (!isnan(value))
        add(summary, false, label, "%s%s", FIGURE(value, unit), suffix);
}

void summary_identity(struct summary *summary, const struct sample *sample)
{
    const struct schema *schema = sample->schema;
    double up_ns = field_number(sample_table(sample, TABLE_HOST), "age_ns");
    const char *version = schema_text(schema, "version");
    add(summary, false, "", "%s%s%s", schema_text(schema, "runtime"), *version ? " " : "", version);
    add_known(summary, "pid", field_number(schema->hello, "pid"), UNIT_ID, "");
    if (isnan(up_ns))
        up_ns = floor(field_number(sample->data, "uptime_ns") / 1e6) * 1e6;
    if (!isnan(up_ns))
        add(summary, false, "up", "%s", up_ns > 0 ? figure_age(up_ns).text : "0s");
    add(summary, false, "", "%s", sample_name(sample));
}

void summary_host(struct summary *summary, const struct sample *sample)
{
    const json_t *host = sample_table(sample, TABLE_HOST);
    double throttled = field_number(host, "throttled_ns_per_s");
    double used = field_number(host, "memory_bytes") / field_number(host, "memory_limit_bytes");
    if (!host)
        return;
    if (json_object_get(host, "cpu_limit_percent"))
        add(summary, false, "cpu", "%s of %s", FIELD(host, "cpu_ns_per_s", UNIT_SHARE),
            FIELD(host, "cpu_limit_percent", UNIT_PERCENT));
    else
        add(summary, false, "cpu", "%s", FIELD(host, "cpu_ns_per_s", UNIT_SHARE));
    if (throttled > 0)
        add(summary, throttled > 1e7, "throttled", "%s", FIGURE(throttled, UNIT_SHARE));
    add_known(summary, "rss", field_number(host, "rss_bytes"), UNIT_BYTES, "");
    if (field_number(host, "swap_bytes") > 0)
        add(summary, true, "swap", "%s", FIELD(host, "swap_bytes", UNIT_BYTES));
    if (!isnan(used))
        add(summary, used > 0.9, "cgroup", "%s/%s", FIELD(host, "memory_bytes", UNIT_BYTES),
            FIELD(host, "memory_limit_bytes", UNIT_BYTES));
}

void summary_gc(struct summary *summary, const struct sample *sample)
{
    const json_t *gc = sample_table(sample, TABLE_GC),
                 *pause = json_object_get(sample->data, "pause");
    const char *reason = field_text(pause, "reason");
    double share = sample_gc_share(sample);
    add(summary, share > 25e7, "", "%s", FIGURE(share, UNIT_SHARE));
    /* Any poll may happen to land in a short one. */
    if (field_number(pause, "elapsed_ns") > 50e6)
        add(summary, true, "STOPPED for", "%s%s%s", FIELD(pause, "elapsed_ns", UNIT_NS),
            reason ? " by " : "", reason ? reason : "");
    add_known(summary, "", field_number(gc, "count_per_s"), UNIT_COUNT, "/s");
    add_known(summary, "p99", field_number(gc, "pause_p99_ns"), UNIT_NS, "");
    add_known(summary, "max", field_number(gc, "max_ns"), UNIT_NS, "");
    add_known(summary, "count", field_number(gc, "count"), UNIT_COUNT, "");
    add_known(summary, "stopped", field_number(gc, "pause_ns"), UNIT_NS, "");
    add_known(summary, "concurrent", field_number(gc, "concurrent_ns"), UNIT_NS, "");
    if (!json_object_get(gc, "pause_ns"))
        add_known(summary, "time", field_number(gc, "time_ns"), UNIT_NS, "");
    add_known(summary, "alloc", field_number(gc, "allocated_bytes_per_s"), UNIT_BYTES, "/s");
    add_known(summary, "freed", field_number(gc, "reclaimed_bytes_per_s"), UNIT_BYTES, "/s");
    add_known(summary, "live", field_number(gc, "live_bytes"), UNIT_BYTES, "");
    for (size_t i = tables[TABLE_GC].column_count; i < sample->schema->column_count[TABLE_GC];
         i++) {
        const struct column *column = &sample->schema->columns[TABLE_GC][i];
        if (column->priority != PRIORITY_HIDDEN)
            add_known(summary, column->label, field_number(gc, column->key), column->unit, "");
    }
}

void summary_locks(struct summary *summary, const struct sample *sample)
{
    double share = sample_sum(sample, TABLE_LOCKS, "wait_ns_per_s");
    double waiters = sample_sum(sample, TABLE_LOCKS, "waiters");
    add(summary, share > 50e7, "", "%s", FIGURE(share, UNIT_SHARE));
    add_known(summary, "", sample_sum(sample, TABLE_LOCKS, "collisions_per_s"), UNIT_COUNT, "/s");
    add_known(summary, "waited", sample_sum(sample, TABLE_LOCKS, "wait_ns"), UNIT_NS, "");
    add_known(summary, "max", sample_sum(sample, TABLE_LOCKS, "max_ns"), UNIT_NS, "");
    add_known(summary, "waiting", waiters > 0 ? waiters : NAN, UNIT_COUNT, "");
}

void summary_gauges(struct summary *summary, const struct sample *sample)
{
    json_t *gauge;
    size_t i;
    json_array_foreach (sample_table(sample, TABLE_GAUGES), i, gauge) {
        const char *label = field_text(gauge, "label");
        add(summary, false, label ? label : field_text(gauge, "name"), "%s",
            figure_gauge(gauge).text);
    }
}

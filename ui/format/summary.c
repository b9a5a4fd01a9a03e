#include "ui/format/summary.h"

#include <stdarg.h>

#include "ui/format/figure.h"
#include "ui/format/remarks.h"

enum { HIGH_PRESSURE_PERCENT = 5 };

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

static void add_noted(struct summary *summary, const char *label, const char *figure,
                      const char *suffix, const struct figure_note *note)
{
    char caveat[TEXT_BYTES];
    remarks_caveat(caveat, note);
    add(summary, false, label, *caveat ? "%s%s (%s)" : "%s%s%s", figure, suffix, caveat);
}

/* A figure of `gc` or `host`, or else a sum over a table; nothing if it is unknown. */
static void add_known(struct summary *summary, const struct sample *sample, enum table_id table,
                      enum column_id id, const char *label)
{
    const struct row *row = table_is_object(sample->schema->tables[table])
                                ? sample_row(sample, table)
                                : sample_about(sample, table)->sums;
    if (isnan(row_number(row, id)))
        return;
    const struct column *column = table_column(row->table, id);
    bool per_second = column->kind == RATE && column->unit != UNIT_SHARE &&
                      !table_is_agent_column(row->table, column);
    add_noted(summary, label, FIELD(row, id), per_second ? "/s" : "",
              sample_figure_note(sample, table, column_basis(column)));
}

struct figure summary_pid(const struct sample *sample)
{
    const struct row *host = sample_row(sample, TABLE_HOST);
    struct figure pid = figure_of(sample->schema->pid, UNIT_ID);
    if (islessgreater(row_number(host, COL_HOST_PID), sample->schema->pid))
        snprintf(pid.text, sizeof pid.text, "%s (%s on this host)",
                 FIGURE(sample->schema->pid, UNIT_ID), FIELD(host, COL_HOST_PID));
    return pid;
}

void summary_identity(struct summary *summary, const struct sample *sample)
{
    const struct schema *schema = sample->schema;
    double up_ns = row_number(sample_row(sample, TABLE_HOST), COL_AGE_NS);
    add(summary, false, "", "%s%s%s", schema->runtime, *schema->version ? " " : "",
        schema->version);
    if (!isnan(schema->pid))
        add(summary, false, "pid", "%s", summary_pid(sample).text);
    if (isnan(up_ns))
        up_ns = floor(sample->uptime_ns / 1e6) * 1e6;
    if (!isnan(up_ns))
        add(summary, false, "up", "%s", up_ns > 0 ? figure_age(up_ns).text : "0s");
    add(summary, false, "", "%s", sample->name);
}

void summary_host(struct summary *summary, const struct sample *sample)
{
    const struct row *host = sample_row(sample, TABLE_HOST);
    double throttled = row_number(host, COL_THROTTLED_NS_PER_S);
    double used = row_number(host, COL_MEMORY_BYTES) / row_number(host, COL_MEMORY_LIMIT_BYTES);
    if (!host)
        return;
    if (row_has(host, COL_CPU_LIMIT_PERCENT))
        add(summary, false, "cpu", "%s of %s", FIELD(host, COL_CPU_NS_PER_S),
            FIELD(host, COL_CPU_LIMIT_PERCENT));
    else
        add(summary, false, "cpu", "%s", FIELD(host, COL_CPU_NS_PER_S));
    if (throttled > 0)
        add(summary, throttled > 1e7, "throttled", "%s", FIGURE(throttled, UNIT_SHARE));
    add_known(summary, sample, TABLE_HOST, COL_RSS_BYTES, "rss");
    if (row_number(host, COL_SWAP_BYTES) > 0)
        add(summary, true, "swap", "%s", FIELD(host, COL_SWAP_BYTES));
    if (!isnan(used))
        add(summary, used > 0.9, "cgroup", "%s/%s", FIELD(host, COL_MEMORY_BYTES),
            FIELD(host, COL_MEMORY_LIMIT_BYTES));
    if (row_number(host, COL_OOM_KILLS) > 0 && !isnan(used))
        add(summary, true, "OOM kills", "%s", FIELD(host, COL_OOM_KILLS));
    if (row_number(host, COL_MEMORY_PRESSURE_PERCENT) >= HIGH_PRESSURE_PERCENT)
        add(summary, true, "memory pressure", "%s", FIELD(host, COL_MEMORY_PRESSURE_PERCENT));
}

void summary_gc(struct summary *summary, const struct sample *sample)
{
    const struct table *table = sample->schema->tables[TABLE_GC];
    const struct row *gc = sample_row(sample, TABLE_GC);
    const char *reason = sample->pause.reason;
    double share = sample_gc_share(sample);
    add(summary, share > 25e7, "", "%s", FIGURE(share, UNIT_SHARE));
    /* Any poll may happen to land in a short one. */
    if (sample->pause.elapsed_ns > 50e6)
        add(summary, true, "STOPPED for", "%s%s%s", FIGURE(sample->pause.elapsed_ns, UNIT_NS),
            reason ? " by " : "", reason ? reason : "");
    add_known(summary, sample, TABLE_GC, COL_COUNT_PER_S, "runs");
    add_known(summary, sample, TABLE_GC, COL_PAUSE_P99_NS, "p99");
    add_known(summary, sample, TABLE_GC, COL_MAX_NS, "max");
    add_known(summary, sample, TABLE_GC, COL_COUNT, "count");
    if (row_has(gc, COL_STOPPED_NS))
        add_known(summary, sample, TABLE_GC, COL_STOPPED_NS, "stopped");
    else
        add_known(summary, sample, TABLE_GC, COL_PAUSE_NS,
                  sample->schema->pause_scope == PAUSES_ONE_HEAP ? "pauses" : "stopped");
    add_known(summary, sample, TABLE_GC, COL_CONCURRENT_NS, "concurrent");
    if (!row_has(gc, COL_PAUSE_NS))
        add_known(summary, sample, TABLE_GC, COL_TIME_NS, "time");
    add_known(summary, sample, TABLE_GC, COL_ALLOCATED_BYTES_PER_S, "alloc");
    add_known(summary, sample, TABLE_GC, COL_RECLAIMED_BYTES_PER_S, "freed");
    add_known(summary, sample, TABLE_GC, COL_LIVE_BYTES, "live");
    FOR_COLUMNS (column, table)
        if (table_is_agent_column(table, column) && column->priority != PRIORITY_HIDDEN)
            add_known(summary, sample, TABLE_GC, column->id, column->label);
}

void summary_locks(struct summary *summary, const struct sample *sample)
{
    double share = sample_sum(sample, TABLE_LOCKS, COL_WAIT_NS_PER_S);
    add(summary, share > 50e7, "", "%s", FIGURE(share, UNIT_SHARE));
    if (share >= 150e7)
        add(summary, false, "", "= %s threads", FIGURE(round(share / 1e8) / 10, UNIT_COUNT));
    add_known(summary, sample, TABLE_LOCKS, COL_COLLISIONS_PER_S, "blocked");
    add_known(summary, sample, TABLE_LOCKS, COL_WAIT_NS, "waited");
    add_known(summary, sample, TABLE_LOCKS, COL_MAX_NS, "max");
    if (sample_sum(sample, TABLE_LOCKS, COL_WAITERS) > 0)
        add_known(summary, sample, TABLE_LOCKS, COL_WAITERS, "waiting");
}

static void add_gauges(struct summary *summary, const struct sample *sample, bool of_memory)
{
    FOR_ROWS (gauge, sample_rows(sample, TABLE_GAUGES))
        if (row_text_is(gauge, COL_PANE, "memory") == of_memory)
            add_noted(summary, row_text(gauge, row_has(gauge, COL_LABEL) ? COL_LABEL : COL_NAME),
                      figure_gauge(gauge).text, "", sample_gauge_note(sample, gauge));
}

void summary_gauges(struct summary *summary, const struct sample *sample)
{
    add_gauges(summary, sample, false);
    add_gauges(summary, sample, true);
}

void summary_memory(struct summary *summary, const struct sample *sample)
{
    const struct row *host = sample_row(sample, TABLE_HOST);
    add_known(summary, sample, TABLE_HOST, COL_RSS_BYTES, "rss");
    add_known(summary, sample, TABLE_HOST, COL_SWAP_BYTES, "swap");
    if (row_has(host, COL_MEMORY_LIMIT_BYTES))
        add(summary, false, "cgroup", "%s of %s", FIELD(host, COL_MEMORY_BYTES),
            FIELD(host, COL_MEMORY_LIMIT_BYTES));
    add_known(summary, sample, TABLE_HOST, COL_OOM_KILLS, "OOM kills");
    add_known(summary, sample, TABLE_HOST, COL_MEMORY_PRESSURE_PERCENT, "pressure");
    add_known(summary, sample, TABLE_GC, COL_FLOOR_BYTES, "kept");
    add_known(summary, sample, TABLE_GC, COL_LIMIT_BYTES, "heap limit");
    add_gauges(summary, sample, true);
}

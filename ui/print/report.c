#include "ui/print/report.h"

#include "ui/format/figure.h"
#include "ui/format/remarks.h"

enum { PAGE_WIDTH = 100 };

void report_identity(char out[static TEXT_BYTES], const struct sample *totals)
{
    snprintf(out, TEXT_BYTES, "%s", schema_text(totals->schema, "runtime"));
    if (*schema_text(totals->schema, "version"))
        remarks_add(out, " ", "%s", schema_text(totals->schema, "version"));
    remarks_add(out, "  ", "pid %s  %s", FIELD(totals->schema->hello, "pid", UNIT_ID),
                sample_name(totals));
}

void report_period(char out[static TEXT_BYTES], const struct sample *totals)
{
    const json_t *period = json_object_get(totals->data, "period");
    snprintf(out, TEXT_BYTES, "%s, from %s to %s%s", FIELD(period, "duration_ns", UNIT_NS),
             field_true(period, "from_start") ? "the start" : field_text(period, "from"),
             sample_is_final(totals) ? "its end at " : "", field_text(period, "to"));
}

/* `format` has one %s, for the figure. */
static void add_known(char line[static TEXT_BYTES], const char *format, double value,
                      enum unit unit)
{
    if (!isnan(value))
        remarks_add(line, ", ", format, FIGURE(value, unit));
}

/* Prints the line unless it is empty, and empties it. */
static void put_line(FILE *out, const char *heading, char line[static TEXT_BYTES])
{
    if (*line) {
        fprintf(out, "%-12s", heading);
        text_put(line, out);
        fputc('\n', out);
    }
    *line = '\0';
}

static void put_pauses(FILE *out, const json_t *gc)
{
    static const struct {
        const char *format;
        double share;
    } percentiles[] = {{"p50 %s", 0.5}, {"p90 %s", 0.9}, {"p99 %s", 0.99}, {"p99.9 %s", 0.999}};
    const json_t *hist = json_object_get(gc, "pause_hist");
    char line[TEXT_BYTES] = "";
    for (size_t i = 0; hist_total(hist) > 0 && i < LENGTH(percentiles); i++)
        add_known(line, percentiles[i].format,
                  fmin(hist_percentile_ns(hist, percentiles[i].share), field_number(gc, "max_ns")),
                  UNIT_NS);
    if (*line)
        remarks_add(line, " ", "(at most; of %s)", FIGURE(hist_total(hist), UNIT_COUNT));
    add_known(line, "max %s", field_number(gc, "max_ns"), UNIT_NS);
    put_line(out, "Pauses", line);
}

static void put_collector(FILE *out, const struct sample *totals)
{
    const json_t *gc = sample_table(totals, TABLE_GC);
    char line[TEXT_BYTES] = "";
    add_known(line, "%s of the time", field_number(gc, "pause_ns_per_s"), UNIT_SHARE);
    add_known(line, "%s in all", field_number(gc, "pause_ns"), UNIT_NS);
    put_line(out, "Stopped", line);
    add_known(line, "%s collections", field_number(gc, "count"), UNIT_COUNT);
    add_known(line, "%s a second", field_number(gc, "count_per_s"), UNIT_COUNT);
    add_known(line, "taking %s", field_number(gc, "time_ns"), UNIT_NS);
    add_known(line, "%s of the time", field_number(gc, "time_ns_per_s"), UNIT_SHARE);
    add_known(line, "%s concurrent", field_number(gc, "concurrent_ns"), UNIT_NS);
    put_line(out, "Collector", line);
    put_pauses(out, gc);
    add_known(line, "%s allocated", field_number(gc, "allocated_bytes"), UNIT_BYTES);
    add_known(line, "%s a second", field_number(gc, "allocated_bytes_per_s"), UNIT_BYTES);
    add_known(line, "%s live", field_number(gc, "live_bytes"), UNIT_BYTES);
    add_known(line, "%s of heap", sample_sum(totals, TABLE_HEAPS, "heap_bytes"), UNIT_BYTES);
    put_line(out, "Memory", line);
}

static void put_headline(FILE *out, const struct sample *totals)
{
    const json_t *host = sample_table(totals, TABLE_HOST);
    double throttled = field_number(host, "throttled_ns_per_s");
    char line[TEXT_BYTES];
    report_identity(line, totals);
    put_line(out, "Process", line);
    report_period(line, totals);
    put_line(out, "Period", line);
    put_collector(out, totals);
    add_known(line, "%s waited", sample_sum(totals, TABLE_LOCKS, "wait_ns"), UNIT_NS);
    add_known(line, "%s of one thread's time", sample_sum(totals, TABLE_LOCKS, "wait_ns_per_s"),
              UNIT_SHARE);
    add_known(line, "%s collisions", sample_sum(totals, TABLE_LOCKS, "collisions"), UNIT_COUNT);
    put_line(out, "Locks", line);
    add_known(line, "cpu %s", field_number(host, "cpu_ns_per_s"), UNIT_SHARE);
    add_known(line, "throttled %s", throttled > 0 ? throttled : NAN, UNIT_SHARE);
    /* What a process had at some moment before it ended could pass for its peak. */
    if (!sample_is_final(totals))
        add_known(line, "rss %s", field_number(host, "rss_bytes"), UNIT_BYTES);
    add_known(line, "memory limit %s", field_number(host, "memory_limit_bytes"), UNIT_BYTES);
    put_line(out, "Host", line);
}

void report_print(const struct printer *printer, const struct sample *totals)
{
    static const enum table_id shown[] = {TABLE_REASONS, TABLE_PHASES, TABLE_HEAPS, TABLE_LOCKS};
    struct printer page = *printer;
    bool deep_offered = false;
    page.width = printer->width < PAGE_WIDTH ? printer->width : PAGE_WIDTH;
    put_headline(page.out, totals);
    for (size_t i = 0; i < LENGTH(shown); i++)
        print_text_table(&page, totals, query_table(page.query, shown[i]), &deep_offered);
    print_text_advice(&page, totals);
}

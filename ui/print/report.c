#include "ui/print/report.h"

#include "src/base/timestamp.h"
#include "ui/format/remarks.h"
#include "ui/format/summary.h"

enum { PAGE_WIDTH = 100 };

void report_identity(char out[static TEXT_BYTES], const struct sample *totals)
{
    snprintf(out, TEXT_BYTES, "%s", totals->schema->runtime);
    if (*totals->schema->version)
        remarks_add(out, " ", "%s", totals->schema->version);
    remarks_add(out, "  ", "pid %s  %s", summary_pid(totals).text, totals->name);
}

void report_period(char out[static TEXT_BYTES], const struct sample *totals)
{
    const struct period_facts *period = totals->period;
    snprintf(out, TEXT_BYTES, "%s, from %s to %s%s", FIGURE(period->duration_ns, UNIT_NS),
             period->from_start ? "the start" : timestamp_of(period->from_ms).text,
             totals->final ? "its end at " : "", timestamp_of(totals->time_ms).text);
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

static void put_pauses(FILE *out, const struct row *gc)
{
    static const struct {
        const char *format;
        double share;
    } percentiles[] = {{.format = "p50 %s", .share = 0.5},
                       {.format = "p90 %s", .share = 0.9},
                       {.format = "p99 %s", .share = 0.99},
                       {.format = "p99.9 %s", .share = 0.999}};
    const struct hist *hist = row_hist(gc, COL_PAUSE_HIST);
    char line[TEXT_BYTES] = "";
    for (size_t i = 0; hist_total(hist) > 0 && i < LENGTH(percentiles); i++)
        add_known(line, percentiles[i].format,
                  fmin(hist_percentile_ns(hist, percentiles[i].share), row_number(gc, COL_MAX_NS)),
                  UNIT_NS);
    if (*line)
        remarks_add(line, " ", "(at most; of %s)", FIGURE(hist_total(hist), UNIT_COUNT));
    add_known(line, "max %s", row_number(gc, COL_MAX_NS), UNIT_NS);
    put_line(out, "Pauses", line);
}

static void put_collector(FILE *out, const struct sample *totals)
{
    const struct row *gc = sample_row(totals, TABLE_GC);
    char line[TEXT_BYTES] = "";
    add_known(line, "%s of the time", totals->period->stopped_share, UNIT_SHARE);
    add_known(line, "%s in all", totals->period->stopped_ns, UNIT_NS);
    put_line(out, "Stopped", line);
    add_known(line, "%s collections", row_number(gc, COL_COUNT), UNIT_COUNT);
    add_known(line, "%s a second", row_number(gc, COL_COUNT_PER_S), UNIT_COUNT);
    add_known(line, "taking %s", row_number(gc, COL_TIME_NS), UNIT_NS);
    add_known(line, "%s of the time", row_number(gc, COL_TIME_NS_PER_S), UNIT_SHARE);
    add_known(line, "%s concurrent", row_number(gc, COL_CONCURRENT_NS), UNIT_NS);
    put_line(out, "Collector", line);
    put_pauses(out, gc);
    add_known(line, "%s allocated", row_number(gc, COL_ALLOCATED_BYTES), UNIT_BYTES);
    add_known(line, "%s a second", row_number(gc, COL_ALLOCATED_BYTES_PER_S), UNIT_BYTES);
    add_known(line, "%s live", row_number(gc, COL_LIVE_BYTES), UNIT_BYTES);
    add_known(line, "%s of heap", sample_sum(totals, TABLE_HEAPS, COL_HEAP_BYTES), UNIT_BYTES);
    put_line(out, "Memory", line);
}

static void put_headline(FILE *out, const struct sample *totals)
{
    const struct row *host = sample_row(totals, TABLE_HOST);
    double throttled = row_number(host, COL_THROTTLED_NS_PER_S);
    char line[TEXT_BYTES];
    report_identity(line, totals);
    put_line(out, "Process", line);
    report_period(line, totals);
    put_line(out, "Period", line);
    put_collector(out, totals);
    add_known(line, "%s waited", sample_sum(totals, TABLE_LOCKS, COL_WAIT_NS), UNIT_NS);
    add_known(line, "%s of one thread's time", sample_sum(totals, TABLE_LOCKS, COL_WAIT_NS_PER_S),
              UNIT_SHARE);
    add_known(line, "%s collisions", sample_sum(totals, TABLE_LOCKS, COL_COLLISIONS), UNIT_COUNT);
    put_line(out, "Locks", line);
    add_known(line, "cpu %s", row_number(host, COL_CPU_NS_PER_S), UNIT_SHARE);
    add_known(line, "throttled %s", throttled > 0 ? throttled : NAN, UNIT_SHARE);
    /* What a process had at some moment before it ended could pass for its peak. */
    if (!totals->final)
        add_known(line, "rss %s", row_number(host, COL_RSS_BYTES), UNIT_BYTES);
    add_known(line, "memory limit %s", row_number(host, COL_MEMORY_LIMIT_BYTES), UNIT_BYTES);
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
        print_text_table(&page, totals, query_table(page.query, totals->schema, shown[i])->id,
                         &deep_offered);
    print_text_advice(&page, totals);
}

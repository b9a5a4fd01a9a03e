#include "ui/print/report.h"

#include "src/base/timestamp.h"
#include "ui/format/name.h"
#include "ui/format/remarks.h"
#include "ui/format/summary.h"
#include "ui/print/report_story.h"

enum { PAGE_WIDTH = 100, NAME_CELLS = 60 };

void report_identity(char out[static TEXT_BYTES], const struct sample *totals)
{
    snprintf(out, TEXT_BYTES, "%s", totals->schema->runtime);
    if (*totals->schema->version)
        remarks_add(out, " ", "%s", totals->schema->version);
    char name[TEXT_BYTES];
    name_fit(name, totals->name, NAME_CELLS);
    if (totals->schema->is_tree && isnan(totals->schema->pid))
        remarks_add(out, "  ", "%s", name);
    else
        remarks_add(out, "  ", "pid %s%s  %s", summary_pid(totals).text,
                    totals->schema->is_tree ? " and its descendants" : "", name);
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

/* Says what the figure that was just added covers, or how old it is. */
static void add_caveat(char line[static TEXT_BYTES], const struct sample *totals,
                       enum table_id table, enum column_id column)
{
    char caveat[TEXT_BYTES];
    remarks_caveat(caveat, sample_figure_note(totals, table, column));
    if (*caveat && *line)
        remarks_add(line, " ", "(%s)", caveat);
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
    const struct hist *hist = row_durations(gc);
    char line[TEXT_BYTES] = "";
    for (size_t i = 0; i < LENGTH(percentiles); i++)
        add_known(line, percentiles[i].format, row_percentile_ns(gc, percentiles[i].share),
                  UNIT_NS);
    if (*line)
        remarks_add(line, " ", "(%sof %s)", hist->fine ? "" : "at most; ",
                    FIGURE(hist_total(hist), UNIT_COUNT));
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
    add_caveat(line, totals, TABLE_GC, COL_ALLOCATED_BYTES);
    add_known(line, "%s a second", row_number(gc, COL_ALLOCATED_BYTES_PER_S), UNIT_BYTES);
    add_known(line, "%s live at the end", row_number(gc, COL_LIVE_BYTES), UNIT_BYTES);
    add_caveat(line, totals, TABLE_GC, COL_LIVE_BYTES);
    add_known(line, "%s of heap", sample_sum(totals, TABLE_HEAPS, COL_HEAP_BYTES), UNIT_BYTES);
    add_caveat(line, totals, TABLE_HEAPS, COL_HEAP_BYTES);
    put_line(out, "Memory", line);
}

static void put_totals(FILE *out, const struct sample *totals)
{
    const struct row *host = sample_row(totals, TABLE_HOST);
    double throttled = row_number(host, COL_THROTTLED_NS_PER_S);
    char line[TEXT_BYTES] = "";
    fputc('\n', out);
    put_collector(out, totals);
    add_known(line, "%s waited", sample_sum(totals, TABLE_LOCKS, COL_WAIT_NS), UNIT_NS);
    add_known(line, "%s of one thread's time", sample_sum(totals, TABLE_LOCKS, COL_WAIT_NS_PER_S),
              UNIT_SHARE);
    add_known(line, "%s collisions", sample_sum(totals, TABLE_LOCKS, COL_COLLISIONS), UNIT_COUNT);
    put_line(out, "Locks", line);
    add_known(line, "cpu %s", row_number(host, COL_CPU_NS_PER_S), UNIT_SHARE);
    add_known(line, "throttled %s", throttled > 0 ? throttled : NAN, UNIT_SHARE);
    add_known(line, "rss %s at its peak", row_number(host, COL_PEAK_RSS_BYTES), UNIT_BYTES);
    add_known(line, "%s when last seen", row_number(host, COL_RSS_BYTES), UNIT_BYTES);
    add_known(line, "memory limit %s", row_number(host, COL_MEMORY_LIMIT_BYTES), UNIT_BYTES);
    put_line(out, "Host", line);
}

void report_print(const struct printer *printer, const struct sample *totals)
{
    struct printer page = *printer;
    char line[TEXT_BYTES];
    page.width = printer->width < PAGE_WIDTH ? printer->width : PAGE_WIDTH;
    report_identity(line, totals);
    put_line(page.out, "Process", line);
    report_period(line, totals);
    put_line(page.out, "Period", line);
    print_text_advice(&page, totals);
    put_totals(page.out, totals);
    report_print_movements(&page, totals);
    report_print_tables(&page, totals);
}

#include <string.h>

#include "src/base/timestamp.h"
#include "src/model/arrange.h"
#include "ui/format/figure.h"
#include "ui/format/layout.h"
#include "ui/format/remarks.h"
#include "ui/format/summary.h"
#include "ui/print/print.h"

static void put_line(FILE *out, char *line)
{
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ')
        line[--length] = '\0';
    text_put(line, out);
    fputc('\n', out);
}

static void put_rows(const struct printer *printer, struct layout *layout, const struct rows *rows)
{
    struct layout_widths widths = {0};
    layout_measure(&widths, layout->table, rows);
    layout_fit(layout, &widths, printer->width);
    for (size_t row = 0; row <= rows->count; row++) {
        char line[TEXT_BYTES] = "", cell[TEXT_BYTES];
        for (size_t i = 0; i < layout->count; i++) {
            int margin = row ? layout_cell(layout, i, rows->at[row - 1], cell)
                             : layout_heading(layout, i, cell);
            remarks_add(line, "", "%*s%s", layout->columns[i].x - 1 + margin - text_width(line), "",
                        cell);
        }
        put_line(printer->out, line);
    }
}

void print_text_table(const struct printer *printer, const struct sample *sample,
                      enum table_id table, const char *moment, bool *deep_offered)
{
    char remarks[TEXT_BYTES], line[TEXT_BYTES] = "";
    struct layout layout = {.table = sample->schema->tables[table]};
    struct rows rows = arrange_table(printer->query, sample, table);
    layout.sort = query_order_in(printer->query, sample, table, &layout.ascending);
    remarks_extent(remarks, printer->query, sample, table, rows.count);
    if (*moment)
        remarks_add(remarks, ", ", "%s", moment);
    remarks_add(line, "", *remarks ? "%s (%s)" : "%s%s", remarks_title(sample, table), remarks);
    remarks_notes(remarks, printer->query, sample, table, rows.count,
                  *deep_offered ? NULL : "--deep");
    *deep_offered |= sample_lacks_deep(sample, table);
    if (*remarks)
        remarks_add(line, ": ", "%s", remarks);
    fputc('\n', printer->out);
    put_line(printer->out, line);
    if (rows.count)
        put_rows(printer, &layout, &rows);
    rows_clear(&rows);
}

static void put_items(FILE *out, const char *heading, const struct summary *summary)
{
    char line[TEXT_BYTES] = "";
    for (size_t i = 0; i < summary->count; i++)
        remarks_add(line, "  ", "%s%s%s", summary->items[i].label,
                    *summary->items[i].label ? " " : "", summary->items[i].value);
    if (*line) {
        fputs(heading, out);
        put_line(out, line);
    }
}

void print_text_summary(const struct printer *printer, const struct sample *sample)
{
    static const struct {
        const char *heading;
        void (*fill)(struct summary *, const struct sample *);
    } lines[] = {{.heading = "", .fill = summary_identity},
                 {.heading = "Host   ", .fill = summary_host},
                 {.heading = "GC     ", .fill = summary_gc},
                 {.heading = "Locks  ", .fill = summary_locks},
                 {.heading = "Gauges ", .fill = summary_gauges}};
    fprintf(printer->out, "%s%s  ", timestamp_of(sample->time_ms).text,
            sample->final ? "  final" : "");
    for (size_t i = 0; i < LENGTH(lines); i++) {
        struct summary summary = {0};
        lines[i].fill(&summary, sample);
        put_items(printer->out, lines[i].heading, &summary);
    }
    for (size_t i = 0; i < sample->deadlock_count; i++) {
        char line[TEXT_BYTES];
        remarks_deadlock(line, &sample->deadlocks[i]);
        put_line(printer->out, line);
    }
}

static bool is_printed(const struct printer *printer, const struct sample *sample,
                       const struct table *table)
{
    const char *pane = printer->query->pane;
    bool filled =
        sample_rows(sample, query_table(printer->query, sample->schema, table->id)->id)->count;
    /* The summary has the tables that are in no pane. */
    if (table->family != table->id || !table->pane)
        return false;
    if (*pane)
        return print_is_chosen(printer, table) && (filled || table->printed != PRINTED_IF_FILLED ||
                                                   strcasecmp(pane, table->name) == 0);
    return table->printed == PRINTED_ALWAYS || (table->printed == PRINTED_IF_FILLED && filled);
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    bool deep_offered = false;
    print_text_summary(printer, sample);
    FOR_TABLES (table, sample->schema)
        if (is_printed(printer, sample, table))
            print_text_table(printer, sample,
                             query_table(printer->query, sample->schema, table->id)->id, "",
                             &deep_offered);
    if (*printer->query->pane ? print_advice_is_chosen(printer) : sample->advice.count > 0)
        print_text_advice(printer, sample);
    fputc('\n', printer->out);
}

static void print_targets(struct printer *printer, const struct rows *rows)
{
    put_rows(printer, &(struct layout){.table = table_builtin(TABLE_TARGETS)}, rows);
}

const struct format text_format = {
    .name = "text", .default_limit = 10, .sample = print_sample, .targets = print_targets};

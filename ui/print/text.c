#include <string.h>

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

static void put_rows(const struct printer *printer, struct layout *layout, const json_t *rows)
{
    struct layout_widths widths = {0};
    layout_measure(&widths, layout->schema, layout->table, rows);
    layout_fit(layout, &widths, printer->width);
    for (size_t row = 0; row <= json_array_size(rows); row++) {
        char line[TEXT_BYTES] = "", cell[TEXT_BYTES];
        for (size_t i = 0; i < layout->count; i++) {
            int margin = row ? layout_cell(layout, i, json_array_get(rows, row - 1), cell)
                             : layout_heading(layout, i, cell);
            remarks_add(line, "", "%*s%s", layout->columns[i].x - 1 + margin - text_width(line), "",
                        cell);
        }
        put_line(printer->out, line);
    }
}

void print_text_table(const struct printer *printer, const struct sample *sample,
                      enum table_id table, bool *deep_offered)
{
    char remarks[TEXT_BYTES], line[TEXT_BYTES] = "";
    struct layout layout = {sample->schema, table};
    json_t *rows = query_rows(printer->query, sample, table);
    layout.sort = query_order_in(printer->query, sample, table, &layout.ascending);
    remarks_extent(remarks, printer->query, sample, table, json_array_size(rows));
    remarks_add(line, "", *remarks ? "%s (%s)" : "%s%s", remarks_title(sample, table), remarks);
    remarks_notes(remarks, printer->query, sample, table, json_array_size(rows),
                  *deep_offered ? NULL : "--deep");
    *deep_offered |= sample_lacks_deep(sample, table);
    if (*remarks)
        remarks_add(line, ": ", "%s", remarks);
    fputc('\n', printer->out);
    put_line(printer->out, line);
    if (json_array_size(rows))
        put_rows(printer, &layout, rows);
    json_decref(rows);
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
    } lines[] = {{"", summary_identity},
                 {"Host   ", summary_host},
                 {"GC     ", summary_gc},
                 {"Locks  ", summary_locks},
                 {"Gauges ", summary_gauges}};
    fprintf(printer->out, "%s%s  ", field_text(sample->data, "time"),
            sample_is_final(sample) ? "  final" : "");
    for (size_t i = 0; i < LENGTH(lines); i++) {
        struct summary summary = {0};
        lines[i].fill(&summary, sample);
        put_items(printer->out, lines[i].heading, &summary);
    }
    json_t *deadlock;
    size_t i;
    json_array_foreach (json_object_get(sample->data, "deadlocks"), i, deadlock) {
        char line[TEXT_BYTES];
        remarks_deadlock(line, deadlock);
        put_line(printer->out, line);
    }
}

static void print_sample(struct printer *printer, const struct sample *sample)
{
    bool deep_offered = false;
    print_text_summary(printer, sample);
    for (enum table_id table = TABLE_HEAPS; table < TABLE_TARGETS; table++) {
        bool usual = table == TABLE_HEAPS || table == TABLE_REASONS || table == TABLE_PHASES ||
                     table == TABLE_LOCKS;
        bool optional = table == TABLE_STORES || table == TABLE_WAITS;
        bool wanted = printer->tables ? printer->tables >> table & 1 : usual || optional;
        if (wanted && !(optional && printer->tables != 1u << table &&
                        !json_array_size(sample_table(sample, table))))
            print_text_table(printer, sample, query_table(printer->query, table), &deep_offered);
    }
    if (printer->tables ? printer->tables & PRINT_ADVICE
                        : json_array_size(json_object_get(sample->data, "advice")))
        print_text_advice(printer, sample);
    fputc('\n', printer->out);
}

static void print_targets(struct printer *printer, const json_t *rows)
{
    struct schema *schema = schema_plain();
    put_rows(printer, &(struct layout){schema, TABLE_TARGETS}, rows);
    schema_release(schema);
}

const struct format text_format = {"text", 10, print_sample, print_targets};

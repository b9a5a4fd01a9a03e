#include "ui/print/diff.h"

#include "src/analysis/compare.h"
#include "ui/format/figure.h"
#include "ui/print/report.h"

enum { CELL = 8, LEAST_NAME_CELLS = 20, MOST_NAME_CELLS = 50 };

/* The largest changes; the collector's own figures stay, however little they changed. */
static json_t *chosen_changes(const struct printer *printer, const struct diff_side sides[2],
                              size_t *total)
{
    json_t *all = compare_figures(sides[0].totals, sides[1].totals), *chosen = json_array(),
           *change;
    size_t i;
    json_array_foreach (all, i, change)
        if (i < printer->query->limits[TABLE_GC] || field_is(change, "table", "gc"))
            json_array_append(chosen, change);
    *total = json_array_size(all);
    json_decref(all);
    return chosen;
}

static void name_change(char out[static TEXT_BYTES], const json_t *change)
{
    static const struct {
        const char *table, *field, *format;
    } names[] = {
        {"gc", "count", "collections"},
        {"gc", "time_ns", "GC time"},
        {"gc", "pause_ns", "time stopped"},
        {"gc", "concurrent_ns", "concurrent GC time"},
        {"gc", "pause_p50_ns", "pause p50"},
        {"gc", "pause_p99_ns", "pause p99"},
        {"gc", "max_ns", "longest pause"},
        {"gc", "allocated_bytes", "allocated"},
        {"gc", "live_bytes", "live data"},
        {"host", "cpu_ns", "CPU time"},
        {"host", "rss_bytes", "resident memory, last seen"},
        {"host", "throttled_ns", "time throttled"},
        {"reasons", "count", "GCs: %s"},
        {"reasons", "time_ns", "GC time: %s"},
        {"phases", "time_ns", "phase: %s"},
        {"lock_classes", "wait_ns", "lock wait: %s"},
        {"lock_classes", "collisions", "collisions: %s"},
        {"heaps", "heap_bytes", "heap: %s"},
        {"stores", "size_bytes", "store: %s"},
    };
    const char *format = "%s";
    for (size_t i = 0; i < LENGTH(names); i++)
        if (field_is(change, "table", names[i].table) && field_is(change, "field", names[i].field))
            format = names[i].format;
    snprintf(out, TEXT_BYTES, format, field_text(change, "row"));
}

static struct figure change_figure(double before, double after)
{
    struct figure figure = {"-"};
    double ratio = after / before;
    if (before == after || fabs(ratio - 1) < 0.005)
        snprintf(figure.text, sizeof figure.text, "0%%");
    else if (before == 0 && after > 0)
        snprintf(figure.text, sizeof figure.text, "new");
    else if (ratio >= 10)
        snprintf(figure.text, sizeof figure.text, "%sx", FIGURE(round(ratio), UNIT_COUNT));
    else if (ratio >= 0)
        /* Only what has gone altogether is -100%. */
        snprintf(figure.text, sizeof figure.text, "%+.0f%%",
                 after ? fmax(100 * (ratio - 1), -99) : -100);
    return figure;
}

static void put_cell(FILE *out, const char *text)
{
    fprintf(out, "%*s%s", CELL - text_width(text), "", text);
}

static void put_pair(FILE *out, double before, double after, enum unit unit)
{
    put_cell(out, FIGURE(before, unit));
    put_cell(out, FIGURE(after, unit));
    put_cell(out, change_figure(before, after).text);
}

static void put_change(FILE *out, const json_t *change, int name_cells)
{
    enum unit unit = schema_unit(field_text(change, "unit"));
    double before = field_number(change, "before_per_s"),
           after = field_number(change, "after_per_s");
    char name[TEXT_BYTES], fitted[TEXT_BYTES];
    name_change(name, change);
    int cells = text_fit(fitted, name, name_cells);
    fprintf(out, "%s%*s", fitted, name_cells - cells, "");
    put_pair(out, field_number(change, "before"), field_number(change, "after"), unit);
    if (!isnan(fmax(before, after)))
        put_pair(out, before, after, unit == UNIT_NS ? UNIT_SHARE : unit);
    fputc('\n', out);
}

static void put_changes(const struct printer *printer, const struct diff_side sides[2])
{
    size_t total, i;
    json_t *changes = chosen_changes(printer, sides, &total), *change;
    int cells = LEAST_NAME_CELLS, room = (int)fmin(printer->width - 6 * CELL, MOST_NAME_CELLS);
    json_array_foreach (changes, i, change) {
        char name[TEXT_BYTES];
        name_change(name, change);
        cells = (int)fmax(cells, fmin(text_width(name), room));
    }
    fprintf(printer->out, "\n%*s%*s\n%-*s", cells + 3 * CELL, "In all", 3 * CELL, "A second", cells,
            "LARGEST CHANGE FIRST");
    for (i = 0; i < 2; i++)
        fprintf(printer->out, "%*s%*s%*s", CELL, "BEFORE", CELL, "AFTER", CELL, "CHANGE");
    fputc('\n', printer->out);
    json_array_foreach (changes, i, change)
        put_change(printer->out, change, cells);
    if (json_array_size(changes) < total)
        fprintf(printer->out, "%zu smaller changes are left out; --limit shows more.\n",
                total - json_array_size(changes));
    json_decref(changes);
}

static void put_text_line(FILE *out, const char *heading, const char *line)
{
    fprintf(out, "%-9s", heading);
    text_put(line, out);
    fputc('\n', out);
}

static void put_settings(FILE *out, const struct diff_side sides[2])
{
    json_t *settings = compare_settings(sides[0].totals, sides[1].totals), *setting;
    size_t i;
    json_array_foreach (settings, i, setting) {
        const char *before = field_text(setting, "before"), *after = field_text(setting, "after");
        char line[TEXT_BYTES];
        snprintf(line, sizeof line, "%s: %s -> %s", field_text(setting, "name"),
                 before ? before : "-", after ? after : "-");
        put_text_line(out, i ? "" : "Settings", line);
    }
    json_decref(settings);
}

static void put_advice(FILE *out, const struct diff_side sides[2])
{
    json_t *advice = compare_advice(sides[0].totals, sides[1].totals), *pieces, *piece;
    const char *fate, *heading = "\nAdvice\n";
    size_t i;
    json_object_foreach (advice, fate, pieces) {
        json_array_foreach (pieces, i, piece) {
            fputs(heading, out);
            heading = "";
            put_text_line(out, fate, field_text(piece, "summary"));
        }
    }
    json_decref(advice);
}

void diff_print_text(const struct printer *printer, const struct diff_side sides[2])
{
    for (int side = 0; side < 2; side++) {
        char line[TEXT_BYTES], part[TEXT_BYTES];
        report_identity(part, sides[side].totals);
        snprintf(line, sizeof line, "%s: %s", sides[side].path, part);
        put_text_line(printer->out, side ? "After" : "Before", line);
        report_period(line, sides[side].totals);
        put_text_line(printer->out, "", line);
    }
    put_settings(printer->out, sides);
    put_changes(printer, sides);
    put_advice(printer->out, sides);
}

static json_t *side_object(const struct diff_side *side)
{
    const json_t *hello = side->totals->schema->hello;
    return json_pack("{so? s{sO* sO* sO* ss} sO}", "file", json_string(side->path), "target",
                     "runtime", json_object_get(hello, "runtime"), "version",
                     json_object_get(hello, "version"), "pid", json_object_get(hello, "pid"),
                     "name", sample_name(side->totals), "period",
                     json_object_get(side->totals->data, "period"));
}

void diff_print_json(const struct printer *printer, const struct diff_side sides[2])
{
    size_t total;
    json_t *object = json_pack("{so so so so so}", "before", side_object(&sides[0]), "after",
                               side_object(&sides[1]), "settings",
                               compare_settings(sides[0].totals, sides[1].totals), "changes",
                               chosen_changes(printer, sides, &total), "advice",
                               compare_advice(sides[0].totals, sides[1].totals));
    print_json_line(printer->out, object);
    json_decref(object);
}

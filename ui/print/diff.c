#include "ui/print/diff.h"

#include <stdlib.h>

#include "src/analysis/compare.h"
#include "ui/format/figure.h"
#include "ui/format/name.h"
#include "ui/format/remarks.h"
#include "ui/print/json.h"
#include "ui/print/report.h"

enum { CELL = 8, LEAST_NAME_CELLS = 20, MOST_NAME_CELLS = 50, HEADLINE_CHANGES = 3 };

/* For JSON: the largest changes. The collector's own figures stay, however little they changed. */
static bool is_chosen(const struct printer *printer, const struct changes *changes, size_t index)
{
    return index < printer->query->limits[TABLE_GC] || changes->at[index].table == TABLE_GC;
}

static struct figure change_figure(double before, double after)
{
    struct figure figure = {.text = "-"};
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

static void put_change(FILE *out, const struct change *change, int name_cells)
{
    const double *rates = change->rates;
    char fitted[TEXT_BYTES];
    int cells = name_fit(fitted, change->title, name_cells);
    fprintf(out, "%s%*s", fitted, name_cells - cells, "");
    put_pair(out, change->values[BEFORE], change->values[AFTER], change->unit);
    if (!isnan(fmax(rates[BEFORE], rates[AFTER])))
        put_pair(out, rates[BEFORE], rates[AFTER],
                 change->unit == UNIT_NS ? UNIT_SHARE : change->unit);
    fputc('\n', out);
}

/* Of the changes that are worth a line, the first so many; and any cost that is large. */
static bool is_shown(const struct printer *printer, const struct change *change, size_t shown)
{
    return change->effect != UNCHANGED &&
           (shown < printer->query->limits[TABLE_GC] || (change->effect == COST && !change->row));
}

static void put_changes(const struct printer *printer, const struct changes *changes)
{
    int cells = LEAST_NAME_CELLS, room = (int)fmin(printer->width - 6 * CELL, MOST_NAME_CELLS);
    size_t shown = 0, left_out = 0;
    for (size_t i = 0; i < changes->count; i++)
        if (is_shown(printer, &changes->at[i], shown) && ++shown)
            cells = (int)fmax(cells, fmin(text_width(changes->at[i].title), room));
    if (!shown) {
        fputs("\nNo figure has changed by enough to matter.\n", printer->out);
        return;
    }
    fprintf(printer->out, "\n%*s%*s\n%-*s", cells + 3 * CELL, "In all", 3 * CELL, "A second", cells,
            "LARGEST CHANGE FIRST");
    for (int i = 0; i < 2; i++)
        fprintf(printer->out, "%*s%*s%*s", CELL, "BEFORE", CELL, "AFTER", CELL, "CHANGE");
    fputc('\n', printer->out);
    shown = 0;
    for (size_t i = 0; i < changes->count; i++) {
        if (is_shown(printer, &changes->at[i], shown) && ++shown)
            put_change(printer->out, &changes->at[i], cells);
        else
            left_out += changes->at[i].effect != UNCHANGED;
    }
    if (left_out)
        fprintf(printer->out, "%zu smaller changes are left out; --limit shows more.\n", left_out);
}

static void put_text_line(FILE *out, const char *heading, const char *line)
{
    fprintf(out, "%-9s", heading);
    text_put(line, out);
    fputc('\n', out);
}

/* The largest gains, or costs, among the figures of the whole process. */
static void put_effects(FILE *out, const char *heading, const struct changes *changes,
                        enum effect effect)
{
    char line[TEXT_BYTES] = "";
    size_t count = 0;
    for (size_t i = 0; i < changes->count && count < HEADLINE_CHANGES; i++) {
        const struct change *change = &changes->at[i];
        if (change->effect != effect || (change->row && change->table != TABLE_LOCK_CLASSES))
            continue;
        remarks_add(line, ", ", "%.40s %s", change->title,
                    change_figure(change->levels[BEFORE], change->levels[AFTER]).text);
        count++;
    }
    put_text_line(out, heading, count ? line : "none");
}

static void put_settings(FILE *out, const struct diff_side sides[2])
{
    struct setting_change *settings = compare_settings(sides[BEFORE].totals, sides[AFTER].totals);
    for (const struct setting_change *setting = settings; setting->name; setting++) {
        char line[TEXT_BYTES];
        snprintf(line, sizeof line, "%s: %s -> %s", setting->name,
                 setting->before ? setting->before : "-", setting->after ? setting->after : "-");
        put_text_line(out, setting == settings ? "Settings" : "", line);
    }
    free(settings);
}

static const char *const fate_names[ADVICE_FATES] = {
    [ADVICE_GONE] = "gone", [ADVICE_REMAINS] = "remains", [ADVICE_NEW] = "new"};

static void put_advice(FILE *out, const struct diff_side sides[2])
{
    const char *heading = "\nAdvice\n";
    for (enum advice_fate fate = 0; fate < ADVICE_FATES; fate++) {
        struct advice_list advice = compare_advice(sides[BEFORE].totals, sides[AFTER].totals, fate);
        FOR_ADVICE (piece, &advice) {
            fputs(heading, out);
            heading = "";
            put_text_line(out, fate_names[fate], piece->summary);
        }
        advice_clear(&advice);
    }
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
    struct changes changes = compare_figures(sides[BEFORE].totals, sides[AFTER].totals);
    put_effects(printer->out, "Gains", &changes, GAIN);
    put_effects(printer->out, "Costs", &changes, COST);
    put_changes(printer, &changes);
    changes_clear(&changes);
    put_advice(printer->out, sides);
}

static json_t *side_json(const struct diff_side *side)
{
    const struct schema *schema = side->totals->schema;
    return json_pack("{so s{so so so so} so}", "file", wire_of_text(side->path), "target",
                     "runtime", wire_of_text(schema->runtime), "version",
                     wire_of_text(schema->version), "pid", wire_of_number(schema->pid), "name",
                     wire_of_text(side->totals->name), "period", print_json_period(side->totals));
}

static json_t *settings_json(const struct diff_side sides[2])
{
    struct setting_change *settings = compare_settings(sides[BEFORE].totals, sides[AFTER].totals);
    json_t *array = json_array();
    for (const struct setting_change *setting = settings; setting->name; setting++)
        json_array_append_new(array, json_pack("{ss ss? ss?}", "name", setting->name, "before",
                                               setting->before, "after", setting->after));
    free(settings);
    return array;
}

static json_t *percent_json(const double pair[2])
{
    return wire_of_number(100 * (pair[AFTER] / pair[BEFORE] - 1));
}

static json_t *change_json(const struct change *change)
{
    return json_pack("{ss so ss ss so so so so so so}", "table", table_builtin(change->table)->name,
                     "row", wire_of_text(change->row), "field", column_key(change->column), "unit",
                     unit_name(change->unit), "before", wire_of_number(change->values[BEFORE]),
                     "after", wire_of_number(change->values[AFTER]), "before_per_s",
                     wire_of_number(change->rates[BEFORE]), "after_per_s",
                     wire_of_number(change->rates[AFTER]), "change_percent",
                     percent_json(change->values), "rate_change_percent",
                     percent_json(change->rates));
}

static json_t *changes_json(const struct printer *printer, const struct diff_side sides[2])
{
    struct changes changes = compare_figures(sides[BEFORE].totals, sides[AFTER].totals);
    json_t *array = json_array();
    for (size_t i = 0; i < changes.count; i++)
        if (is_chosen(printer, &changes, i))
            json_array_append_new(array, change_json(&changes.at[i]));
    changes_clear(&changes);
    return array;
}

static json_t *advice_json(const struct diff_side sides[2])
{
    json_t *object = json_object();
    for (enum advice_fate fate = 0; fate < ADVICE_FATES; fate++) {
        struct advice_list advice = compare_advice(sides[BEFORE].totals, sides[AFTER].totals, fate);
        json_object_set_new(object, fate_names[fate], wire_of_advice(&advice));
        advice_clear(&advice);
    }
    return object;
}

void diff_print_json(const struct printer *printer, const struct diff_side sides[2])
{
    print_json_line(printer->out,
                    json_pack("{so so so so so}", "before", side_json(&sides[BEFORE]), "after",
                              side_json(&sides[AFTER]), "settings", settings_json(sides), "changes",
                              changes_json(printer, sides), "advice", advice_json(sides)));
}

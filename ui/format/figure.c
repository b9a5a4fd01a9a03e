#include "ui/format/figure.h"

#include <stdarg.h>
#include <string.h>

#include "src/base/number.h"
#include "ui/format/text.h"

__attribute__((format(printf, 1, 2))) static struct figure written(const char *format, ...)
{
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

static int decimals(double value)
{
    return value < 99.95;
}

static struct figure scaled(double value, double step, const char *suffixes)
{
    size_t steps = number_scale(&value, step, strlen(suffixes) - 1);
    if (value >= 999.5)
        return written(">999%c", suffixes[steps]);
    if (steps)
        return written("%.*f%c", decimals(value), value, suffixes[steps]);
    if (*suffixes == 'B')
        return written("%.0fB", value);
    return written("%.*f", value == floor(value) ? 0 : value < 0.095 ? 2 : decimals(value), value);
}

static struct figure duration(double ns)
{
    double s = ns / 1e9;
    if (ns < 999.5)
        return written(ns ? "%.0fns" : "%.0f", ns);
    if (ns < 999.5e3)
        return written("%.*f%ss", decimals(ns / 1e3), ns / 1e3, text_glyphs()->micro);
    if (ns < 999.5e6)
        return written("%.*fms", decimals(ns / 1e6), ns / 1e6);
    if (s < 99.95)
        return written("%.*fs", 1 + (s < 9.995), s);
    s = round(s);
    if (s < 3600)
        return written("%.0fm%02.0fs", floor(s / 60), fmod(s, 60));
    if (s < 48 * 3600)
        return written("%.0fh%02.0fm", floor(s / 3600), floor(fmod(s, 3600) / 60));
    if (s < 100 * 86400)
        return written("%.0fd%02.0fh", floor(s / 86400), floor(fmod(s, 86400) / 3600));
    return s < 99999 * 86400.0 ? written("%.0fd", floor(s / 86400)) : written(">273y");
}

struct figure figure_of(double value, enum unit unit)
{
    if (isnan(value))
        return written("-");
    if (value < 0) {
        struct figure size = figure_of(-value, unit);
        /* The sign takes the place of the decimal. */
        char *point = text_width(size.text) >= FIGURE_CELLS ? strchr(size.text, '.') : NULL;
        if (point)
            memmove(point, point + 2, strlen(point + 2) + 1);
        return text_width(size.text) < FIGURE_CELLS ? written("-%s", size.text) : written("<0");
    }
    switch (unit) {
    case UNIT_ID:
        return written("%.0f", fmin(value, 1e19));
    case UNIT_BYTES:
        return scaled(value, 1024, "BKMGTPE");
    case UNIT_NS:
        return duration(value);
    case UNIT_SHARE:
        return figure_of(value / 1e7, UNIT_PERCENT);
    case UNIT_PERCENT:
        return value < 99999.5 ? written("%.*f", decimals(value), value)
                               : figure_of(value, UNIT_COUNT);
    default:
        return scaled(value, 1000, " kMGTPE");
    }
}

struct figure figure_with_sign(double value, enum unit unit)
{
    bool percent = (unit == UNIT_PERCENT || unit == UNIT_SHARE) && !isnan(value);
    return written("%s%s", figure_of(value, unit).text, percent ? "%" : "");
}

struct figure figure_hist(const struct hist *hist)
{
    double marks[HIST_CELLS] = {0}, most = 0;
    if (!hist)
        return written("-");
    for (size_t bucket = 0; bucket < hist->count; bucket++) {
        size_t mark = bucket < 10 ? 0 : bucket < 30 ? bucket / 2 - 4 : HIST_CELLS - 1;
        marks[mark] += hist->buckets[bucket];
        most = fmax(most, marks[mark]);
    }
    struct figure figure = {0};
    char *end = figure.text;
    for (size_t i = 0; i < HIST_CELLS; i++) {
        double level = marks[i] > 0 ? fmin(ceil(7 * (marks[i] / most)), 7) : 0;
        end = stpcpy(end, text_glyphs()->levels[(int)level]);
    }
    return figure;
}

struct figure figure_age(double ns)
{
    return ns >= 0.95e9 && ns < 99e9 ? written("%.0fs", ns / 1e9) : figure_of(ns, UNIT_NS);
}

struct figure figure_in_full(double value)
{
    if (!(value >= 1000 && value < 1e15))
        return figure_of(value, value < 1000 ? UNIT_ID : UNIT_COUNT);
    return written("%s", number_with_commas(floor(value)).text);
}

struct figure figure_gauge(const struct row *gauge)
{
    enum unit unit = unit_named(row_text(gauge, COL_UNIT));
    struct figure value = figure_with_sign(row_number(gauge, COL_VALUE), unit);
    double rate = row_number(gauge, COL_VALUE_PER_S);
    if (row_has(gauge, COL_LIMIT))
        return written("%s/%s", value.text, FIGURE(row_number(gauge, COL_LIMIT), unit));
    if (!(rate > 0))
        return value;
    return written("%s (%s%s)", value.text, FIGURE(rate, unit == UNIT_NS ? UNIT_SHARE : unit),
                   unit == UNIT_NS ? "" : "/s");
}

struct figure figure_field(const struct row *row, enum column_id id)
{
    const struct column *column = row ? table_column(row->table, id) : NULL;
    return figure_with_sign(row_number(row, id), column ? column->unit : UNIT_COUNT);
}

const char *figure_cell(const struct column *column, const struct row *row, struct figure *space)
{
    struct cell cell = row_cell(row, column->id);
    switch (cell.type) {
    case CELL_TEXT:
        return cell.text;
    case CELL_STACK:
        return cell.stack->depth ? cell.stack->frames[0] : "-";
    case CELL_FLAG:
        if (column->id == COL_STW)
            return cell.flag ? "pause" : "concurrent";
        return cell.flag ? "yes" : "no";
    case CELL_HIST:
        *space = figure_hist(cell.hist);
        return space->text;
    default:
        *space = figure_of(cell_number(cell), column->unit);
        return space->text;
    }
}

#include "ui/screen/widgets/graph.h"

#include <string.h>

#include "ui/format/figure.h"
#include "ui/format/remarks.h"

static double largest(const double *values, int count)
{
    double most = NAN;
    for (int i = 0; i < count; i++)
        most = fmax(most, values[i]);
    return most;
}

/* A known value always shows, however small, so that 0 differs from a gap. */
static void draw_columns(struct area area, enum style style, const double *values, double top)
{
    for (int line = 0; line < area.height; line++) {
        char text[TEXT_BYTES] = "", *end = text;
        for (int i = 0; i < min(area.width, GRAPH_MAX_VALUES); i++) {
            double eighths =
                isnan(values[i]) ? 0 : fmax(round(8 * area.height * (values[i] / top)), 1);
            end = stpcpy(end, text_glyphs()->levels[(int)fmin(fmax(eighths - 8 * line, 0), 8)]);
        }
        draw_fitted(area.x, area.y + area.height - 1 - line, style, text);
    }
}

void graph_sparkline(int x, int y, enum style style, const double *values, int count,
                     double least_top)
{
    /* Short of the full cell, to stand clear of the line above. */
    draw_columns((struct area){x, y, count, 1}, style, values,
                 fmax(largest(values, count), least_top) * 8 / 7);
}

void graph_bar(int x, int y, int width, enum style style, double share)
{
    int eighths = isnan(share) ? 0 : (int)round(8 * width * fmin(fmax(share, 0), 1));
    draw_fill(x, y, eighths / 8, style, text_glyphs()->eighths[8]);
    draw_fitted(x + eighths / 8, y, style, text_glyphs()->eighths[eighths % 8]);
}

static void draw_label(struct area area, int y, const char *label)
{
    int cells = min(text_width(label), GRAPH_AXIS_CELLS - 1);
    draw_text(area.x + GRAPH_AXIS_CELLS - 1 - cells, y, cells, STYLE_FAINT, label);
}

/* Draws the upright axis, and returns the area of the plot. The line under it is for the other. */
static struct area draw_axis(struct area area, const char *top)
{
    struct area plot = {area.x + GRAPH_AXIS_CELLS, area.y,
                        min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES), area.height - 1};
    for (int y = plot.y; y < plot.y + plot.height; y++)
        draw_fitted(plot.x - 1, y, STYLE_FAINT, text_glyphs()->divider);
    draw_label(area, plot.y + plot.height - 1, "0");
    draw_label(area, plot.y, top);
    return plot;
}

void graph_over_time(struct area area, enum style style, const double *values, enum unit unit,
                     int64_t span_ms, double least_top)
{
    int count = min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES), first = 0;
    double top = largest(values, count);
    if (isnan(top) || area.height < 2) {
        draw_text(area.x + 1, area.y, area.height > 0 ? area.width - 1 : 0, STYLE_FAINT,
                  "no figures yet");
        return;
    }
    top = fmax(top, least_top);
    struct area plot = draw_axis(area, FIGURE(top, unit));
    draw_columns(plot, style, values, top > 0 ? top : 1);
    while (isnan(values[first]))
        first++;
    char age[64];
    snprintf(age, sizeof age, "-%s", figure_age(1e6 * (double)span_ms).text);
    draw_text(plot.x + max(min(first, count - 4 - (int)strlen(age)), 0), plot.y + plot.height,
              count, STYLE_FAINT, age);
    draw_text(plot.x + count - 3, plot.y + plot.height, 3, STYLE_FAINT, "now");
}

void graph_histogram(struct area area, enum style style, const struct hist *hist)
{
    int first = 0, last = (hist ? (int)hist->count : 0) - 1,
        room = min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES);
    if (!(hist_total(hist) > 0) || area.height < 2 || room < 8) {
        draw_text(area.x + 1, area.y, area.height > 0 ? area.width - 1 : 0, STYLE_FAINT,
                  hist ? "none so far" : "not measured");
        return;
    }
    while (!(hist_bucket(hist, first) > 0))
        first++;
    while (last > first && !(hist_bucket(hist, last) > 0))
        last--;
    /* Where the buckets outnumber the cells, the shortest durations share the first bar. */
    int start = max(first, last + 1 - room), cells = min(room / max(last + 1 - start, 1), 7);
    double values[GRAPH_MAX_VALUES], below = 0;
    for (int i = 0; i < room; i++)
        values[i] = NAN;
    for (int bucket = first; bucket <= last; bucket++) {
        below += hist_bucket(hist, bucket);
        for (int i = 0; bucket >= start && below > 0 && i < cells - (cells > 2); i++)
            values[(bucket - start) * cells + i] = below;
        below = bucket < start ? below : 0;
    }
    struct area plot = draw_axis(area, FIGURE(largest(values, room), UNIT_COUNT));
    draw_columns(plot, style, values, largest(values, room));
    for (int bucket = start, free_x = 0; bucket <= last + 1; bucket++) {
        struct figure edge = figure_of(ldexp(1, bucket), UNIT_NS);
        int x = (bucket - start) * cells;
        if (x >= free_x && x + text_width(edge.text) <= room)
            free_x =
                x + 1 +
                draw_text(plot.x + x, plot.y + plot.height, FIGURE_CELLS, STYLE_FAINT, edge.text);
    }
}

void graph_percentiles(char *out, const struct row *row)
{
    static const int percents[] = {50, 90, 99};
    const struct hist *hist = row_durations(row);
    *out = '\0';
    for (size_t i = 0; i < LENGTH(percents) && hist_total(hist) > 0; i++)
        remarks_add(out, "  ", "p%d %s%s", percents[i], hist->fine ? "" : text_glyphs()->at_most,
                    FIGURE(row_percentile_ns(row, percents[i] / 100.0), UNIT_NS));
}

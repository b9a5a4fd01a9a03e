/* Graphs: sparklines, bars, a figure over time, and a histogram of durations. */
#ifndef UI_SCREEN_WIDGETS_GRAPH_H
#define UI_SCREEN_WIDGETS_GRAPH_H

#include "src/model/sample.h"
#include "ui/screen/widgets/draw.h"

enum { GRAPH_MAX_VALUES = 512, GRAPH_AXIS_CELLS = 8 };

/* One value a cell. The top is the largest value, or `least_top` if that is more. */
void graph_sparkline(int x, int y, enum style style, const double *values, int count,
                     double least_top);
void graph_bar(int x, int y, int width, enum style style, double share);
/* `values` has one for each cell right of the axis; the oldest of them is `span_ms` old. */
void graph_over_time(struct area area, enum style style, const double *values, enum unit unit,
                     int64_t span_ms, double least_top);
void graph_histogram(struct area area, enum style style, const struct hist *hist);
/* "p50 1.2ms  p90 …" of a row's pauses or waits, with ≤ where they are upper bounds; or "". */
void graph_percentiles(char *out, const struct row *row);

#endif

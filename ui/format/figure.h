/* Numbers as a person reads them: scaled, with their unit, and never over FIGURE_CELLS wide. */
#ifndef UI_FIGURE_H
#define UI_FIGURE_H

#include "src/model/sample.h"

enum { FIGURE_CELLS = 6, HIST_CELLS = 12 };

struct figure {
    char text[48];
};

/* "-" for NAN. A percentage comes without its sign. */
struct figure figure_of(double value, enum unit unit);
/* The same, with a per cent sign where it belongs. */
struct figure figure_with_sign(double value, enum unit unit);
/* One mark for the waits under 1 µs, one for each factor of four, and one for those over 1 s. */
struct figure figure_hist(const struct hist *hist);
/* A length of time to the second, once it is one. */
struct figure figure_age(double ns);
/* 120,304 */
struct figure figure_in_full(double value);
/* A gauge's value against its limit, or a counter's total and rate: "12.4M/16M". */
struct figure figure_gauge(const struct row *gauge);
/* A row's number in the unit of its column, with its sign. */
struct figure figure_field(const struct row *row, enum column_id column);
/* What a row shows in a column of a table. It points into the row, or into `space`. */
const char *figure_cell(const struct column *column, const struct row *row, struct figure *space);

/* For use within one expression. */
#define FIGURE(value, unit) (figure_with_sign(value, unit).text)
#define FIELD(row, column) (figure_field(row, column).text)

#endif

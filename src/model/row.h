/*
 * A row of a table. Whoever makes one fills it in; once shared, it is const. Reading a NULL row,
 * or a column that its table lacks, gives an unknown value: NAN, NULL or false.
 */
#ifndef MODEL_ROW_H
#define MODEL_ROW_H

#include "src/model/cell.h"
#include "src/model/table.h"

struct row {
    int references;
    const struct table *table;
    /* Its index in the agent's array, where the keys that the monitor does not know are; or -1. */
    int position;
    /* The protocol's `age_ns`, or NAN if the row was read for this snapshot. */
    double age_ns;
    /* The protocol's `growth`, as rates a second in the counters' columns; or NULL. */
    const struct row *growth;
    struct cell cells[];
};

struct row *row_new(const struct table *table);
struct row *row_copy(const struct row *row);
/* A new row with the identifying cells alone. */
struct row *row_identity(const struct row *row);
const struct row *row_retain(const struct row *row);
void row_release(const struct row *row);

/* The row still owns what the cell points to. */
struct cell row_cell(const struct row *row, enum column_id column);
bool row_has(const struct row *row, enum column_id column);
double row_number(const struct row *row, enum column_id column);
const char *row_text(const struct row *row, enum column_id column);
/* False if either text is unknown. */
bool row_text_is(const struct row *row, enum column_id column, const char *text);
bool row_flag(const struct row *row, enum column_id column);
const struct hist *row_hist(const struct row *row, enum column_id column);
const struct stack *row_stack(const struct row *row, enum column_id column);
/* The finest histogram of its pauses or waits that has all of them, or NULL. */
const struct hist *row_durations(const struct row *row);
/* Within 7% if that histogram is fine, and otherwise an upper bound. NAN if it is empty. */
double row_percentile_ns(const struct row *row, double share);
/* Whether it is a place where workers wait for a job. */
bool row_is_idle(const struct row *row);
/* Whether any cell is known. */
bool row_is_filled(const struct row *row);
/* Whether the cell is known and cumulative. A gauge's `value` only is if the gauge says so. */
bool row_is_counting(const struct row *row, enum column_id column);

/* Takes over the cell. These do nothing to a NULL row, or to a column that the table lacks. */
void row_set(struct row *row, enum column_id column, struct cell cell);
void row_set_number(struct row *row, enum column_id column, double number);
void row_set_text(struct row *row, enum column_id column, const char *text);
void row_set_flag(struct row *row, enum column_id column, bool flag);
/* Adds the figures of a row of the same family. Of a peak, it keeps the higher. */
void row_add(struct row *total, const struct row *row);

/* Whether `other` has the identity of `row`. Two unknown cells are equal. */
bool row_is_same(const struct row *row, const struct row *other);
/* Of its table's id and its identity. */
uint64_t row_hash(const struct row *row);

#endif

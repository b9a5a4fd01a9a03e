#include "src/model/row.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/problem.h"

struct row *row_new(const struct table *table)
{
    struct row *row = must(calloc(1, sizeof *row + table->column_count * sizeof *row->cells));
    row->references = 1;
    row->table = table_retain(table);
    row->position = -1;
    row->age_ns = NAN;
    return row;
}

struct row *row_copy(const struct row *row)
{
    if (!row)
        return NULL;
    struct row *copy = row_new(row->table);
    copy->position = row->position;
    copy->age_ns = row->age_ns;
    copy->growth = row_retain(row->growth);
    for (size_t i = 0; i < row->table->column_count; i++)
        copy->cells[i] = cell_copy(row->cells[i]);
    return copy;
}

struct row *row_identity(const struct row *row)
{
    if (!row)
        return NULL;
    struct row *identity = row_new(row->table);
    for (size_t i = 0; i < IDENTITY_COLUMNS; i++)
        row_set(identity, row->table->identity[i],
                cell_copy(row_cell(row, row->table->identity[i])));
    return identity;
}

const struct row *row_retain(const struct row *row)
{
    if (row)
        ((struct row *)row)->references++;
    return row;
}

void row_release(const struct row *shared)
{
    struct row *row = (struct row *)shared;
    if (!row || --row->references)
        return;
    for (size_t i = 0; i < row->table->column_count; i++)
        if (row->cells[i].type >= CELL_TEXT)
            cell_free(row->cells[i]);
    row_release(row->growth);
    table_release(row->table);
    free(row);
}

struct cell row_cell(const struct row *row, enum column_id id)
{
    const struct column *column = row ? table_column(row->table, id) : NULL;
    return column ? row->cells[column - row->table->columns] : (struct cell){0};
}

bool row_has(const struct row *row, enum column_id column)
{
    return row_cell(row, column).type != CELL_UNKNOWN;
}

double row_number(const struct row *row, enum column_id column)
{
    return cell_number(row_cell(row, column));
}

const char *row_text(const struct row *row, enum column_id column)
{
    struct cell cell = row_cell(row, column);
    return cell.type == CELL_TEXT ? cell.text : NULL;
}

bool row_text_is(const struct row *row, enum column_id column, const char *text)
{
    const char *own = row_text(row, column);
    return own && text && strcmp(own, text) == 0;
}

bool row_flag(const struct row *row, enum column_id column)
{
    struct cell cell = row_cell(row, column);
    return cell.type == CELL_FLAG && cell.flag;
}

const struct hist *row_hist(const struct row *row, enum column_id column)
{
    struct cell cell = row_cell(row, column);
    return cell.type == CELL_HIST ? cell.hist : NULL;
}

const struct stack *row_stack(const struct row *row, enum column_id column)
{
    struct cell cell = row_cell(row, column);
    return cell.type == CELL_STACK ? cell.stack : NULL;
}

const struct hist *row_durations(const struct row *row)
{
    bool pauses = row_has(row, COL_PAUSE_HIST);
    const struct hist *coarse = row_hist(row, pauses ? COL_PAUSE_HIST : COL_HIST);
    const struct hist *fine = row_hist(row, pauses ? COL_PAUSE_HIST_FINE : COL_HIST_FINE);
    /* The two are read a moment apart. A sum may also have members that lack the fine one. */
    return fine && hist_total(fine) >= 0.95 * hist_total(coarse) ? fine : coarse;
}

double row_percentile_ns(const struct row *row, double share)
{
    double ns = hist_percentile_ns(row_durations(row), share);
    return isnan(ns) ? ns : fmin(ns, row_number(row, COL_MAX_NS));
}

bool row_is_idle(const struct row *row)
{
    return row->table->id == TABLE_WAITS && row_text_is(row, COL_KIND, "idle");
}

bool row_is_filled(const struct row *row)
{
    for (size_t i = 0; row && i < row->table->column_count; i++)
        if (row->cells[i].type != CELL_UNKNOWN)
            return true;
    return false;
}

bool row_is_counting(const struct row *row, enum column_id column)
{
    return row_has(row, column) && table_column(row->table, column)->kind == COUNTER &&
           (row->table->id != TABLE_GAUGES || row_text_is(row, COL_TYPE, "counter"));
}

void row_set(struct row *row, enum column_id id, struct cell cell)
{
    const struct column *column = row ? table_column(row->table, id) : NULL;
    if (!column) {
        cell_free(cell);
        return;
    }
    struct cell *place = &row->cells[column - row->table->columns];
    cell_free(*place);
    *place = cell;
}

void row_set_number(struct row *row, enum column_id column, double number)
{
    row_set(row, column, cell_of_number(number));
}

void row_set_text(struct row *row, enum column_id column, const char *text)
{
    row_set(row, column, cell_of_text(text));
}

void row_set_flag(struct row *row, enum column_id column, bool flag)
{
    row_set(row, column, (struct cell){.type = CELL_FLAG, .flag = flag});
}

void row_add(struct row *total, const struct row *row)
{
    FOR_COLUMNS (column, total->table) {
        if (!column_is_sent(column) || column->unit < UNIT_HIST || !row_has(row, column->id))
            continue;
        struct cell so_far = row_cell(total, column->id), cell = row_cell(row, column->id);
        if (column->kind != PEAK)
            row_set(total, column->id, cell_add(so_far, cell, 1));
        else if (!(cell_number(cell) <= cell_number(so_far)))
            row_set(total, column->id, cell_copy(cell));
    }
}

static bool is_equal(struct cell a, struct cell b)
{
    if (a.type == CELL_TEXT && b.type == CELL_TEXT)
        return strcmp(a.text, b.text) == 0;
    return (!a.type && !b.type) || cell_number(a) == cell_number(b);
}

bool row_is_same(const struct row *row, const struct row *other)
{
    if (!row || !other)
        return false;
    const enum column_id *identity = row->table->identity;
    return is_equal(row_cell(row, identity[0]), row_cell(other, identity[0])) &&
           is_equal(row_cell(row, identity[1]), row_cell(other, identity[1]));
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (const unsigned char *at = bytes; size--; at++)
        hash = (hash ^ *at) * UINT64_C(1099511628211);
    return hash;
}

uint64_t row_hash(const struct row *row)
{
    uint64_t hash = UINT64_C(14695981039346656037) + UINT64_C(256) * row->table->id;
    for (size_t i = 0; i < IDENTITY_COLUMNS; i++) {
        struct cell cell = row_cell(row, row->table->identity[i]);
        double number = cell_number(cell);
        if (cell.type == CELL_TEXT)
            hash = hash_bytes(hash, cell.text, strlen(cell.text) + 1);
        else if (!isnan(number))
            hash = hash_bytes(hash, &number, sizeof number);
    }
    return hash;
}

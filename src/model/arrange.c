#include "src/model/arrange.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool cell_contains(const struct column *column, struct cell cell, const char *filter)
{
    char number[24];
    if (column->id == COL_PID || column->id == COL_PPID) {
        snprintf(number, sizeof number, "%.0f", cell_number(cell));
        return cell.type && strstr(number, filter);
    }
    for (size_t i = 0; cell.type == CELL_STACK && i < cell.stack->depth; i++)
        if (strcasestr(cell.stack->frames[i], filter))
            return true;
    return cell.type == CELL_TEXT && strcasestr(cell.text, filter);
}

bool arrange_row_contains(const struct row *row, const char *text)
{
    FOR_COLUMNS (column, row->table)
        if (cell_contains(column, row_cell(row, column->id), text))
            return true;
    return false;
}

static bool passes_filter(const struct row *row, const char *filter)
{
    return !*filter || row->table->id == TABLE_GAUGES || table_is_object(row->table) ||
           arrange_row_contains(row, filter);
}

static bool matches(const struct row *row, const struct pattern *pattern)
{
    bool wanted = !pattern_count_wanted(pattern);
    for (const char *term = NULL; (term = pattern_next(pattern, term));) {
        if (*term == '!' && arrange_row_contains(row, term + 1))
            return false;
        wanted |= *term != '!' && arrange_row_contains(row, term);
    }
    return wanted;
}

void arrange_keep_matching(struct rows *rows, const struct pattern *pattern)
{
    for (size_t i = rows->count; pattern && i-- > 0;)
        if (!matches(rows->at[i], pattern))
            rows_remove(rows, i);
}

struct sort_key {
    const struct row *row;
    size_t position;
    bool idle;
    const char *text;
    double numbers[3];
};

static struct sort_key key_of(const struct row *row, size_t position, const struct column *column)
{
    struct sort_key key = {.row = row, .position = position};
    if (!column)
        return key;
    key.idle = row_is_idle(row);
    key.text = row_text(row, column->id);
    key.numbers[0] =
        column->unit == UNIT_FLAG ? row_flag(row, column->id) : row_number(row, column->id);
    key.numbers[1] = row_number(row, column->of);
    /* Of locks that nobody has waited for, the busy ones are the next worry. */
    key.numbers[2] = row_number(row, COL_TRIES);
    return key;
}

/* Idle workers, and what is unknown, come last in either direction. */
static int compare_keys(const void *left, const void *right, void *ascending)
{
    const struct sort_key *a = left, *b = right;
    int sign = *(bool *)ascending ? 1 : -1;
    if (a->idle != b->idle)
        return a->idle ? 1 : -1;
    if (!a->text != !b->text)
        return a->text ? -1 : 1;
    if (a->text && strverscmp(a->text, b->text))
        return sign * strverscmp(a->text, b->text);
    for (size_t i = 0; i < LENGTH(a->numbers); i++) {
        if (!isnan(a->numbers[i]) != !isnan(b->numbers[i]))
            return isnan(a->numbers[i]) ? 1 : -1;
        if (islessgreater(a->numbers[i], b->numbers[i]))
            return a->numbers[i] < b->numbers[i] ? -sign : sign;
    }
    return a->position < b->position ? -1 : 1;
}

struct rows arrange_rows(const struct rows *rows, const char *filter, const struct column *column,
                         bool ascending)
{
    struct sort_key *keys = must(calloc(rows->count + 1, sizeof *keys));
    struct rows arranged = {0};
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (passes_filter(rows->at[i], filter))
            keys[count++] = key_of(rows->at[i], i, column);
    qsort_r(keys, count, sizeof *keys, compare_keys, &ascending);
    for (size_t i = 0; i < count; i++)
        rows_append(&arranged, keys[i].row);
    free(keys);
    return arranged;
}

struct rows arrange_table(const struct query *query, const struct sample *sample,
                          enum table_id table)
{
    bool ascending;
    const struct column *column = query_order_in(query, sample, table, &ascending);
    struct rows rows = arrange_rows(sample_rows(sample, table), query->filter, column, ascending);
    enum table_id family = sample->schema->tables[table]->family;
    if (sample->schema->tables[family]->ranked)
        rows_cut(&rows, query->limits[family]);
    return rows;
}

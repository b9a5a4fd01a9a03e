#include "ui/format/layout.h"

#include <string.h>

#include "ui/format/figure.h"

enum { MAX_TEXT_CELLS = 120, MAX_LABEL_CELLS = 16, NAME_CELLS = 18, OTHER_TEXT_CELLS = 14 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int indent_cells(const struct column *column, const struct row *row)
{
    return column->id == COL_NAME && row_number(row, COL_DEPTH) > 0
               ? 2 * (int)fmin(row_number(row, COL_DEPTH), 8)
               : 0;
}

static bool varies_in_width(const struct column *column)
{
    return column->unit < UNIT_HIST || column->unit == UNIT_ID;
}

static int content_cells(const struct column *column, const struct row *row)
{
    struct figure space;
    if (!row_has(row, column_basis(column)))
        return 0;
    if (varies_in_width(column))
        return smaller(indent_cells(column, row) + text_width(figure_cell(column, row, &space)),
                       MAX_TEXT_CELLS);
    return column->unit == UNIT_HIST ? HIST_CELLS : FIGURE_CELLS;
}

void layout_measure(struct layout_widths *widths, const struct table *table,
                    const struct rows *rows)
{
    short *cells = widths->cells;
    FOR_COLUMNS (column, table) {
        /* The picker's main figures keep their places, whoever is in it. */
        if (table->id == TABLE_TARGETS && column->unit > UNIT_ID && column->priority <= 2)
            *cells = FIGURE_CELLS;
        for (size_t i = 0; i < rows->count && (varies_in_width(column) || !*cells); i++) {
            int needed = content_cells(column, rows->at[i]);
            *cells = (short)(needed > *cells ? needed : *cells);
        }
        cells++;
    }
}

/* From 0, for a column that must show, up. PRIORITY_HIDDEN for one that must not. */
static int priority_of(const struct layout *layout, const struct column *column, int cells)
{
    char word[160];
    bool identifies = table_is_identified_by(layout->table, column->id);
    if (column == layout->sort || (layout->table->family == TABLE_LOCKS && identifies))
        return 0;
    if (!layout->chosen)
        return cells ? column->priority : PRIORITY_HIDDEN;
    snprintf(word, sizeof word, " %s ", column->key);
    return strcasestr(layout->chosen, word) ? 2 : identifies ? 1 : PRIORITY_HIDDEN;
}

/* The least that a column can do with, and the most that it can use. */
static int least_cells(const struct column *column, int cells, bool sorted)
{
    int label = smaller(text_width(column->label), MAX_LABEL_CELLS) + sorted;
    if (column->unit == UNIT_TEXT)
        cells = smaller(cells, column->priority == 1 ? NAME_CELLS : OTHER_TEXT_CELLS);
    else if (column->unit >= UNIT_COUNT && column->unit != UNIT_ID)
        cells = FIGURE_CELLS;
    return cells > label ? cells : label;
}

static void choose_columns(const struct layout *layout, const short *cells, int *given, int *room)
{
    const struct column *all = layout->table->columns;
    size_t count = layout->table->column_count;
    int priorities[MAX_TABLE_COLUMNS];
    for (size_t i = 0; i < count; i++)
        priorities[i] = priority_of(layout, &all[i], cells[i]);
    for (int priority = 0; priority <= 12; priority++) {
        for (size_t i = 0; i < count; i++) {
            if (priorities[i] != priority)
                continue;
            int needed = least_cells(&all[i], cells[i], &all[i] == layout->sort);
            if (priority <= 1 && all[i].unit == UNIT_TEXT && *room > 8)
                needed = smaller(needed, *room - 1);
            if (needed < *room) {
                given[i] = needed;
                *room -= needed + 1;
            }
        }
        /* A name that is cut short is worse than a minor column that is missing. */
        for (size_t i = 0; priority == 3 && i < count; i++) {
            int more = smaller(smaller(cells[i], 2 * NAME_CELLS) - given[i], *room);
            if (given[i] && priorities[i] <= 1 && more > 0) {
                given[i] += more;
                *room -= more;
            }
        }
    }
}

void layout_fit(struct layout *layout, const struct layout_widths *widths, int width)
{
    const struct column *all = layout->table->columns;
    size_t count = layout->table->column_count;
    int given[MAX_TABLE_COLUMNS] = {0}, room = width;
    choose_columns(layout, widths->cells, given, &room);
    for (bool growing = true; growing;) {
        growing = false;
        for (size_t i = 0; i < count && room > 0; i++) {
            if (given[i] && given[i] < widths->cells[i]) {
                given[i]++;
                room--;
                growing = true;
            }
        }
    }
    layout->count = 0;
    for (size_t i = 0, x = 1; i < count; i++) {
        if (!given[i])
            continue;
        layout->columns[layout->count++] =
            (struct placed){.column = &all[i], .x = (int)x, .width = given[i]};
        x += given[i] + 1;
    }
}

/* Numbers stand on the right of their column. */
static int margin(const struct placed *place, int cells)
{
    return place->column->unit >= UNIT_COUNT ? place->width - cells : 0;
}

int layout_heading(const struct layout *layout, size_t index, char out[static TEXT_BYTES])
{
    const struct glyphs *glyphs = text_glyphs();
    const struct placed *place = &layout->columns[index];
    bool sorted = place->column == layout->sort;
    char label[TEXT_BYTES], fitted[TEXT_BYTES];
    text_fit(fitted, place->column->label, place->width - sorted);
    if (place->column->unit == UNIT_HIST && !sorted)
        snprintf(label, sizeof label, "%s 1%ss%s1s", fitted, glyphs->micro, glyphs->more);
    else
        snprintf(label, sizeof label, "%s%s", fitted,
                 !sorted             ? ""
                 : layout->ascending ? glyphs->up
                                     : glyphs->down);
    return margin(place, text_fit(out, label, place->width));
}

int layout_cell(const struct layout *layout, size_t index, const struct row *row,
                char out[static TEXT_BYTES])
{
    const struct placed *place = &layout->columns[index];
    struct figure space;
    char nested[TEXT_BYTES];
    const char *text = figure_cell(place->column, row, &space);
    int indent = indent_cells(place->column, row);
    if (indent) {
        snprintf(nested, sizeof nested, "%*s%s%s", indent - 2, "", text_glyphs()->branch, text);
        text = nested;
    }
    /* The end of a site or an id is what tells it from the next. */
    enum column_id id = place->column->id;
    bool keeps_end = id == COL_SITE || id == COL_ID || id == COL_CLASS;
    return margin(place, (keeps_end ? text_fit_end : text_fit)(out, text, place->width));
}

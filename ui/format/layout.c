#include "ui/format/layout.h"

#include <string.h>

#include "src/base/number.h"
#include "ui/format/figure.h"
#include "ui/format/name.h"

enum { MAX_TEXT_CELLS = 120, MAX_LABEL_CELLS = 16, NAME_CELLS = 18, OTHER_TEXT_CELLS = 14 };
enum { LAST_PRIORITY = 12 };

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
        return min(indent_cells(column, row) + text_width(figure_cell(column, row, &space)),
                   MAX_TEXT_CELLS);
    return column->unit == UNIT_HIST ? HIST_CELLS : FIGURE_CELLS;
}

void layout_measure(struct layout_widths *widths, const struct table *table,
                    const struct rows *rows)
{
    short *cells = widths->cells;
    FOR_COLUMNS (column, table) {
        for (size_t i = 0; i < rows->count && (varies_in_width(column) || !*cells); i++) {
            int needed = content_cells(column, rows->at[i]);
            *cells = (short)(needed > *cells ? needed : *cells);
        }
        cells++;
    }
}

void layout_narrow(struct layout_widths *widths, const struct table *table, const struct rows *rows)
{
    struct layout_widths needed = {0};
    layout_measure(&needed, table, rows);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].unit == UNIT_TEXT && widths->cells[i])
            widths->cells[i] = (short)(needed.cells[i] ? needed.cells[i] : 1);
}

bool layout_lists(const char *chosen, const struct column *column)
{
    char word[160];
    snprintf(word, sizeof word, " %s ", column->key);
    return strcasestr(chosen, word);
}

/* From 0, for a column that must show, up. PRIORITY_HIDDEN for one that must not. */
static int priority_of(const struct layout *layout, const struct column *column, int cells)
{
    bool identifies =
        table_is_identified_by(layout->table, column->id) && column->priority != PRIORITY_HIDDEN;
    if (column == layout->sort || (layout->table->family == TABLE_LOCKS && identifies))
        return 0;
    if (!layout->chosen)
        return cells ? column->priority : PRIORITY_HIDDEN;
    return layout_lists(layout->chosen, column) ? 2 : identifies ? 1 : PRIORITY_HIDDEN;
}

static int least_cells(const struct column *column, int cells, bool sorted)
{
    int label = min(text_width(column->label), MAX_LABEL_CELLS) + sorted;
    if (column->unit == UNIT_TEXT)
        cells = min(cells, column->priority == 1 ? NAME_CELLS : OTHER_TEXT_CELLS);
    else if (column->unit >= UNIT_COUNT && column->unit != UNIT_ID)
        cells = FIGURE_CELLS;
    return cells > label ? cells : label;
}

/* How the width is shared out, by the index of a column. */
struct shares {
    int priorities[MAX_TABLE_COLUMNS], given[MAX_TABLE_COLUMNS];
    int room;
};

/* Gives a cell in turn to each shown text, up to its content and to `most`. */
static void widen_texts(const struct table *table, const short *cells, struct shares *shares,
                        int least_priority, int most)
{
    for (bool growing = true; growing;) {
        growing = false;
        for (size_t i = 0; i < table->column_count && shares->room > 0; i++) {
            if (shares->given[i] && shares->given[i] < min(cells[i], most) &&
                shares->priorities[i] <= least_priority) {
                shares->given[i]++;
                shares->room--;
                growing = true;
            }
        }
    }
}

static void choose_columns(const struct layout *layout, const short *cells, struct shares *shares)
{
    const struct table *table = layout->table;
    for (int priority = 0; priority <= LAST_PRIORITY; priority++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            if (shares->priorities[i] != priority)
                continue;
            int needed = least_cells(column, cells[i], column == layout->sort);
            if (priority <= 1 && column->unit == UNIT_TEXT && shares->room > 8)
                needed = min(needed, shares->room - 1);
            if (needed < shares->room) {
                shares->given[i] = needed;
                shares->room -= needed + 1;
            }
        }
        /* A name that is cut short is worse than a minor column that is missing. */
        if (priority == 1)
            widen_texts(table, cells, shares, 1, 3 * NAME_CELLS / 2);
        if (priority == 2 || priority == 4)
            widen_texts(table, cells, shares, 2, priority * NAME_CELLS);
        if (priority == 4)
            widen_texts(table, cells, shares, 4, 3 * NAME_CELLS / 2);
    }
    widen_texts(table, cells, shares, LAST_PRIORITY, MAX_TEXT_CELLS);
}

/* The column that says which row is which, and so stays while the others scroll. */
static size_t name_column(const struct table *table, const struct shares *shares)
{
    size_t best = table->column_count;
    for (size_t i = 0; i < table->column_count; i++)
        if (shares->given[i] && table->columns[i].unit == UNIT_TEXT &&
            table->columns[i].priority == 1 &&
            (best == table->column_count || table->columns[i].id == COL_NAME ||
             table->columns[i].id == COL_REASON))
            best = i;
    return best;
}

/* Leaves the columns that have not shown yet, and once those that were cut. False if none is left.
 */
static bool leave_the_rest(const struct table *table, const short *cells, struct shares *shares,
                           size_t name, bool retry_cut)
{
    bool any = false;
    for (size_t i = 0; i < table->column_count; i++) {
        if (i != name && shares->given[i] && !(retry_cut && shares->given[i] < cells[i]))
            shares->priorities[i] = PRIORITY_HIDDEN;
        any |= i != name && shares->priorities[i] <= LAST_PRIORITY;
        shares->given[i] = 0;
    }
    return any;
}

static void place_columns(struct layout *layout, const int *given)
{
    int x = 1;
    layout->count = 0;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (!given[i])
            continue;
        layout->columns[layout->count++] =
            (struct placed){.column = &layout->table->columns[i], .x = x, .width = given[i]};
        x += given[i] + 1;
    }
}

void layout_fit(struct layout *layout, const struct layout_widths *widths, int width)
{
    const struct table *table = layout->table;
    struct shares shares = {0};
    size_t name = 0;
    int set = 0;
    for (size_t i = 0; i < table->column_count; i++)
        shares.priorities[i] = priority_of(layout, &table->columns[i], widths->cells[i]);
    for (;; set++) {
        shares.room = width;
        choose_columns(layout, widths->cells, &shares);
        place_columns(layout, shares.given);
        name = set ? name : name_column(table, &shares);
        layout->has_more = leave_the_rest(table, widths->cells, &shares, name, !set);
        if (set >= layout->scroll || !layout->has_more)
            break;
    }
    layout->scroll = set;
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
    bool is_name = place->column->unit == UNIT_TEXT && place->column->id != COL_STATUS;
    return margin(place, (is_name ? name_fit : text_fit)(out, text, place->width));
}

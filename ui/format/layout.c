#include "ui/format/layout.h"

#include <string.h>

#include "ui/format/figure.h"

enum { MAX_TEXT_CELLS = 120, MAX_LABEL_CELLS = 16, NAME_CELLS = 18, OTHER_TEXT_CELLS = 14 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int indent_cells(const struct column *column, const json_t *row)
{
    return strcmp(column->key, "name") == 0 && field_number(row, "depth") > 0
               ? 2 * (int)fmin(field_number(row, "depth"), 8)
               : 0;
}

static int content_cells(const struct column *column, const json_t *row)
{
    struct figure space;
    const json_t *value = json_object_get(row, column->kind == RATE ? column->of : column->key);
    if (!value || json_is_null(value))
        return 0;
    if (column->unit == UNIT_TEXT || column->unit == UNIT_FLAG || column->unit == UNIT_ID)
        return smaller(indent_cells(column, row) + text_width(figure_cell(column, row, &space)),
                       MAX_TEXT_CELLS);
    return column->unit == UNIT_HIST ? HIST_CELLS : FIGURE_CELLS;
}

void layout_measure(struct layout_widths *widths, const struct schema *schema, enum table_id table,
                    const json_t *rows)
{
    short *cells = widths->cells;
    FOR_COLUMNS (column, schema, table) {
        /* The picker's main figures keep their places, whoever is in it. */
        if (table == TABLE_TARGETS && column->unit > UNIT_ID && column->priority <= 2)
            *cells = FIGURE_CELLS;
        bool varies = column->unit <= UNIT_FLAG || column->unit == UNIT_ID;
        for (size_t i = 0; i < json_array_size(rows) && (varies || !*cells); i++) {
            int needed = content_cells(column, json_array_get(rows, i));
            *cells = (short)(needed > *cells ? needed : *cells);
        }
        cells++;
    }
}

static bool identifies(enum table_id table, const struct column *column)
{
    for (size_t i = 0; i < 2 && tables[table].identity[i]; i++)
        if (strcmp(tables[table].identity[i], column->key) == 0)
            return true;
    return false;
}

/* From 0, for a column that must show, up. PRIORITY_HIDDEN for one that must not. */
static int priority_of(const struct layout *layout, const struct column *column, int cells)
{
    char word[160];
    if (column == layout->sort ||
        (tables[layout->table].family == TABLE_LOCKS && identifies(layout->table, column)))
        return 0;
    if (!layout->chosen)
        return cells ? column->priority : PRIORITY_HIDDEN;
    snprintf(word, sizeof word, " %s ", column->key);
    return strcasestr(layout->chosen, word)    ? 2
           : identifies(layout->table, column) ? 1
                                               : PRIORITY_HIDDEN;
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
    const struct column *all = layout->schema->columns[tables[layout->table].family];
    size_t count = layout->schema->column_count[tables[layout->table].family];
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
    const struct column *all = layout->schema->columns[tables[layout->table].family];
    size_t count = layout->schema->column_count[tables[layout->table].family];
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
        layout->columns[layout->count++] = (struct placed){&all[i], (int)x, given[i]};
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

int layout_cell(const struct layout *layout, size_t index, const json_t *row,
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
    const char *key = place->column->key;
    bool keeps_end =
        place->column->unit == UNIT_TEXT &&
        (strcmp(key, "site") == 0 || strcmp(key, "id") == 0 || strcmp(key, "class") == 0);
    return margin(place, (keeps_end ? text_fit_end : text_fit)(out, text, place->width));
}

#include "ui/screen/widgets/grid.h"

#include <string.h>

#include "ui/screen/widgets/graph.h"

enum { LEAST_BAR_CELLS = 4, BAR_CELLS = 24 };

int grid_count(const struct grid *grid)
{
    return (int)grid->rows.count;
}

void grid_set_rows(struct grid *grid, const struct table *table, struct rows rows)
{
    rows_clear(&grid->rows);
    grid->rows = rows;
    table_retain(table);
    table_release(grid->layout.table);
    grid->layout.table = table;
    for (int i = 0; grid->selected && i < grid_count(grid); i++)
        if (row_is_same(grid->selected, rows.at[i]))
            grid->index = i;
    if (grid->at_end)
        grid->index = grid_count(grid) - 1;
    /* If its row is missing, it keeps its place, and takes the row up again should that return. */
    grid->index = max(min(grid->index, grid_count(grid) - 1), 0);
}

const struct row *grid_row(const struct grid *grid)
{
    return rows_at(&grid->rows, grid->index);
}

void grid_select(struct grid *grid, int index)
{
    grid->at_end = false;
    grid->index = max(min(index, grid_count(grid) - 1), 0);
    row_release(grid->selected);
    grid->selected = grid_row(grid) ? row_identity(grid_row(grid)) : NULL;
}

void grid_to_top(struct grid *grid)
{
    row_release(grid->selected);
    grid->selected = NULL;
    grid->at_end = false;
    grid->index = grid->top = 0;
}

/* Few styles, since each change of one is some twenty bytes to the terminal. */
static enum style cell_style(const struct column *column, const struct row *row)
{
    double value = row_number(row, column->id);
    if (column->id == COL_STATUS && row_has(row, COL_STATUS) &&
        strncmp(row_text(row, COL_STATUS), "ODD:", 4) == 0)
        return STYLE_ALARM;
    if (column->unit == UNIT_HIST)
        return STYLE_LOCK;
    if (column->unit == UNIT_SHARE && value >= 25e7)
        return STYLE_ALARM;
    return STYLE_PLAIN;
}

static void draw_row(const struct grid *grid, const struct row *row, int y, bool selected)
{
    const struct layout *layout = &grid->layout;
    bool gone = grid->gone && rows_find(grid->gone, row);
    char cell[TEXT_BYTES];
    if (selected)
        draw_fill(grid->area.x, y, grid->area.width, STYLE_SELECTED, " ");
    for (size_t i = 0; i < layout->count; i++) {
        int x = grid->area.x + layout->columns[i].x + layout_cell(layout, i, row, cell);
        draw_cell(x, y,
                  selected ? STYLE_SELECTED
                  : gone || row_text_is(row, COL_KIND, "idle")
                      ? STYLE_FAINT
                      : cell_style(layout->columns[i].column, row),
                  cell);
    }
    if (gone) {
        draw_fitted(grid->area.x, y, STYLE_ALARM, "x");
        draw_fitted(grid->area.x + grid->area.width - 5, y, STYLE_ALARM, " gone");
    }
}

/* Stopped and concurrent time differ in colour here, and by a column. */
static void draw_share(const struct grid *grid, const struct row *row, int y)
{
    const struct placed *last = &grid->layout.columns[grid->layout.count - 1];
    int x = last->x + last->width + 1;
    if (grid->area.width - x > LEAST_BAR_CELLS)
        graph_bar(grid->area.x + x, y, min(grid->area.width - x - 1, BAR_CELLS),
                  row->table->id == TABLE_MEMORY ||
                          (row_has(row, COL_STW) && !row_flag(row, COL_STW))
                      ? STYLE_HEAP
                      : STYLE_GC,
                  row_number(row, COL_SHARE_PERCENT) / 100);
}

static bool cuts_text(const struct grid *grid)
{
    const struct layout *layout = &grid->layout;
    for (const struct placed *place = layout->columns; place < layout->columns + layout->count;
         place++)
        if (place->width < grid->widths.cells[place->column - layout->table->columns])
            return true;
    return false;
}

void grid_place(struct grid *grid, struct area area, bool focused)
{
    struct layout *layout = &grid->layout;
    int lines = area.height - 1;
    bool has_bars =
        !layout->scroll && (layout->table->id == TABLE_PHASES || layout->table->id == TABLE_MEMORY);
    grid->area = area;
    if (lines < 1 || !grid_count(grid))
        return;
    layout_measure(&grid->widths, layout->table, &grid->rows);
    layout_fit(layout, &grid->widths, area.width - 1);
    /* Bars get what the columns leave. */
    grid->has_bars = has_bars && layout->count;
    grid->top = max(min(grid->top, grid_count(grid) - lines), 0);
    if (focused)
        grid->top = max(min(grid->top, grid->index), grid->index - lines + 1);
    /* No column keeps room for a row that is out of sight while another column is cut. */
    if (cuts_text(grid)) {
        struct rows visible = {.at = grid->rows.at + grid->top,
                               .count = min(lines, grid_count(grid) - grid->top)};
        struct layout_widths narrowed = grid->widths;
        layout_narrow(&narrowed, layout->table, &visible);
        layout_fit(layout, &narrowed, area.width - 1);
    }
}

void grid_draw(const struct grid *grid, bool focused)
{
    const struct layout *layout = &grid->layout;
    struct area area = grid->area;
    int lines = area.height - 1;
    char heading[TEXT_BYTES];
    if (lines < 1 || !grid_count(grid))
        return;

    for (size_t i = 0; i < layout->count; i++) {
        int x = area.x + layout->columns[i].x + layout_heading(layout, i, heading);
        draw_cell(x, area.y,
                  layout->columns[i].column == layout->sort ? STYLE_SORTED : STYLE_HEADING,
                  heading);
    }
    if (layout->scroll)
        draw_fitted(area.x, area.y, STYLE_NOTE, "<");
    if (layout->has_more)
        draw_fitted(area.x + area.width - 1, area.y, STYLE_FAINT, ">");
    for (int i = grid->top; i < min(grid->top + lines, grid_count(grid)); i++) {
        int y = area.y + 1 + i - grid->top;
        draw_row(grid, rows_at(&grid->rows, i), y, focused && i == grid->index);
        if (grid->has_bars)
            draw_share(grid, rows_at(&grid->rows, i), y);
    }
}

const struct column *grid_column_at(const struct grid *grid, int x)
{
    for (const struct placed *place = grid->layout.columns;
         place < grid->layout.columns + grid->layout.count; place++)
        if (x - grid->area.x < place->x + place->width)
            return place->column;
    return NULL;
}

bool grid_has_column(const struct grid *grid, const struct column *column)
{
    return grid->widths.cells[column - grid->layout.table->columns] &&
           column->priority != PRIORITY_HIDDEN;
}

const struct column *grid_next_column(const struct grid *grid, int direction)
{
    const struct layout *layout = &grid->layout;
    if (!layout->sort)
        return NULL;
    const struct column *all = layout->table->columns;
    int count = (int)layout->table->column_count;
    for (int step = 1; step < count; step++) {
        int i = ((int)(layout->sort - all) + direction * step + count) % count;
        if (grid_has_column(grid, &all[i]))
            return &all[i];
    }
    return layout->sort;
}

void grid_clear(struct grid *grid)
{
    rows_clear(&grid->rows);
    table_release(grid->layout.table);
    row_release(grid->selected);
    memset(grid, 0, sizeof *grid);
}

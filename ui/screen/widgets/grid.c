#include "ui/screen/widgets/grid.h"

#include <string.h>

#include "ui/screen/widgets/graph.h"

enum { BAR_CELLS = 24 };

static int row_count(const struct grid *grid)
{
    return (int)json_array_size(grid->rows);
}

void grid_set_rows(struct grid *grid, enum table_id table, json_t *rows)
{
    json_decref(grid->rows);
    grid->rows = rows;
    grid->layout.table = table;
    const json_t *selected = grid->selected ? rows_find(table, rows, grid->selected) : NULL;
    for (int i = 0; selected && i < row_count(grid); i++)
        if (json_array_get(rows, i) == selected)
            grid->index = i;
    /* If its row is missing, it keeps its place, and takes the row up again should that return. */
    grid->index = max(min(grid->index, row_count(grid) - 1), 0);
}

json_t *grid_row(const struct grid *grid)
{
    return json_array_get(grid->rows, grid->index);
}

void grid_select(struct grid *grid, int index)
{
    grid->index = max(min(index, row_count(grid) - 1), 0);
    json_decref(grid->selected);
    grid->selected = grid_row(grid) ? rows_identity(grid->layout.table, grid_row(grid)) : NULL;
}

void grid_to_top(struct grid *grid)
{
    json_decref(grid->selected);
    grid->selected = NULL;
    grid->index = grid->top = 0;
}

/* Few styles, since each change of one is some twenty bytes to the terminal. */
static enum style cell_style(const struct layout *layout, const struct column *column,
                             const json_t *row)
{
    double value = field_number(row, column->key);
    if (column->unit == UNIT_HIST)
        return STYLE_LOCK;
    if (column->unit == UNIT_SHARE && value >= 25e7)
        return STYLE_ALARM;
    return column == layout->sort ? STYLE_BOLD : STYLE_PLAIN;
}

static void draw_row(const struct grid *grid, const json_t *row, int y, bool selected)
{
    const struct layout *layout = &grid->layout;
    bool gone = field_true(row, "gone");
    char cell[TEXT_BYTES];
    if (selected)
        draw_fill(grid->area.x, y, grid->area.width, STYLE_SELECTED, " ");
    for (size_t i = 0; i < layout->count; i++) {
        int x = grid->area.x + layout->columns[i].x + layout_cell(layout, i, row, cell);
        draw_fitted(x, y,
                    selected ? STYLE_SELECTED
                    : gone   ? STYLE_FAINT
                             : cell_style(layout, layout->columns[i].column, row),
                    cell);
    }
    if (gone) {
        draw_fitted(grid->area.x, y, STYLE_ALARM, "x");
        draw_fitted(grid->area.x + grid->area.width - 5, y, STYLE_ALARM, " gone");
    }
}

/* Stopped and concurrent time differ in colour here, and by the STW column. */
static void draw_share(const struct grid *grid, const json_t *row, int y)
{
    const struct placed *last = &grid->layout.columns[grid->layout.count - 1];
    int x = last->x + last->width + 1;
    graph_bar(grid->area.x + x, y, min(grid->area.width - x - 1, BAR_CELLS),
              json_is_false(json_object_get(row, "stw")) ? STYLE_HEAP : STYLE_GC,
              field_number(row, "share_percent") / 100);
}

void grid_place(struct grid *grid, struct area area, bool focused)
{
    struct layout *layout = &grid->layout;
    int lines = area.height - 1;
    bool has_bars = layout->table == TABLE_PHASES;
    grid->area = area;
    if (lines < 1 || !row_count(grid))
        return;
    layout_measure(&grid->widths, layout->schema, layout->table, grid->rows);
    /* Long names need the room more than bars do. */
    grid->bar_cells = has_bars && grid->widths.cells[0] < area.width / 2
                          ? min((area.width - 20) / 3, BAR_CELLS)
                          : 0;
    layout_fit(layout, &grid->widths, area.width - 1 - grid->bar_cells);
    grid->top = max(min(grid->top, row_count(grid) - lines), 0);
    if (focused)
        grid->top = max(min(grid->top, grid->index), grid->index - lines + 1);
}

void grid_draw(const struct grid *grid, bool focused)
{
    const struct layout *layout = &grid->layout;
    struct area area = grid->area;
    int lines = area.height - 1;
    char heading[TEXT_BYTES];
    if (lines < 1 || !row_count(grid))
        return;

    for (size_t i = 0; i < layout->count; i++) {
        int x = area.x + layout->columns[i].x + layout_heading(layout, i, heading);
        draw_fitted(x, area.y,
                    layout->columns[i].column == layout->sort ? STYLE_SORTED : STYLE_HEADING,
                    heading);
    }
    for (int i = grid->top; i < min(grid->top + lines, row_count(grid)); i++) {
        int y = area.y + 1 + i - grid->top;
        draw_row(grid, json_array_get(grid->rows, i), y, focused && i == grid->index);
        if (grid->bar_cells > 0 && layout->count)
            draw_share(grid, json_array_get(grid->rows, i), y);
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

const struct column *grid_next_column(const struct grid *grid, int direction)
{
    const struct layout *layout = &grid->layout;
    if (!layout->sort)
        return NULL;
    const struct column *all = layout->schema->columns[tables[layout->table].family];
    int count = (int)layout->schema->column_count[tables[layout->table].family];
    for (int step = 1; step < count; step++) {
        int i = ((int)(layout->sort - all) + direction * step + count) % count;
        if (grid->widths.cells[i] && all[i].priority != PRIORITY_HIDDEN)
            return &all[i];
    }
    return layout->sort;
}

void grid_clear(struct grid *grid)
{
    json_decref(grid->rows);
    json_decref(grid->selected);
    memset(grid, 0, sizeof *grid);
}

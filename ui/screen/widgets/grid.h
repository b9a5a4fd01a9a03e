/* A table on the screen: its columns, its scrolling, and a selection that follows its row. */
#ifndef UI_SCREEN_WIDGETS_GRID_H
#define UI_SCREEN_WIDGETS_GRID_H

#include "ui/format/layout.h"
#include "ui/screen/widgets/draw.h"

struct grid {
    struct rows rows;        /* as last arranged */
    const struct rows *gone; /* those of them that have just died, or NULL */
    /* The identity of the selected row. While it is NULL, the selection stays on the top line. */
    const struct row *selected;
    bool at_end; /* the selection stays on the last line instead, while more rows come */
    int index, top;
    size_t quiet_count; /* rows that are left out, as nothing has happened to them */
    struct layout_widths widths;
    /* Where grid_place has put the heading and the rows under it. */
    struct layout layout;
    struct area area;
    bool has_bars;
};

/* Takes over the rows, and finds the selected one among them. */
void grid_set_rows(struct grid *grid, const struct table *table, struct rows rows);
/* Fits the columns, and scrolls to the selection. The given members of `layout` are set first. */
void grid_place(struct grid *grid, struct area area, bool focused);
void grid_draw(const struct grid *grid, bool focused);
void grid_select(struct grid *grid, int index);
void grid_to_top(struct grid *grid);
int grid_count(const struct grid *grid);
const struct row *grid_row(const struct grid *grid);
/* The shown column at this x, or NULL. */
const struct column *grid_column_at(const struct grid *grid, int x);
/* Whether a column has had a figure, and is meant for the screen. */
bool grid_has_column(const struct grid *grid, const struct column *column);
/* The column beside the sorted one, among all that have figures, shown or not. */
const struct column *grid_next_column(const struct grid *grid, int direction);
void grid_clear(struct grid *grid);

#endif

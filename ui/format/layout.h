/* Which columns of a table fit a width, and their cells. The screen and -b share it. */
#ifndef UI_FORMAT_LAYOUT_H
#define UI_FORMAT_LAYOUT_H

#include "src/model/sample.h"
#include "ui/format/text.h"

/* The widest that each column's content has been. Kept between frames, it holds columns still. */
struct layout_widths {
    short cells[MAX_TABLE_COLUMNS];
};

struct layout {
    /* Given. */
    const struct table *table;
    const struct column *sort;
    bool ascending;
    const char *chosen; /* the user's own columns, as " key key "; NULL for ours */
    int scroll;         /* above 0, so many further sets of the columns that did not fit */

    /* Found. Each column has a space before it. */
    bool has_more; /* some column does not fit, or is cut */
    size_t count;
    struct placed {
        const struct column *column;
        int x, width;
    } columns[MAX_TABLE_COLUMNS];
};

/* Widens `widths` to suit these rows. A column that no row has filled stays at 0. */
void layout_measure(struct layout_widths *widths, const struct table *table,
                    const struct rows *rows);
/* Narrows the columns of text to what these rows need. */
void layout_narrow(struct layout_widths *widths, const struct table *table,
                   const struct rows *rows);
/* Whether a list such as `chosen` has the column. */
bool layout_lists(const char *chosen, const struct column *column);
void layout_fit(struct layout *layout, const struct layout_widths *widths, int width);
/* A column's heading, or its cell of a row, cut to its width. They return how far in it starts. */
int layout_heading(const struct layout *layout, size_t index, char out[static TEXT_BYTES]);
int layout_cell(const struct layout *layout, size_t index, const struct row *row,
                char out[static TEXT_BYTES]);

#endif

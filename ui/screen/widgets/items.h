/* A summary's labelled figures, one after another. */
#ifndef UI_SCREEN_WIDGETS_ITEMS_H
#define UI_SCREEN_WIDGETS_ITEMS_H

#include "ui/format/summary.h"
#include "ui/screen/widgets/draw.h"

enum { ITEM_GAP = 2 };

int items_cells(const struct item *item);
/* Returns the cells that it took, at most `width`. */
int items_draw_one(int x, int y, int width, const struct item *item);
/* Draws those that fit whole before `end`, from `*next` on, and returns the x after them. */
int items_draw_line(int x, int y, int end, const struct summary *summary, size_t *next);
/* The items from `first` on, over as many lines as they need or the area has. */
int items_count_lines(const struct summary *summary, size_t first, int width);
void items_draw_lines(const struct summary *summary, size_t first, struct area area);

#endif

/* A page: text and graphs that are laid out from the top, and may be taller than the screen. */
#ifndef UI_SCREEN_WIDGETS_PAGE_H
#define UI_SCREEN_WIDGETS_PAGE_H

#include "src/model/cell.h"
#include "ui/screen/widgets/draw.h"

/* A click on an item of a page acts as the key with this code, plus the item's number. */
enum { FIRST_ITEM_KEY = 1 << 24 };

struct page {
    struct area view;
    int y;                          /* where the next line goes, which may be off the screen */
    int selected_top, selected_end; /* the lines of the selected item, if it has one */
};

/* Starts to draw a page, with its first `scroll` lines above the area. */
struct page page_begin(struct area area, int scroll);
/* The same, but nothing is drawn. page_end then tells how tall the page is. */
struct page page_begin_measuring(struct area area);
/* Returns how many lines lie below the area, and marks the last line if there are some. */
int page_end(const struct page *page);

/* The next lines, with a margin on both sides. */
struct area page_take(struct page *page, int lines);
/* The same, from edge to edge. */
struct area page_take_wide(struct page *page, int lines);
void page_heading(struct page *page, const char *title, const char *remark);
void page_paragraph(struct page *page, enum style style, const char *text);
/* Says that the lines from `top` to here are an item, which a click on them chooses. */
void page_end_item(struct page *page, int top, int item, bool selected);
/* A frame a line, innermost first. The one that has `site` in it, which may be NULL, stands out. */
void page_stack(struct page *page, const struct stack *stack, const char *site);
/* A term, and its text wrapped beside it. */
void page_entry(struct page *page, int term_cells, const char *term, enum style style,
                const char *text);

#endif

/* A page: text and graphs that are laid out from the top, and may be taller than the screen. */
#ifndef UI_SCREEN_WIDGETS_PAGE_H
#define UI_SCREEN_WIDGETS_PAGE_H

#include "ui/screen/widgets/draw.h"

struct page {
    struct area view;
    int y; /* where the next line goes, which may be off the screen */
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
/* A term, and its text wrapped beside it. */
void page_entry(struct page *page, int term_cells, const char *term, enum style style,
                const char *text);

#endif

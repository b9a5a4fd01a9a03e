/* A page: text and graphs that are laid out from the top, and may be taller than the screen. */
#ifndef SCREEN_PAGE_H
#define SCREEN_PAGE_H

#include "ui/screen/state.h"

struct page {
    struct area view;
    int y; /* where the next line goes, which may be off the screen */
};

/* Draws a page at the screen's scroll, which it keeps within the page. */
void page_draw(struct screen *screen, struct area area,
               void (*fill)(struct screen *, struct page *));
/* The next lines, with a margin on both sides. */
struct area page_take(struct page *page, int lines);
void page_heading(struct page *page, const char *title, const char *remark);
void page_paragraph(struct page *page, enum style style, const char *text);
/* A term, and its text wrapped beside it. */
void page_entry(struct page *page, int term_cells, const char *term, enum style style,
                const char *text);

void page_detail(struct screen *screen, struct page *page);
void page_help(struct screen *screen, struct page *page);
void page_advice(struct screen *screen, struct page *page);
/* The started program's output. Its scroll counts back from the end, which it follows. */
void page_draw_output(struct screen *screen, struct area area);

#endif

/* What the screen knows of a pane: a descriptor, and the boxes that it plans. */
#ifndef UI_SCREEN_CORE_PANE_H
#define UI_SCREEN_CORE_PANE_H

#include "src/model/tables.h"
#include "ui/screen/widgets/page.h"

struct screen;

enum { MAX_BANDS = 12 + MAX_AGENT_TABLES, MAX_BOXES = 3 };

typedef void chart_function(const struct screen *screen, struct area area);

/* A box holds a table, or else a chart. */
struct box {
    enum table_id table;
    chart_function *chart;
    /* Optional, for a chart that needs just so many lines and not a share of the height. */
    int (*count_lines)(const struct screen *screen, int width);
    int weight; /* its share of the band's width */
    /* Set by the layout. */
    struct area area;
    int note_lines;
    bool offers_deep;
};

/* Boxes side by side. */
struct band {
    struct box boxes[MAX_BOXES];
    size_t count;
    /* Set by the layout, in lines. */
    int least, wanted, lines_a_turn, height;
};

/* Bands one above the other. */
struct plan {
    struct band bands[MAX_BANDS];
    size_t count;
};

struct pane {
    char key;         /* 0 for one that covers the open pane, such as the help */
    const char *name; /* by which a table says that this is its pane */
    const char *title;
    /* A pane is either boxes, which `plan` chooses for the room that there is, */
    void (*plan)(const struct screen *screen, struct plan *plan, struct area area);
    /* or a page that scrolls. */
    void (*write)(const struct screen *screen, struct page *page);

    /* A page may have items, of which the user selects one and chooses it with Enter. */
    int (*count_items)(const struct screen *screen);
    void (*choose)(struct screen *screen, int item);

    enum table_id main_table; /* it has the focus at first */
    /* It shows the top of other panes' tables, and leads to those panes. */
    bool is_overview;
    /* Its page is scrolled back from the end, which it follows. */
    bool follows_end;
    /* Both optional. */
    bool (*has_tab)(const struct screen *screen);
    bool (*wants_attention)(const struct screen *screen);
};

#endif

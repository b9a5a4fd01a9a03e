/* The page behind ?: every key, and every column of the pane that it was called from. */
#include <string.h>

#include "ui/screen/core/keys.h"
#include "ui/screen/panes/panes.h"

enum { KEY_CELLS = 17, COLUMN_CELLS = 12, GAUGE_CELLS = 20 };

static void put_keys(const struct screen *screen, struct page *page)
{
    struct key keys[MAX_KEYS];
    size_t key_count = keys_list(screen, keys);
    page_heading(page, "Keys", "Esc goes back; the columns are below");
    int halves = page->view.width >= 150 ? 2 : 1, bottom = page->y;
    for (int half = 0, top = page->y; half < halves; half++) {
        int width = page->view.width / halves;
        struct page column = {.view = page->view, .y = top};
        column.view.x += half * width;
        column.view.width = width;
        for (size_t i = key_count * half / halves; i < key_count * (half + 1) / halves; i++)
            page_entry(&column, KEY_CELLS, keys[i].names, STYLE_PLAIN, keys[i].help);
        bottom = max(bottom, column.y);
    }
    page->y = bottom;
}

static void put_columns(struct page *page, const struct table *table, const struct grid *grid)
{
    const short *cells = grid->widths.cells;
    page_heading(page, table->title, "columns");
    FOR_COLUMNS (column, table)
        if ((*cells++ || !grid_count(grid)) && column->priority != PRIORITY_HIDDEN)
            page_entry(page, COLUMN_CELLS, column->label, STYLE_PLAIN, column->help);
}

static void put_header(struct page *page, const struct sample *sample)
{
    static const char *const lines[][2] = {
        {"GC", "Time in the collector now, where 100% is one core, and its recent history. Then "
               "collections a "
               "second, the 99th percentile and the longest pause, and totals."},
        {"Locks", "Time spent waiting for locks now, where 100% is one thread waiting all the "
                  "time; above that, "
                  "how many threads wait on average. Then its recent history, contended tries a "
                  "second, and totals."},
        {"Heap", "The size of all heaps, and its recent history."},
        {"cpu, rss",
         "The process as the kernel sees it; with its cgroup's limits, throttling and swap."},
        {"-", "Not known, which is not the same as 0."}};

    page_heading(page, "Header", "");
    if (*sample->schema->view_note)
        page_entry(page, GAUGE_CELLS, "This view", STYLE_PLAIN, sample->schema->view_note);
    for (size_t i = 0; i < LENGTH(lines); i++)
        page_entry(page, GAUGE_CELLS, lines[i][0], STYLE_PLAIN, lines[i][1]);
    FOR_ROWS (gauge, sample_rows(sample, TABLE_GAUGES))
        if (row_text(gauge, COL_HELP))
            page_entry(page, GAUGE_CELLS,
                       row_text(gauge, row_has(gauge, COL_LABEL) ? COL_LABEL : COL_NAME),
                       STYLE_PLAIN, row_text(gauge, COL_HELP));
}

static void write_page(const struct screen *screen, struct page *page)
{
    const struct sample *sample = screen->watch.shown;
    put_keys(screen, page);
    if (screen->picking || !sample) {
        put_columns(page, table_builtin(TABLE_TARGETS), &screen->picker);
        return;
    }
    for (size_t i = 0; i < screen->view.table_count; i++) {
        const struct table *table = screen_table(screen, screen->view.tables[i]);
        put_columns(page, table, &screen->watch.grids[table->id]);
    }
    put_header(page, sample);
}

const struct pane help_pane = {.name = "help", .write = write_page};

/* The page behind ?: every key, and every column of the pane that it was called from. */
#include <string.h>

#include "ui/screen/core/keys.h"
#include "ui/screen/panes/panes.h"

enum { KEY_CELLS = 17, COLUMN_CELLS = 12, GAUGE_CELLS = 20 };

static void put_keys(struct page *page)
{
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

static void put_columns(struct page *page, const struct schema *schema, enum table_id table,
                        const struct grid *grid)
{
    const short *cells = grid->widths.cells;
    page_heading(page, tables[table].title, "columns");
    FOR_COLUMNS (column, schema, table)
        if ((*cells++ || !json_array_size(grid->rows)) && column->priority != PRIORITY_HIDDEN)
            page_entry(page, COLUMN_CELLS, column->label, STYLE_PLAIN, column->help);
}

static void put_header(struct page *page, const struct sample *sample)
{
    static const char *const lines[][2] = {
        {"GC", "Time in the collector now, where 100% is one core, and its recent history. Then "
               "collections a "
               "second, the 99th percentile and the longest pause, and totals."},
        {"Locks",
         "Time spent waiting for locks now, where 100% is one thread waiting all the time, "
         "and its recent history. Then collisions a second, and totals."},
        {"Heap", "The size of all heaps, and its recent history."},
        {"cpu, rss",
         "The process as the kernel sees it; with its cgroup's limits, throttling and swap."},
        {"-", "Not known, which is not the same as 0."}};
    json_t *gauge;
    size_t i;
    page_heading(page, "Header", "");
    for (i = 0; i < LENGTH(lines); i++)
        page_entry(page, GAUGE_CELLS, lines[i][0], STYLE_PLAIN, lines[i][1]);
    json_array_foreach (sample_table(sample, TABLE_GAUGES), i, gauge)
        if (field_text(gauge, "help"))
            page_entry(page, GAUGE_CELLS,
                       field_text(gauge, field_text(gauge, "label") ? "label" : "name"),
                       STYLE_PLAIN, field_text(gauge, "help"));
}

static void write_page(const struct screen *screen, struct page *page)
{
    const struct sample *sample = screen->watch.shown;
    put_keys(page);
    if (screen->picking || !sample) {
        put_columns(page, screen->plain_schema, TABLE_TARGETS, &screen->picker);
        return;
    }
    for (size_t i = 0; i < screen->view.table_count; i++)
        put_columns(page, sample->schema, screen->view.tables[i],
                    &screen->watch.grids[screen->view.tables[i]]);
    put_header(page, sample);
}

const struct pane help_pane = {.title = "Help", .write = write_page};

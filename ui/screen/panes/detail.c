/* The page behind Enter: all that is known of one row. */
#include <string.h>

#include "src/model/arrange.h"
#include "src/model/derive.h"
#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/widgets/graph.h"

enum { FIELD_CELLS = 19, TERM_CELLS = 12, LISTED_ROWS = 12 };

struct subject {
    const struct screen *screen;
    const struct sample *sample;
    const struct table *table;
    const struct row *row;
    const struct detail *detail; /* the agent's, or NULL */
};

static void put_fields(const struct subject *subject, struct page *page)
{
    struct area line = {0};
    int across = max((page->view.width - 2) / FIELD_CELLS, 1), count = 0;
    FOR_COLUMNS (column, subject->table)
        if (column->unit == UNIT_TEXT && row_text(subject->row, column->id))
            page_entry(page, TERM_CELLS, column->label, STYLE_PLAIN,
                       row_text(subject->row, column->id));
    FOR_COLUMNS (column, subject->table) {

        struct figure space;
        if (column->unit == UNIT_TEXT || column->unit == UNIT_HIST || column->unit == UNIT_STACK ||
            !row_has(subject->row, column_basis(column)))
            continue;
        if (count % across == 0)
            line = page_take(page, 1);
        int x = line.x + count++ % across * FIELD_CELLS;
        const char *text = figure_cell(column, subject->row, &space);
        draw_text(x, line.y, FIELD_CELLS - FIGURE_CELLS - 3, STYLE_FAINT, column->label);
        draw_text(x + FIELD_CELLS - 3 - text_width(text), line.y, FIELD_CELLS, STYLE_BOLD, text);
    }
}

static void put_meanings(const struct subject *subject, struct page *page)
{
    const struct pairs *glossary = &subject->sample->schema->glossary;
    const char *reason = row_text(subject->row, COL_REASON);
    /* A collection may have several reasons. */
    for (size_t i = 0; reason && i < glossary->count; i++)
        if (reasons_include(reason, glossary->at[i].name))
            page_entry(page, TERM_CELLS, "MEANS", STYLE_NOTE, glossary->at[i].value);
}

static int graph_lines(const struct page *page)
{
    return page->view.height < 24 ? 5 : 9;
}

static void put_graphs(const struct subject *subject, struct page *page)
{
    const enum column_id *trends = subject->table->trends;
    size_t known[TRENDS_A_ROW], count = 0;
    for (size_t i = 0; i < TRENDS_A_ROW && trends[i]; i++)
        if (row_has(subject->row, column_basis(table_column(subject->table, trends[i]))))
            known[count++] = i;
    if (!count)
        return;
    struct area band = page_take(page, 1 + graph_lines(page));
    for (size_t i = 0; i < count; i++) {
        const struct column *column = table_column(subject->table, trends[known[i]]);
        int left = page->view.width * (int)i / (int)count,
            right = page->view.width * (int)(i + 1) / (int)count;
        struct area area = {
            .x = page->view.x + left, .y = band.y, .width = right - left, .height = band.height};
        double values[GRAPH_MAX_VALUES];
        int64_t span_ms = watch_row_trend(&subject->screen->watch, subject->row, known[i], values,
                                          min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES));
        draw_rule(area_take_top(&area, 1), STYLE_TITLE, column->label, "");
        graph_over_time(area,
                        subject->table->family == TABLE_LOCKS ? STYLE_LOCK
                        : column->unit == UNIT_BYTES          ? STYLE_HEAP
                                                              : STYLE_GC,
                        values, column->unit, span_ms);
    }
}

static void put_histogram(const struct subject *subject, struct page *page)
{
    const struct hist *hist = row_hist(subject->row, COL_HIST);
    char percentiles[TEXT_BYTES];
    if (!hist)
        return;
    graph_percentiles(percentiles, hist, row_number(subject->row, COL_MAX_NS));
    page_heading(page, "Waits by length", percentiles);
    graph_histogram(page_take(page, graph_lines(page)), STYLE_LOCK, hist);
}

static void put_sites(const struct detail *detail, struct page *page)
{
    if (detail->site_count)
        page_heading(page, "Sites", "wait and collisions since each was first seen");
    for (size_t i = 0; i < detail->site_count; i++) {
        const struct wait_site *site = &detail->sites[i];
        struct area line = page_take(page, 1);
        char name[TEXT_BYTES];
        draw_text(line.x, line.y, FIGURE_CELLS, STYLE_BOLD, FIGURE(site->wait_ns, UNIT_NS));
        draw_format(line.x + 7, line.y, FIGURE_CELLS, STYLE_PLAIN, "%6s",
                    FIGURE(site->count, UNIT_COUNT));
        text_fit_end(name, site->site ? site->site : "-", line.width - 15);
        draw_fitted(line.x + 15, line.y, STYLE_PLAIN, name);
    }
}

static void put_agent_fields(const struct pairs *fields, struct page *page)
{
    int widest = 0;
    if (fields->count)
        page_heading(page, "From the runtime", "");
    for (size_t i = 0; i < fields->count; i++)
        widest = max(widest, min(text_width(fields->at[i].name), 28));
    for (size_t i = 0; i < fields->count; i++)
        page_entry(page, widest + 2, fields->at[i].name, STYLE_PLAIN, fields->at[i].value);
}

static void put_agent_detail(const struct subject *subject, struct page *page)
{
    const struct detail *detail = subject->detail;
    if (!detail)
        return;
    put_sites(detail, page);
    put_agent_fields(&detail->fields, page);
    if (detail->stack && detail->stack->depth)
        page_heading(page, "Stack", "");
    for (size_t i = 0; detail->stack && i < detail->stack->depth; i++)
        page_paragraph(page, STYLE_PLAIN, detail->stack->frames[i]);
}

/* Takes over the rows. */
static void put_list(const struct subject *subject, struct page *page, const char *title,
                     enum table_id id, struct rows rows)
{
    const struct table *table = subject->sample->schema->tables[id];
    struct grid grid = {0};
    char extent[64] = "";

    grid.layout.sort = query_order(subject->screen->query, table, &grid.layout.ascending);
    grid_set_rows(&grid, table, arrange_rows(&rows, "", grid.layout.sort, grid.layout.ascending));
    int count = min(grid_count(&grid), max(LISTED_ROWS, page->view.height / 2));
    if (id == TABLE_LOCKS && row_number(subject->row, COL_INSTANCES) > count)
        snprintf(extent, sizeof extent, "top %d of %s", count,
                 figure_in_full(row_number(subject->row, COL_INSTANCES)).text);
    if (count) {
        page_heading(page, title, extent);
        grid_place(&grid, page_take_wide(page, count + 1), false);
        grid_draw(&grid, false);
    }
    grid_clear(&grid);
    rows_clear(&rows);
}

static bool is_own_collection(const struct subject *subject, const struct row *collection)
{
    const char *reasons = row_text(collection, COL_REASON);
    if (subject->table->id == TABLE_HEAPS)
        return row_text_is(collection, COL_HEAP, row_text(subject->row, COL_ID));
    return reasons && row_text_is(collection, COL_KIND, row_text(subject->row, COL_KIND)) &&
           reasons_include(reasons, row_text(subject->row, COL_REASON));
}

static void put_collections(const struct subject *subject, struct page *page)
{
    struct rows all = watch_collections(&subject->screen->watch), own = {0};
    FOR_ROWS (collection, &all)
        if (is_own_collection(subject, collection))
            rows_append(&own, collection);
    rows_clear(&all);
    put_list(subject, page, "Its recent collections", TABLE_RECENT, own);
}

static void put_instances(const struct subject *subject, struct page *page)
{
    enum column_id key = subject->table->identity[0];
    const char *name = row_text(subject->row, key);
    struct rows members = {0};
    FOR_ROWS (lock, sample_rows(subject->sample, TABLE_LOCKS))
        if (row_text_is(lock, key, name) || (!row_text(lock, key) && strcmp(name, NO_OWNER) == 0))
            rows_append(&members, lock);
    put_list(subject, page, "Instances", TABLE_LOCKS, members);
}

/* An agent that sends no lock identity names the lock as "CLASS" or "CLASS ID". */
static bool waits_for(const struct row *thread, const char *lock_class, const char *id)
{
    const char *name = row_text(thread, COL_WAITING_ON);
    size_t length = strlen(lock_class);
    if (row_text(thread, COL_LOCK_CLASS))
        return row_text_is(thread, COL_LOCK_CLASS, lock_class) &&
               (!id || row_text_is(thread, COL_LOCK_ID, id));
    if (!name || strncmp(name, lock_class, length) != 0)
        return false;
    return !name[length] || (name[length] == ' ' && (!id || strcmp(name + length + 1, id) == 0));
}

static void put_waiters(const struct subject *subject, struct page *page)
{
    const char *lock_class = row_text(subject->row, COL_CLASS),
               *id = row_text(subject->row, COL_ID);
    struct rows waiters = {0};
    FOR_ROWS (thread, sample_rows(subject->sample, TABLE_THREADS))
        if (lock_class && waits_for(thread, lock_class, id))
            rows_append(&waiters, thread);
    put_list(subject, page, "Waiting for it now", TABLE_THREADS, waiters);
}

static const struct row *find_row(const struct screen *screen, bool *gone)
{
    const struct watch *watch = &screen->watch;
    enum table_id table = screen->detail->table->id;
    const struct rows *rows =
        table == TABLE_RECENT ? &watch->grids[table].rows : sample_rows(watch->shown, table);
    const struct row *row = rows_find(rows, screen->detail);
    *gone = !row;
    return row ? row : rows_find(&watch->gone[table].rows, screen->detail);
}

static void write_page(const struct screen *screen, struct page *page)
{
    const struct table *table = screen->detail->table;
    const struct sample *sample = screen->watch.shown;
    const struct row *answered = sample->detail.identity;
    bool gone;
    struct subject subject = {
        .screen = screen, .sample = sample, .table = table, .row = find_row(screen, &gone)};
    char title[TEXT_BYTES] = "";
    if (answered && answered->table->id == table->id && row_is_same(screen->detail, answered))
        subject.detail = &sample->detail;
    remarks_add(
        title, "",
        "%s:", sample->schema->tables[table->id] ? remarks_title(sample, table->id) : table->title);
    for (size_t i = 0; i < IDENTITY_COLUMNS && table->identity[i]; i++)
        remarks_add(title, " ", "%s",
                    figure_cell(table_column(table, table->identity[i]), screen->detail,
                                &(struct figure){0}));
    page_heading(page, title, gone && subject.row ? "gone" : "Esc goes back");
    if (!subject.row) {
        page_paragraph(
            page, STYLE_NOTE,
            "This sample does not have that row: it is gone, or was not among those sent.");
        return;
    }
    put_fields(&subject, page);
    put_meanings(&subject, page);
    if (table->family == TABLE_LOCKS) {
        put_agent_detail(&subject, page);
        put_histogram(&subject, page);
        put_waiters(&subject, page);
        if (table->id != TABLE_LOCKS)
            put_instances(&subject, page);
        put_graphs(&subject, page);
        return;
    }
    put_graphs(&subject, page);
    put_agent_detail(&subject, page);
    if (table->id == TABLE_HEAPS || table->id == TABLE_REASONS)
        put_collections(&subject, page);
}

const struct pane detail_pane = {.title = "Detail", .write = write_page};

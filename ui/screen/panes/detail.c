/* The page behind Enter: all that is known of one row. */
#include <string.h>

#include "ui/format/figure.h"
#include "ui/format/remarks.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/widgets/graph.h"

enum { FIELD_CELLS = 19, TERM_CELLS = 12, LISTED_ROWS = 12 };

struct subject {
    const struct screen *screen;
    const struct sample *sample;
    enum table_id table;
    const json_t *row;
    const json_t *detail; /* the agent's, or NULL */
};

static const struct column *column_of(const struct subject *subject, const char *key)
{
    return schema_column(subject->sample->schema, subject->table, key);
}

static void put_fields(const struct subject *subject, struct page *page)
{
    struct area line = {0};
    int across = max((page->view.width - 2) / FIELD_CELLS, 1), count = 0;
    FOR_COLUMNS (column, subject->sample->schema, subject->table)
        if (column->unit == UNIT_TEXT && field_text(subject->row, column->key))
            page_entry(page, TERM_CELLS, column->label, STYLE_PLAIN,
                       field_text(subject->row, column->key));
    FOR_COLUMNS (column, subject->sample->schema, subject->table) {
        const json_t *value =
            json_object_get(subject->row, column->kind == RATE ? column->of : column->key);
        struct figure space;
        if (column->unit == UNIT_TEXT || column->unit == UNIT_HIST || !value || json_is_null(value))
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
    const json_t *glossary = json_object_get(subject->sample->schema->hello, "glossary");
    const char *reason = field_text(subject->row, "reason"), *term;
    json_t *meaning;
    /* A collection may have several reasons. */
    json_object_foreach ((json_t *)glossary, term, meaning)
        if (reason && json_is_string(meaning) && rows_lists(reason, term))
            page_entry(page, TERM_CELLS, "MEANS", STYLE_NOTE, json_string_value(meaning));
}

static int graph_lines(const struct page *page)
{
    return page->view.height < 24 ? 5 : 9;
}

static void put_graphs(const struct subject *subject, struct page *page)
{
    const char *const *keys = history_trends[subject->table];
    size_t known[TRENDS_A_ROW], count = 0;
    for (size_t i = 0; i < TRENDS_A_ROW && keys[i]; i++)
        if (json_object_get(subject->row, keys[i]))
            known[count++] = i;
    if (!count)
        return;
    struct area band = page_take(page, 1 + graph_lines(page));
    for (size_t i = 0; i < count; i++) {
        const struct column *column = column_of(subject, keys[known[i]]);
        int left = page->view.width * (int)i / (int)count,
            right = page->view.width * (int)(i + 1) / (int)count;
        struct area area = {page->view.x + left, band.y, right - left, band.height};
        double values[GRAPH_MAX_VALUES];
        int64_t span_ms =
            watch_trend(&subject->screen->watch, subject->table, subject->row, known[i], values,
                        min(area.width - GRAPH_AXIS_CELLS - 1, GRAPH_MAX_VALUES));
        draw_rule(area_take_top(&area, 1), STYLE_TITLE, column->label, "");
        graph_over_time(area,
                        tables[subject->table].family == TABLE_LOCKS ? STYLE_LOCK
                        : column->unit == UNIT_BYTES                 ? STYLE_HEAP
                                                                     : STYLE_GC,
                        values, column->unit, span_ms);
    }
}

static void put_histogram(const struct subject *subject, struct page *page)
{
    const json_t *hist = json_object_get(subject->row, "hist");
    char percentiles[TEXT_BYTES];
    if (!hist)
        return;
    graph_percentiles(percentiles, hist, field_number(subject->row, "max_ns"));
    page_heading(page, "Waits by length", percentiles);
    graph_histogram(page_take(page, graph_lines(page)), STYLE_LOCK, hist);
}

static void put_agent_detail(const struct subject *subject, struct page *page)
{
    json_t *fields = json_object_get(subject->detail, "fields"),
           *stack = json_object_get(subject->detail, "stack");
    json_t *sites = json_object_get(subject->detail, "sites"), *value;
    const char *key;
    size_t i;
    int widest = 0;
    if (json_array_size(sites))
        page_heading(page, "Sites", "wait and collisions since each was first seen");
    json_array_foreach (sites, i, value) {
        struct area line = page_take(page, 1);
        char site[TEXT_BYTES];
        draw_text(line.x, line.y, FIGURE_CELLS, STYLE_BOLD, FIELD(value, "wait_ns", UNIT_NS));
        draw_format(line.x + 7, line.y, FIGURE_CELLS, STYLE_PLAIN, "%6s",
                    FIELD(value, "count", UNIT_COUNT));
        text_fit_end(site, field_text(value, "site") ? field_text(value, "site") : "-",
                     line.width - 15);
        draw_fitted(line.x + 15, line.y, STYLE_PLAIN, site);
    }
    if (json_object_size(fields))
        page_heading(page, "From the runtime", "");
    json_object_foreach (fields, key, value)
        widest = max(widest, min(text_width(key), 28));
    json_object_foreach (fields, key, value)
        page_entry(page, widest + 2, key, STYLE_PLAIN,
                   json_is_string(value) ? json_string_value(value) : "-");
    if (json_array_size(stack))
        page_heading(page, "Stack", "");
    json_array_foreach (stack, i, value)
        page_paragraph(page, STYLE_PLAIN, json_is_string(value) ? json_string_value(value) : "-");
}

/* Takes over the rows. */
static void put_list(const struct subject *subject, struct page *page, const char *title,
                     enum table_id table, json_t *rows)
{
    struct query query = *subject->screen->query;
    struct grid grid = {.layout.schema = subject->sample->schema};
    char extent[64] = "";
    *query.filter = '\0';
    grid.layout.sort = query_order(&query, grid.layout.schema, table, &grid.layout.ascending);
    grid_set_rows(&grid, table,
                  query_arrange(&query, grid.layout.schema, table, rows, grid.layout.sort,
                                grid.layout.ascending));
    int count = min((int)json_array_size(rows), max(LISTED_ROWS, page->view.height / 2));
    if (table == TABLE_LOCKS && field_number(subject->row, "instances") > count)
        snprintf(extent, sizeof extent, "top %d of %s", count,
                 figure_in_full(field_number(subject->row, "instances")).text);
    if (count) {
        page_heading(page, title, extent);
        grid_place(&grid, page_take_wide(page, count + 1), false);
        grid_draw(&grid, false);
    }
    grid_clear(&grid);
    json_decref(rows);
}

static bool is_own_collection(const struct subject *subject, const json_t *collection)
{
    const char *reasons = field_text(collection, "reason");
    if (subject->table == TABLE_HEAPS)
        return field_is(collection, "heap", field_text(subject->row, "id"));
    return reasons && field_is(collection, "kind", field_text(subject->row, "kind")) &&
           rows_lists(reasons, field_text(subject->row, "reason"));
}

static void put_collections(const struct subject *subject, struct page *page)
{
    json_t *all = watch_collections(&subject->screen->watch), *own = json_array(), *collection;
    size_t i;
    json_array_foreach (all, i, collection)
        if (is_own_collection(subject, collection))
            json_array_append(own, collection);
    json_decref(all);
    put_list(subject, page, "Its recent collections", TABLE_RECENT, own);
}

static void put_instances(const struct subject *subject, struct page *page)
{
    const char *key = tables[subject->table].identity[0], *name = field_text(subject->row, key);
    json_t *members = json_array(), *lock;
    size_t i;
    json_array_foreach (sample_table(subject->sample, TABLE_LOCKS), i, lock)
        if (field_is(lock, key, name) || (!field_text(lock, key) && strcmp(name, "(none)") == 0))
            json_array_append(members, lock);
    put_list(subject, page, "Instances", TABLE_LOCKS, members);
}

/* An agent that sends no lock identity names the lock as "CLASS" or "CLASS ID". */
static bool waits_for(const json_t *thread, const char *lock_class, const char *id)
{
    const char *name = field_text(thread, "waiting_on");
    size_t length = strlen(lock_class);
    if (field_text(thread, "lock_class"))
        return field_is(thread, "lock_class", lock_class) &&
               (!id || field_is(thread, "lock_id", id));
    if (!name || strncmp(name, lock_class, length) != 0)
        return false;
    return !name[length] || (name[length] == ' ' && (!id || strcmp(name + length + 1, id) == 0));
}

static void put_waiters(const struct subject *subject, struct page *page)
{
    const char *lock_class = field_text(subject->row, "class"),
               *id = field_text(subject->row, "id");
    json_t *waiters = json_array(), *thread;
    size_t i;
    json_array_foreach (sample_table(subject->sample, TABLE_THREADS), i, thread)
        if (lock_class && waits_for(thread, lock_class, id))
            json_array_append(waiters, thread);
    put_list(subject, page, "Waiting for it now", TABLE_THREADS, waiters);
}

static const json_t *find_row(const struct screen *screen, enum table_id table)
{
    const struct watch *watch = &screen->watch;
    const json_t *rows =
        table == TABLE_RECENT ? watch->grids[table].rows : sample_table(watch->shown, table);
    const json_t *row = rows_find(table, rows, screen->detail);
    return row ? row : rows_find(table, watch->gone[table], screen->detail);
}

static void write_page(const struct screen *screen, struct page *page)
{
    enum table_id table = screen->detail_table;
    const struct sample *sample = screen->watch.shown;
    const json_t *detail = json_object_get(sample->data, "detail");
    struct subject subject = {
        .screen = screen, .sample = sample, .table = table, .row = find_row(screen, table)};
    char title[TEXT_BYTES] = "", key[ROW_KEY_BYTES], wanted[ROW_KEY_BYTES];
    if (field_is(detail, "table", tables[tables[table].family].name) &&
        strcmp(rows_key(table, detail, key), rows_key(table, screen->detail, wanted)) == 0)
        subject.detail = detail;
    remarks_add(title, "", "%s:", remarks_title(sample, table));
    for (size_t i = 0; i < 2 && tables[table].identity[i]; i++)
        remarks_add(title, " ", "%s",
                    figure_cell(column_of(&subject, tables[table].identity[i]), screen->detail,
                                &(struct figure){""}));
    page_heading(page, title, field_true(subject.row, "gone") ? "gone" : "Esc goes back");
    if (!subject.row) {
        page_paragraph(
            page, STYLE_NOTE,
            "This sample does not have that row: it is gone, or was not among those sent.");
        return;
    }
    put_fields(&subject, page);
    put_meanings(&subject, page);
    if (tables[table].family == TABLE_LOCKS) {
        put_agent_detail(&subject, page);
        put_histogram(&subject, page);
        put_waiters(&subject, page);
        if (table != TABLE_LOCKS)
            put_instances(&subject, page);
        put_graphs(&subject, page);
        return;
    }
    put_graphs(&subject, page);
    put_agent_detail(&subject, page);
    if (table == TABLE_HEAPS || table == TABLE_REASONS)
        put_collections(&subject, page);
}

const struct pane detail_pane = {.title = "Detail", .write = write_page};

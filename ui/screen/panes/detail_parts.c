#include "ui/screen/panes/detail_parts.h"

#include "src/model/arrange.h"
#include "ui/format/figure.h"
#include "ui/screen/widgets/graph.h"
#include "ui/screen/widgets/items.h"

enum { TERM_CELLS = 12, LISTED_ROWS = 12 };

static const struct stack *stack_of(const struct subject *subject)
{
    const struct stack *stack = subject->detail ? subject->detail->stack : NULL;
    if (!stack || !stack->depth)
        stack = row_stack(subject->row, COL_STACK);
    return stack && stack->depth ? stack : NULL;
}

void detail_write_texts(const struct subject *subject, struct page *page)
{
    FOR_COLUMNS (column, subject->table) {
        const char *text = row_text(subject->row, column->id);
        if (text && column->id != COL_CALLER && column->priority != PRIORITY_HIDDEN &&
            !table_is_identified_by(subject->table, column->id))
            page_entry(page, max(TERM_CELLS, text_width(column->label) + 2), column->label,
                       STYLE_PLAIN, text);
    }
}

void detail_write_numbers(const struct subject *subject, struct page *page)
{
    struct summary numbers = {0};
    FOR_COLUMNS (column, subject->table) {
        if ((column->unit < UNIT_COUNT && column->unit != UNIT_FLAG) ||
            column->priority == PRIORITY_HIDDEN || !row_has(subject->row, column_basis(column)) ||
            numbers.count == LENGTH(numbers.items))
            continue;
        struct item *item = &numbers.items[numbers.count++];
        snprintf(item->label, sizeof item->label, "%s", column->label);
        snprintf(item->value, sizeof item->value, "%s",
                 figure_cell(column, subject->row, &(struct figure){0}));
    }
    items_draw_lines(&numbers, 0,
                     page_take(page, items_count_lines(&numbers, 0, page->view.width - 2)));
}

void detail_write_stack(const struct subject *subject, struct page *page, const char *title)
{
    if (!stack_of(subject))
        return;
    page_heading(page, title, "innermost first");
    page_stack(page, stack_of(subject), row_text(subject->row, COL_SITE));
}

void detail_write_agent_fields(const struct subject *subject, struct page *page)
{
    if (!subject->detail)
        return;
    const struct pairs *fields = &subject->detail->fields;
    int widest = 0;
    if (fields->count)
        page_heading(page, "From the runtime", "");
    for (size_t i = 0; i < fields->count; i++)
        widest = max(widest, min(text_width(fields->at[i].name), 28));
    for (size_t i = 0; i < fields->count; i++)
        page_entry(page, widest + 2, fields->at[i].name, STYLE_PLAIN, fields->at[i].value);
}

int detail_graph_lines(const struct page *page)
{
    return page->view.height < 24 ? 5 : 9;
}

void detail_write_graphs(const struct subject *subject, struct page *page)
{
    const enum column_id *trends = subject->table->trends;
    size_t known[TRENDS_A_ROW], count = 0;
    for (size_t i = 0; i < TRENDS_A_ROW && trends[i]; i++)
        if (row_has(subject->row, column_basis(table_column(subject->table, trends[i]))))
            known[count++] = i;
    if (!count)
        return;
    struct area band = page_take(page, 1 + detail_graph_lines(page));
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
                        values, column->unit, span_ms, 0);
    }
}

void detail_write_list(const struct subject *subject, struct page *page, const char *title,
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

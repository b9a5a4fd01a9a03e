/* The lists from which the sort and the columns of the table in focus are chosen. */
#include <string.h>

#include "ui/format/remarks.h"
#include "ui/screen/core/sorting.h"
#include "ui/screen/panes/panes.h"

enum { LABEL_CELLS = 18 };

static int count_columns(const struct screen *screen)
{
    const struct grid *grid = screen_focused_grid(screen);
    int count = 0;
    if (!grid)
        return 0;
    FOR_COLUMNS (column, grid->layout.table)
        count += grid_has_column(grid, column);
    return count;
}

static const struct column *column_of_item(const struct grid *grid, int item)
{
    FOR_COLUMNS (column, grid->layout.table)
        if (grid_has_column(grid, column) && !item--)
            return column;
    return NULL;
}

static void write_items(const struct screen *screen, struct page *page,
                        const char *(*mark)(const struct screen *, const struct column *))
{
    for (int item = 0, count = count_columns(screen); item < count; item++) {
        const struct column *column = column_of_item(screen_focused_grid(screen), item);
        struct area line = page_take(page, 1);
        bool selected = item == screen->item;
        if (selected)
            draw_fill(page->view.x, line.y, page->view.width, STYLE_SELECTED, " ");
        draw_format(line.x, line.y, LABEL_CELLS - 1, selected ? STYLE_SELECTED : STYLE_BOLD,
                    "%s %s", mark(screen, column), column->label);
        draw_text(line.x + LABEL_CELLS, line.y, line.width - LABEL_CELLS,
                  selected ? STYLE_SELECTED : STYLE_PLAIN, column->help);
        page_end_item(page, line.y, item, selected);
    }
}

static const char *sort_mark(const struct screen *screen, const struct column *column)
{
    const struct layout *layout = &screen_focused_grid(screen)->layout;
    return column != layout->sort ? " "
           : layout->ascending    ? text_glyphs()->up
                                  : text_glyphs()->down;
}

static void write_sort_menu(const struct screen *screen, struct page *page)
{
    page_heading(page, "Sort by", "Enter chooses");
    write_items(screen, page, sort_mark);
}

static void choose_sort(struct screen *screen, int item)
{
    const struct grid *grid = screen_focused_grid(screen);
    const struct column *column = column_of_item(grid, item);
    if (column)
        sorting_set(screen, grid->layout.table, column);
    screen_set_overlay(screen, NULL);
}

const struct pane sort_menu_pane = {
    .name = "sort",
    .write = write_sort_menu,
    .count_items = count_columns,
    .choose = choose_sort,
};

/* Until the user has chosen, the columns are those that show. */
static bool is_chosen(const struct screen *screen, const struct column *column)
{
    const struct layout *layout = &screen_focused_grid(screen)->layout;
    const char *chosen = screen->settings.columns[layout->table->family];
    if (*chosen)
        return layout_lists(chosen, column);
    for (size_t i = 0; i < layout->count; i++)
        if (layout->columns[i].column == column)
            return true;
    return false;
}

static const char *column_mark(const struct screen *screen, const struct column *column)
{
    return is_chosen(screen, column) ? "[x]" : "[ ]";
}

static void write_column_menu(const struct screen *screen, struct page *page)
{
    const struct grid *grid = screen_focused_grid(screen);
    char line[TEXT_BYTES] = "";
    page_heading(page, "Columns", "Enter or Space shows or hides one");
    write_items(screen, page, column_mark);
    const struct table *table = grid ? grid->layout.table : NULL;
    if (!table || table->id >= TABLE_AGENT || !*screen->settings.columns[table->family])
        return;
    remarks_add(line, "",
                "To keep this choice, write under [columns] in ~/.config/gctop/config:\n%s =%s",
                table_builtin(table->family)->name, screen->settings.columns[table->family]);
    page_take(page, 1);
    page_paragraph(page, STYLE_NOTE, line);
}

static void toggle_column(struct screen *screen, int item)
{
    const struct grid *grid = screen_focused_grid(screen);
    const struct column *toggled = column_of_item(grid, item);
    char list[TEXT_BYTES] = " ";
    FOR_COLUMNS (column, grid->layout.table)
        if (is_chosen(screen, column) != (column == toggled))
            remarks_add(list, "", "%s ", column->key);
    if (strlen(list) < SETTING_BYTES)
        memcpy(screen->settings.columns[grid->layout.table->family], list, strlen(list) + 1);
    else
        screen_say(screen, "That is more columns than a table can have.");
}

const struct pane column_menu_pane = {
    .name = "columns",
    .write = write_column_menu,
    .count_items = count_columns,
    .choose = toggle_column,
};

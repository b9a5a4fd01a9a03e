#include "ui/screen/core/moving.h"

#include <curses.h>
#include <limits.h>

#include "ui/screen/core/polling.h"

enum { FAR = INT_MAX / 4 };

static int lines_of_key(int code, int height)
{
    int page = max(height - 2, 1);
    switch (code) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return -page;
    case KEY_NPAGE:
        return page;
    case KEY_HOME:
    case 'g':
        return -FAR;
    default:
        return FAR;
    }
}

/* Past its first or last item, and by whole pages, a page just scrolls. */
static void move_in_page(struct screen *screen, int lines)
{
    const struct pane *list = screen_list(screen);
    bool by_item = list && (lines == 1 || lines == -1 || lines == FAR || lines == -FAR);
    int item =
        by_item ? max(min(screen->item + lines, list->count_items(screen) - 1), 0) : screen->item;
    screen->item_moved = item != screen->item;
    screen->item = item;
    if (!screen->item_moved)
        screen->scroll = max(min(screen->scroll + lines, FAR), -FAR);
}

static void move_to_end(struct screen *screen, struct grid *grid)
{
    grid_to_top(grid);
    grid->at_end = true;
    if (!screen->picking &&
        sample_population(screen->watch.shown, grid->layout.table->id) > MOST_POLLED_ROWS)
        screen_say(screen, "The screen goes as far as row %d; R brings the other end to the top.",
                   MOST_POLLED_ROWS);
}

void act_move(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    int lines = lines_of_key(code, grid ? grid->area.height : screen->view.body.height);
    if (!grid)
        move_in_page(screen, lines);
    else if (lines == -FAR)
        grid_to_top(grid);
    else if (lines == FAR)
        move_to_end(screen, grid);
    else
        grid_select(grid, grid->index + lines);
}

void act_scroll_sideways(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    if (!grid)
        screen_say(screen, "Left and Right scroll a table's columns; Tab goes to the next pane.");
    else if (code == KEY_LEFT ? !grid->layout.scroll : !grid->layout.has_more)
        screen_say(screen, "There are no more columns on that side; Tab goes to the next table.");
    else
        grid->layout.scroll += code == KEY_LEFT ? -1 : 1;
}

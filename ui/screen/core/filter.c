#include "ui/screen/core/filter.h"

#include <curses.h>

#include "src/model/arrange.h"

static enum table_id family_in_focus(const struct screen *screen)
{
    return screen->picking ? TABLE_TARGETS : screen->focus;
}

const char *filter_text(const struct screen *screen)
{
    if (*screen->query->filter || screen_shows_page(screen))
        return screen->query->filter;
    return screen->patterns[family_in_focus(screen)].text;
}

void filter_set(struct screen *screen, const char *text)
{
    *screen->query->filter = '\0';
    pattern_set(&screen->patterns[family_in_focus(screen)], text ? text : "");
    screen->query_changed = true;
}

static bool require_table(struct screen *screen)
{
    if (!screen_grid(screen))
        screen_say(screen, "That key is for a table, and none has the focus.");
    return screen_grid(screen);
}

void act_filter(struct screen *screen, int code)
{
    (void)code;
    if (!require_table(screen))
        return;
    screen->prompt = (struct prompt){.question = "Filter (a|b for either, !a to hide):",
                                     .typed = filter_set,
                                     .answered = filter_set};
    snprintf(screen->prompt.text, sizeof screen->prompt.text, "%s", filter_text(screen));
}

/* Selects the first row with the text, from `skipped` rows below the selection and round the end.
 */
static void find(struct screen *screen, int skipped)
{
    struct grid *grid = screen_grid(screen);
    if (!grid || !*screen->search)
        return;
    for (int i = 0; i < grid_count(grid); i++) {
        int index = (grid->index + skipped + i) % grid_count(grid);
        if (arrange_row_contains(grid->rows.at[index], screen->search)) {
            grid_select(grid, index);
            return;
        }
    }
    screen_say(screen, "None of the %d rows at hand has that text; / looks through all of them.",
               grid_count(grid));
}

static void on_search_typed(struct screen *screen, const char *text)
{
    snprintf(screen->search, sizeof screen->search, "%s", text);
    find(screen, 0);
}

/* With nothing typed, it is the search from before once more. */
static void on_search_answered(struct screen *screen, const char *text)
{
    if (text && !*text)
        find(screen, 1);
}

void act_search(struct screen *screen, int code)
{
    if (!require_table(screen))
        return;
    if (code == KEY_F(3) && screen->prompt.answered == on_search_answered)
        find(screen, 1);
    else if (!screen->prompt.answered)
        screen->prompt = (struct prompt){.question = "Search (F3 for the next):",
                                         .typed = on_search_typed,
                                         .answered = on_search_answered};
}

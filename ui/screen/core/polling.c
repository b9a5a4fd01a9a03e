#include "ui/screen/core/polling.h"

enum { FEWEST_ROWS = 20, FEWEST_COLLECTIONS = 10, MOST_ROWS = 2000 };

/*
 * Asks for the rows that show, and for a screenful more where they may scroll or have room to grow.
 * Of a table that does not show, it asks for enough for history.
 */
static void ask_for_rows(struct screen *screen, int height)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (!tables[table].ranked || tables[table].family != table ||
            options_given(screen->options, "limit"))
            continue;
        const struct grid *grid = &screen->watch.grids[query_table(screen->query, table)];
        int shown = max(grid->top + grid->area.height, grid->index + 1);
        size_t *limit = &screen->query->limits[table];
        screen->query_changed |=
            screen->watch.latest && (size_t)shown > *limit &&
            !sample_is_whole(screen->watch.latest, query_table(screen->query, table));
        bool may_grow =
            grid->selected || grid->top + grid->area.height > (int)json_array_size(grid->rows);
        *limit = min(max(shown + (may_grow ? height : 0), FEWEST_ROWS), MOST_ROWS);
    }
    screen->query->recent_limit =
        screen->pane == screen_pane_of(screen, TABLE_RECENT) || screen->detail ? 0
                                                                               : FEWEST_COLLECTIONS;
    watch_keep_rows(&screen->watch, screen->query);
}

void polling_update(struct screen *screen)
{
    ask_for_rows(screen, draw_whole_screen().height);
    if (screen->query_changed && screen->source && !screen->picking)
        source_refresh(screen->source);
    screen->query_changed = false;
}

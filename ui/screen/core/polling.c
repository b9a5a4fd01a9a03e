#include "ui/screen/core/polling.h"

#include "ui/screen/core/playback.h"

enum { FEWEST_ROWS = 20, FEWEST_COLLECTIONS = 10, MOST_ROWS = 2000 };

/*
 * Asks for the rows that show, and for a screenful more where they may scroll or have room to grow.
 * Of a table that does not show, it asks for enough for history.
 */
static void ask_for_rows(struct screen *screen, int height)
{
    FOR_TABLES (family, screen->watch.shown->schema) {
        if (!family->ranked || family->family != family->id ||
            options_given(screen->options, "limit"))
            continue;
        enum table_id table = screen_table(screen, family->id)->id;
        const struct grid *grid = &screen->watch.grids[table];
        int shown = max(grid->top + grid->area.height, grid->index + 1);
        size_t *limit = &screen->query->limits[family->id];
        screen->query_changed |= screen->watch.latest && (size_t)shown > *limit &&
                                 !sample_is_whole(screen->watch.latest, table);
        bool may_grow = grid->selected || grid->top + grid->area.height > grid_count(grid);
        *limit = min(max(shown + (may_grow ? height : 0), FEWEST_ROWS), MOST_ROWS);
    }
    screen->query->recent_limit =
        screen->pane == screen_pane_of(screen, TABLE_RECENT) || screen->detail ? 0
                                                                               : FEWEST_COLLECTIONS;
    watch_keep_rows(&screen->watch, screen->query);
}

void polling_update(struct screen *screen)
{
    if (screen->watch.shown)
        ask_for_rows(screen, draw_whole_screen().height);
    source_pause(screen->source, screen->watch.paused || screen->picking);
    if (screen->query_changed && !screen->picking && !playback_is_recorded(screen))
        source_refresh(screen->source);
    screen->query_changed = false;
}

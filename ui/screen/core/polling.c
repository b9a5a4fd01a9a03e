#include "ui/screen/core/polling.h"

#include "ui/screen/core/playback.h"

enum { FEWEST_ROWS = 10, FEWEST_COLLECTIONS = 5, HIDDEN_MEMORY_INTERVAL_MS = 10000 };

/*
 * Asks for the rows that show, and for a screenful more where they may scroll or have room to grow.
 * Of a table that does not show, it asks for enough for the history.
 */
static void ask_for_rows(struct screen *screen, enum table_id family)
{
    enum table_id table = screen_table(screen, family)->id;
    const struct grid *grid = &screen->watch.grids[table];
    size_t *limit = &screen->query->limits[family];
    int needed =
        grid->at_end ? MOST_POLLED_ROWS : max(grid->top + grid->area.height, grid->index + 1);
    /* An agent cannot leave rows out, so those that a filter's "!" hides are made up for. */
    if (pattern_excludes(query_pattern(screen->query, family)) && grid->area.height)
        needed += max((int)sample_rows(screen->watch.shown, table)->count - grid_count(grid), 0);
    needed = min(needed, MOST_POLLED_ROWS);
    screen->query_changed |=
        (size_t)needed > *limit && !sample_is_whole(screen->watch.latest, table);
    if (grid->selected || grid->top + grid->area.height > grid_count(grid))
        needed += draw_whole_screen().height;
    *limit = min(max(needed, FEWEST_ROWS), MOST_POLLED_ROWS);
}

/* An agent's detail, with the holder's stack, is of an instance. */
static void open_only_instance(struct screen *screen)
{
    const struct sample *sample = screen->watch.shown;
    const struct row *group = rows_find(sample_rows(sample, TABLE_LOCK_CLASSES), screen->detail);
    const struct row *instance =
        rows_with(sample_rows(sample, TABLE_LOCKS), COL_CLASS, row_text(group, COL_CLASS));
    if (row_number(group, COL_INSTANCES) == 1 && instance) {
        screen_open_detail(screen, instance);
        screen_update_soon(screen, 0);
    }
}

static void fit_query_to_view(struct screen *screen)
{
    struct query *query = screen->query;
    FOR_TABLES (table, screen->watch.shown->schema)
        if (table->ranked && table->family == table->id && !options_given(screen->options, "limit"))
            ask_for_rows(screen, table->id);
    query->recent_limit = screen->pane == screen_pane_of(screen, TABLE_RECENT) || screen->detail
                              ? 0
                              : FEWEST_COLLECTIONS;
    query->memory_interval_ms =
        screen->pane == screen_pane_of(screen, TABLE_MEMORY) ? 0 : HIDDEN_MEMORY_INTERVAL_MS;
    if (screen->detail && screen->detail->table->id == TABLE_LOCK_CLASSES)
        open_only_instance(screen);
    watch_keep_rows(&screen->watch, query);
    if (query->detail)
        rows_append(&screen->watch.kept[query->detail->table->id], query->detail);
}

void polling_update(struct screen *screen)
{
    if (screen->watch.shown)
        fit_query_to_view(screen);
    source_pause(screen->source, screen->watch.paused || screen->picking);
    if (screen->query_changed && !screen->picking && !playback_is_recorded(screen))
        source_refresh(screen->source);
    screen->query_changed = false;
}

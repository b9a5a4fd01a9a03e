#include "ui/screen/core/state.h"

#include <stdarg.h>
#include <string.h>

void screen_update_soon(struct screen *screen, unsigned delay_ms)
{
    uv_handle_t *timer = (uv_handle_t *)&screen->update_timer;
    if (!uv_is_closing(timer) && (!delay_ms || !uv_is_active(timer)))
        uv_timer_start(&screen->update_timer, screen->update, delay_ms, 0);
}

void screen_say(struct screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(screen->message, sizeof screen->message, format, arguments);
    va_end(arguments);
    screen_update_soon(screen, 0);
}

void screen_quit(struct screen *screen)
{
    screen->quitting = true;
    screen_update_soon(screen, 0);
}

void screen_close_detail(struct screen *screen)
{
    row_release(screen->detail);
    screen->query->detail = screen->detail = NULL;
}

void screen_open_detail(struct screen *screen, const struct row *row)
{
    const struct row *identity = row_identity(row);
    screen_close_detail(screen);
    screen->detail = identity;
    screen->query->detail = identity->table->ranked ? identity : NULL;
    screen->scroll = 0;
    screen->query_changed = true;
}

void screen_set_overlay(struct screen *screen, const char *name)
{
    screen->overlay = NULL;
    screen->scroll = screen->item = 0;
    for (const struct pane *const *pane = screen->panes; name && *pane; pane++)
        if (strcmp((*pane)->name, name) == 0)
            screen->overlay = *pane;
}

void screen_open_pane(struct screen *screen, const struct pane *pane)
{
    /* Back in the overview, the focus stays on the table that the user comes from. */
    if (pane->main_table && (!pane->is_overview || screen->pane == pane))
        screen->focus = pane->main_table;
    screen->pane = pane;
    for (size_t table = 0; table < MAX_TABLES; table++)
        screen->watch.grids[table].layout.scroll = 0;
    screen_set_overlay(screen, NULL);
    screen_close_detail(screen);
}

const struct table *screen_table(const struct screen *screen, enum table_id family)
{
    return query_table(screen->query, screen->watch.shown->schema, family);
}

const struct pane *screen_pane_of(const struct screen *screen, enum table_id table)
{
    const char *name =
        (table < TABLE_AGENT ? table_builtin(table) : screen_table(screen, table))->pane;
    const struct pane *fallback = NULL;
    for (const struct pane *const *pane = screen->panes; *pane; pane++) {
        if (name && (*pane)->plan && strcasecmp((*pane)->name, name) == 0)
            return *pane;
        if ((*pane)->main_table == TABLE_HEAPS)
            fallback = *pane;
    }
    /* An agent's table may name no pane, or one of a later version. */
    return fallback;
}

bool screen_has_tab(const struct screen *screen, const struct pane *pane)
{
    return pane->key && (pane == screen->pane || !pane->has_tab || pane->has_tab(screen));
}

bool screen_shows_page(const struct screen *screen)
{
    return screen->overlay || (!screen->picking && (screen->detail || screen->pane->write));
}

const struct pane *screen_list(const struct screen *screen)
{
    const struct pane *pane = screen->overlay;
    if (!pane && !screen->picking && !screen->detail && screen->watch.shown)
        pane = screen->pane;
    return pane && pane->count_items && pane->count_items(screen) ? pane : NULL;
}

const struct grid *screen_focused_grid(const struct screen *screen)
{
    const struct grid *grid = &screen->picker;
    if (!screen->picking && (!screen->watch.shown || !screen->view.table_count))
        return NULL;
    if (!screen->picking)
        grid = &screen->watch.grids[screen_table(screen, screen->focus)->id];
    return grid->layout.table ? grid : NULL;
}

struct grid *screen_grid(struct screen *screen)
{
    return screen_shows_page(screen) ? NULL : (struct grid *)screen_focused_grid(screen);
}

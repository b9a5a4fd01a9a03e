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

void screen_open_pane(struct screen *screen, const struct pane *pane)
{
    /* Back in the overview, the focus stays on the table that the user comes from. */
    if (pane->main_table && (!pane->is_overview || screen->pane == pane))
        screen->focus = pane->main_table;
    screen->pane = pane;
    screen->scroll = 0;
    screen->helping = false;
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
    return !pane->has_tab || pane->has_tab(screen);
}

bool screen_shows_page(const struct screen *screen)
{
    return screen->helping || (!screen->picking && (screen->detail || screen->pane->write));
}

struct grid *screen_grid(struct screen *screen)
{
    if (screen_shows_page(screen))
        return NULL;
    if (screen->picking)
        return &screen->picker;
    if (!screen->watch.shown || !screen->view.table_count)
        return NULL;
    return &screen->watch.grids[screen_table(screen, screen->focus)->id];
}

#include "ui/screen/core/state.h"

#include <stdarg.h>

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
    json_decref(screen->detail);
    screen->query->detail = screen->detail = NULL;
}

void screen_open_pane(struct screen *screen, const struct pane *pane)
{
    /* Back in the overview, the focus stays on the table that the user comes from. */
    if (pane->tables && (!pane->is_overview || screen->pane == pane))
        screen->focus = pane->tables[0];
    screen->pane = pane;
    screen->scroll = 0;
    screen->helping = false;
    screen_close_detail(screen);
}

const struct pane *screen_pane_of(const struct screen *screen, enum table_id table)
{
    for (const struct pane *const *pane = screen->panes + 1; *pane; pane++)
        for (const enum table_id *own = (*pane)->tables; own && *own != TABLE_COUNT; own++)
            if (*own == tables[table].family)
                return *pane;
    return screen->panes[0];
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
    if (!screen->watch.shown || !tables[screen->focus].default_sort)
        return NULL;
    return &screen->watch.grids[query_table(screen->query, screen->focus)];
}

#include "ui/screen/frame.h"

#include <limits.h>

#include "ui/screen/panes/alerts.h"
#include "ui/screen/panes/boxes.h"
#include "ui/screen/panes/header.h"
#include "ui/screen/panes/key_bar.h"
#include "ui/screen/panes/panes.h"
#include "ui/screen/panes/picker.h"

enum { LEAST_WIDTH = 60, LEAST_HEIGHT = 15, ALERT_LINES = 3, ADVICE_MARGINS = 13 };

static bool is_too_small(struct area area)
{
    return area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT;
}

static bool shows_target(const struct screen *screen)
{
    return !screen->overlay && !screen->picking && screen->watch.shown;
}

static struct area take_alert(struct area *area, const char *text)
{
    int lines = min(draw_measure(area->width - 2, text), max(ALERT_LINES, area->height / 4));
    return area_inset(area_take_bottom(area, lines));
}

static void place_around_body(struct screen *screen, struct area *area)
{
    struct view *view = &screen->view;
    char text[TEXT_BYTES];
    view->header = area_take_top(area, header_height(screen, *area));
    view->tabs = area_take_top(area, !screen->pane->is_overview || area->height >= 15);
    alerts_trouble(screen, text);
    view->trouble = take_alert(area, text);
    alerts_deadlock(screen, text);
    view->deadlock = take_alert(area, text);
    view->advice = area_take_bottom(
        area, min(draw_measure(area->width - ADVICE_MARGINS, alerts_advice(screen)),
                  area->height >= 15 ? ALERT_LINES : 1));
}

static void scroll_to_item(struct screen *screen, const struct page *page)
{
    int top = screen->item ? page->selected_top - page->view.y : 0,
        end = page->selected_end - page->view.y;
    screen->scroll = min(max(screen->scroll, end - page->view.height), top);
    screen->item_moved = false;
}

static void place_page(struct screen *screen)
{
    struct view *view = &screen->view;
    int most = 0;
    if (screen_list(screen))
        screen->item = min(screen->item, view->pane->count_items(screen) - 1);
    if (screen->scroll || screen->item_moved || view->pane->follows_end) {
        struct page page = page_begin_measuring(view->body);
        view->pane->write(screen, &page);
        most = page_end(&page);
        if (screen->item_moved)
            scroll_to_item(screen, &page);
    }
    int from = view->pane->follows_end ? most : 0;
    view->page_scroll = max(min(from + screen->scroll, most), 0);
    screen->scroll = view->page_scroll - from;
}

/* NULL for the picker, and for the wait for a target that has printed nothing. */
static const struct pane *choose_body(const struct screen *screen)
{
    if (screen->overlay)
        return screen->overlay;
    if (screen->picking)
        return NULL;
    if (!screen->watch.shown)
        return output_count(&screen->output) ? &output_pane : NULL;
    return screen->detail ? &detail_pane : screen->pane;
}

void frame_lay_out(struct screen *screen)
{
    struct view *view = &screen->view;
    struct area area = draw_whole_screen();
    if (is_too_small(area))
        return;
    view->pane = choose_body(screen);
    view->key_bar = area_take_bottom(&area, 1);
    view->message = take_alert(&area, alerts_message(screen));
    if (shows_target(screen))
        place_around_body(screen, &area);
    else if (!screen->overlay && !screen->picking)
        view->header = area_take_top(&area, 1);
    view->body = area;
    if (view->pane == screen->pane) {
        view->table_count = 0;
        for (size_t table = 0; table < MAX_TABLES; table++)
            screen->watch.grids[table].area = (struct area){0};
    }
    if (view->pane && view->pane->write)
        place_page(screen);
    else if (view->pane)
        boxes_place(screen, area);
    else if (screen->picking)
        picker_place(screen, area);
}

static void draw_tabs(const struct screen *screen, struct area line)
{
    int cells = 0, count = 0;
    for (const struct pane *const *pane = screen->panes; *pane; pane++) {
        if (screen_has_tab(screen, *pane)) {
            cells += 3 + text_width((*pane)->title);
            count++;
        }
    }
    int spare = (line.width - cells) / max(count, 1);
    for (const struct pane *const *next = screen->panes; *next; next++) {
        const struct pane *pane = *next;
        if (!screen_has_tab(screen, pane))
            continue;
        enum style style = pane == screen->pane                                     ? STYLE_SORTED
                           : pane->wants_attention && pane->wants_attention(screen) ? STYLE_NOTE
                                                                                    : STYLE_PLAIN;
        struct area tab = line;
        tab.width =
            draw_format(line.x, line.y, line.width - line.x, style, " %c %.*s%s", pane->key,
                        cells > line.width ? 4 : INT_MAX, pane->title, spare > 0 ? " " : "");
        draw_hotspot(tab, pane->key);
        line.x += tab.width + (spare > 1);
    }
}

static void draw_top_advice(const struct screen *screen, struct area line)
{
    struct area text = {
        .x = 3, .y = line.y, .width = line.width - ADVICE_MARGINS, .height = line.height};
    draw_fitted(1, line.y, STYLE_ALARM, "!");
    draw_wrapped(text, STYLE_NOTE, alerts_advice(screen));
    draw_format(line.width - 9, line.y, 8, STYLE_TITLE, "%c %s", advice_pane.key,
                advice_pane.title);
    draw_hotspot(line, advice_pane.key);
}

static void draw_around_body(const struct screen *screen)
{
    const struct view *view = &screen->view;
    char text[TEXT_BYTES];
    header_draw(screen, view->header);
    if (view->tabs.height)
        draw_tabs(screen, view->tabs);
    alerts_trouble(screen, text);
    draw_wrapped(view->trouble, STYLE_ALARM, text);
    alerts_deadlock(screen, text);
    draw_wrapped(view->deadlock, STYLE_ALARM, text);
    if (view->advice.height)
        draw_top_advice(screen, view->advice);
}

static void draw_waiting(const struct screen *screen, struct area line)
{
    char **command = screen->options->source.command;
    draw_format(1, line.y, line.width - 2, STYLE_BOLD,
                command                                   ? "Waiting for an agent in %s"
                : screen->feed && screen->feed->attaching ? "Attaching to %s"
                                                          : "Waiting for %s",
                command ? command[0] : screen->source->settings.target);
}

static void draw_body(const struct screen *screen)
{
    const struct view *view = &screen->view;
    if (view->pane && view->pane->write) {
        struct page page = page_begin(view->body, view->page_scroll);
        view->pane->write(screen, &page);
        page_end(&page);
    } else if (view->pane) {
        boxes_draw(screen);
    } else if (screen->picking) {
        picker_draw(screen, view->body);
    }
}

void frame_draw(const struct screen *screen)
{
    struct area area = draw_whole_screen();
    draw_begin();
    if (is_too_small(area)) {
        char text[64];
        snprintf(text, sizeof text, "gctop needs %dx%d; this is %dx%d", LEAST_WIDTH, LEAST_HEIGHT,
                 area.width, area.height);
        draw_wrapped(area, STYLE_BOLD, text);
    } else {
        if (shows_target(screen))
            draw_around_body(screen);
        else if (!screen->overlay && !screen->picking)
            draw_waiting(screen, screen->view.header);
        draw_body(screen);
        draw_wrapped(screen->view.message, STYLE_NOTE, alerts_message(screen));
        key_bar_draw(screen, screen->view.key_bar);
    }
    draw_end();
}

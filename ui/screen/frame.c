/* One frame: header, tabs, body, the lines that call for attention, and the key bar. */
#include <string.h>

#include "src/base/process.h"
#include "ui/format/remarks.h"
#include "ui/screen/header.h"
#include "ui/screen/keys.h"
#include "ui/screen/page.h"
#include "ui/screen/panes.h"
#include "ui/screen/picker.h"
#include "ui/screen/targets.h"

enum {
    LEAST_WIDTH = 60,
    LEAST_HEIGHT = 15,
    ALERT_LINES = 3,
    FEWEST_ROWS = 20,
    FEWEST_COLLECTIONS = 10,
    MOST_ROWS = 2000
};

static void draw_alert(struct area *area, enum style style, const char *text)
{
    int lines = min(draw_wrapped((struct area){.width = area->width - 2}, style, text),
                    max(ALERT_LINES, area->height / 4));
    struct area taken = area_take_bottom(area, lines);
    draw_wrapped((struct area){taken.x + 1, taken.y, taken.width - 2, taken.height}, style, text);
}

static void describe_end(const struct screen *screen, char *out)
{
    const struct feed *feed = screen->feed;
    int status = screen->source->command_status;
    if (feed && *feed->problem.text)
        remarks_add(out, " ", "%s.", feed->problem.text);
    else if (status >= 0)
        remarks_add(out, " ", "The command ended with status %d.", status);
    else
        remarks_add(out, " ", "The target has ended.");
    remarks_add(out, " ",
                sample_is_final(screen->watch.latest)
                    ? "These are its final figures."
                    : "It sent no final snapshot, so the last figures are incomplete.");
    if (targets_have_picker(screen))
        remarks_add(out, " ", "Esc lists the others.");
}

static void draw_trouble(const struct screen *screen, struct area *area)
{
    const struct feed *feed = screen->feed;
    char text[TEXT_BYTES] = "";
    struct process process;
    if (screen->source && (!feed || feed->state == FEED_ENDED))
        describe_end(screen, text);
    else if (feed && feed->state == FEED_STALLED)
        remarks_add(text, "", "The target %s; these are its last figures.",
                    process_read(feed->pid, &process) && strchr("Tt", process.state)
                        ? "is stopped by a signal or a debugger"
                        : "is not answering");
    draw_alert(area, STYLE_ALARM, text);
    const json_t *deadlock =
        json_array_get(json_object_get(screen->watch.shown->data, "deadlocks"), 0);
    if (deadlock) {
        remarks_deadlock(text, deadlock);
        draw_alert(area, STYLE_ALARM, text);
    }
}

static void draw_top_advice(struct screen *screen, struct area *area)
{
    const json_t *all = json_object_get(screen->watch.shown->data, "advice"),
                 *first = json_array_get(all, 0);
    const char *text = field_text(first, field_text(first, "summary") ? "summary" : "evidence");
    if (!text || screen->pane != PANE_OVERVIEW || screen_shows_page(screen))
        return;
    struct area line = area_take_bottom(area, 1);
    draw_format(1, line.y, line.width - 12, STYLE_NOTE, "! %s", text);
    draw_text(line.width - 9, line.y, 8, STYLE_TITLE, "6 Advice");
    screen_add_spot(screen, line, '1' + PANE_ADVICE);
}

static void draw_waiting(struct screen *screen, struct area area)
{
    char **command = screen->options->source.command;
    draw_format(1, area_take_top(&area, 1).y, area.width - 2, STYLE_BOLD,
                command                                   ? "Waiting for an agent in %s"
                : screen->feed && screen->feed->attaching ? "Attaching to %s"
                                                          : "Waiting for %s",
                command          ? command[0]
                : screen->source ? screen->source->settings.target
                                 : screen->options->source.target);
    if (output_count(&screen->output))
        page_draw_output(screen, area);
}

static void draw_watch(struct screen *screen, struct area area)
{
    header_draw(screen, &area);
    if (screen->pane != PANE_OVERVIEW || area.height >= 26)
        panes_draw_tabs(screen, area_take_top(&area, 1));
    draw_trouble(screen, &area);
    draw_top_advice(screen, &area);
    screen->body = area;
    if (screen->detail) {
        page_draw(screen, area, page_detail);
        return;
    }
    screen->shown_table_count = 0;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        screen->watch.grids[table].area = (struct area){0};
    if (screen->pane == PANE_ADVICE)
        page_draw(screen, area, page_advice);
    else if (screen->pane == PANE_OUTPUT)
        page_draw_output(screen, area);
    else
        panes_draw(screen, area);
}

/*
 * Asks for the rows that show, and for a screenful more where they may scroll or have room to grow.
 * Of a table that does not show, it asks for enough for history.
 */
static void ask_for_rows(struct screen *screen, int height)
{
    bool needs_more = false;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (!tables[table].ranked || tables[table].family != table ||
            options_given(screen->options, "limit"))
            continue;
        const struct grid *grid = &screen->watch.grids[query_table(screen->query, table)];
        int shown = max(grid->top + grid->area.height, grid->index + 1);
        size_t *limit = &screen->query->limits[table];
        needs_more |= screen->watch.latest && (size_t)shown > *limit &&
                      !sample_is_whole(screen->watch.latest, query_table(screen->query, table));
        bool may_grow =
            grid->selected || grid->top + grid->area.height > (int)json_array_size(grid->rows);
        *limit = min(max(shown + (may_grow ? height : 0), FEWEST_ROWS), MOST_ROWS);
    }
    screen->query->recent_limit =
        screen->pane == PANE_GC || screen->detail ? 0 : FEWEST_COLLECTIONS;
    watch_keep_rows(&screen->watch, screen->query);
    if (needs_more)
        screen_requery(screen);
}

void screen_compose(struct screen *screen)
{
    struct area area = draw_begin();
    int height = area.height;
    screen->outdated = false;
    screen->spot_count = 0;
    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        char text[64];
        snprintf(text, sizeof text, "gctop needs %dx%d; this is %dx%d", LEAST_WIDTH, LEAST_HEIGHT,
                 area.width, area.height);
        draw_wrapped(area, STYLE_BOLD, text);
        return;
    }
    struct area bar = area_take_bottom(&area, 1);
    draw_alert(&area, STYLE_NOTE, screen->message);
    screen->body = area;
    if (screen->helping)
        page_draw(screen, area, page_help);
    else if (screen->picking)
        picker_draw(screen, area);
    else if (screen->watch.shown)
        draw_watch(screen, area);
    else
        draw_waiting(screen, area);
    keys_draw_bar(screen, bar);
    ask_for_rows(screen, height);
}

void screen_draw(struct screen *screen)
{
    uv_timer_stop(&screen->draw_timer);
    screen_compose(screen);
    draw_end();
}

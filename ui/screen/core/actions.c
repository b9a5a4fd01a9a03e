#include "ui/screen/core/actions.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <time.h>

#include "ui/screen/core/player.h"
#include "ui/screen/core/targets.h"
#include "ui/screen/core/terminal.h"

void act_pane(struct screen *screen, int code)
{
    for (const struct pane *const *pane = screen->panes; *pane; pane++)
        if ((*pane)->key == code)
            screen_open_pane(screen, *pane);
}

static const struct pane *next_pane(const struct screen *screen, int step)
{
    int count = 0, at = 0;
    for (; screen->panes[count]; count++)
        at = screen->panes[count] == screen->pane ? count : at;
    do
        at = (at + step + count) % count;
    while (!screen_has_tab(screen, screen->panes[at]));
    return screen->panes[at];
}

void act_next_table(struct screen *screen, int code)
{
    int step = code == '\t' || code == KEY_RIGHT ? 1 : -1, count = (int)screen->view.table_count,
        at = 0;
    while (at < count && tables[screen->view.tables[at]].family != screen->focus)
        at++;
    if (!screen_shows_page(screen) && at + step >= 0 && at + step < count) {
        screen->focus = tables[screen->view.tables[at + step]].family;
        return;
    }
    screen_open_pane(screen, next_pane(screen, step));
    if (screen->pane->tables)
        screen->focus = screen->pane->tables[0];
}

static struct grid *grid_of(struct screen *screen, enum table_id table)
{
    return table == TABLE_TARGETS ? &screen->picker
                                  : &screen->watch.grids[query_table(screen->query, table)];
}

void actions_sort(struct screen *screen, enum table_id table, const char *key)
{
    struct order *order = &screen->query->orders[tables[table].family];
    *order = (struct order){0};
    snprintf(order->name, sizeof order->name, "%s", key);
    /* The agent may have no time for its reasons, and then the default order finds another. */
    if (table != TABLE_TARGETS && !*screen->query->any_order.name &&
        strcmp(key, tables[table].default_sort) == 0)
        *order->name = '\0';
    screen->query_changed = true;
}

void act_top_of(struct screen *screen, int code)
{
    enum table_id table = code == 'M' ? TABLE_HEAPS : code == 'L' ? TABLE_LOCKS : TABLE_REASONS;
    const char *key = tables[table].default_sort;
    if (screen->picking) {
        table = TABLE_TARGETS;
        key = code == 'M' ? "heap_bytes" : code == 'L' ? "lock_wait_ns_per_s" : "gc_time_ns_per_s";
    } else {
        screen_open_pane(screen, screen_pane_of(screen, table));
    }
    grid_to_top(grid_of(screen, table));
    actions_sort(screen, table, key);
}

void act_next_column(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    const struct column *column = grid ? grid_next_column(grid, code == '<' ? -1 : 1) : NULL;
    if (column)
        actions_sort(screen, grid->layout.table, column->key);
}

void act_reverse(struct screen *screen, int code)
{
    const struct grid *grid = screen_grid(screen);
    (void)code;
    if (!grid)
        return;
    screen->query->orders[tables[grid->layout.table].family].reversed ^= true;
    screen->query_changed = true;
}

void act_move(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    int page = max((grid ? grid->area.height : screen->view.body.height) - 2, 1), far = INT_MAX / 4;
    int step = code == KEY_UP || code == 'k'     ? -1
               : code == KEY_DOWN || code == 'j' ? 1
               : code == KEY_PPAGE               ? -page
               : code == KEY_NPAGE               ? page
               : code == KEY_HOME || code == 'g' ? -far
                                                 : far;
    if (!grid)
        screen->scroll = max(min(screen->scroll + step, far), -far);
    else if (step == -far)
        grid_to_top(grid);
    else
        grid_select(grid, grid->index + step);
}

void act_enter(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    (void)code;
    if (!grid || !grid_row(grid))
        return;
    if (screen->picking) {
        targets_pick(screen);
        return;
    }
    screen->detail_table = screen->query->detail_table = grid->layout.table;
    screen->detail = rows_identity(grid->layout.table, grid_row(grid));
    screen->query->detail =
        tables[tables[grid->layout.table].family].ranked ? screen->detail : NULL;
    screen->scroll = 0;
    screen->query_changed = true;
}

static void set_filter(struct screen *screen, const char *text)
{
    snprintf(screen->query->filter, sizeof screen->query->filter, "%s", text ? text : "");
    screen->query_changed = true;
}

void act_back(struct screen *screen, int code)
{
    (void)code;
    screen->scroll = 0;
    if (screen->helping) {
        screen->helping = false;
    } else if (screen->detail) {
        screen_close_detail(screen);
    } else if (*screen->query->filter) {
        set_filter(screen, NULL);
    } else if (!screen->pane->is_overview && !screen->picking) {
        screen_open_pane(screen, screen->panes[0]);
    } else if (!screen->picking && targets_have_picker(screen)) {
        targets_show_picker(screen);
    }
}

void act_filter(struct screen *screen, int code)
{
    (void)code;
    screen->prompt =
        (struct prompt){.question = "Filter:", .typed = set_filter, .answered = set_filter};
    snprintf(screen->prompt.text, sizeof screen->prompt.text, "%s", screen->query->filter);
}

void act_group(struct screen *screen, int code)
{
    enum table_id *table = &screen->query->lock_table;
    (void)code;
    *table = *table == TABLE_LOCK_CLASSES ? TABLE_LOCKS
             : *table == TABLE_LOCKS      ? TABLE_LOCK_OWNERS
                                          : TABLE_LOCK_CLASSES;
    if (!screen->pane->is_overview || screen_shows_page(screen))
        screen_open_pane(screen, screen_pane_of(screen, TABLE_LOCKS));
    screen->focus = TABLE_LOCKS;
    screen->query_changed = true;
}

void act_zero(struct screen *screen, int code)
{
    (void)code;
    watch_toggle_baseline(&screen->watch);
    screen_say(screen,
               screen->watch.baseline
                   ? "Counting from now, on this screen only; z counts from the start again."
                   : "Counting from the start.");
}

void act_pause(struct screen *screen, int code)
{
    (void)code;
    if (screen->watch.paused && !screen->player)
        watch_resume(&screen->watch);
    else
        screen->watch.paused = !screen->watch.paused;
}

void act_step(struct screen *screen, int code)
{
    struct watch *watch = &screen->watch;
    int step = code == '[' || code == '{' ? -1 : 1, last = (int)history_count(watch->history) - 1;
    int index = (int)watch_index(watch) + step;
    bool by_minute = code == '{' || code == '}';
    if (screen->player) {
        player_step(screen, step, by_minute);
        return;
    }
    while (by_minute && index > 0 && index < last &&
           step * (history_time_ms(watch->history, index) - watch->shown->time_ms) < 60 * 1000)
        index += step;
    if (index < 0)
        screen_say(screen, "This is the oldest sample.");
    else if (index > last)
        watch_resume(watch);
    else
        watch_show(watch, index);
}

void act_jump(struct screen *screen, int code)
{
    (void)code;
    if (screen->player)
        screen->prompt =
            (struct prompt){.question = "Go to (14:03, +5m, 50%):", .answered = player_jump};
    else
        screen_say(screen, "t jumps within a recording; here [ ] and { } go through the history.");
}

void act_save(struct screen *screen, int code)
{
    char when[24];
    struct tm parts;
    (void)code;
    strftime(when, sizeof when, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    screen->prompt =
        (struct prompt){.question = "Save the history as:", .answered = player_save_history};
    snprintf(screen->prompt.text, sizeof screen->prompt.text, "gctop-%s.zst", when);
}

void act_interval(struct screen *screen, int code)
{
    static const unsigned steps_ms[] = {100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000};
    unsigned now_ms = screen->options->source.interval_ms, next_ms = now_ms;
    for (size_t i = 0; i < LENGTH(steps_ms); i++)
        if (code == '-' ? steps_ms[i] < now_ms : steps_ms[i] > now_ms && next_ms == now_ms)
            next_ms = steps_ms[i];
    targets_set_interval(screen, next_ms);
    screen_say(screen, "A sample every %g s.", next_ms / 1000.0);
}

static const char *deep_text(const struct screen *screen, const char *key)
{
    const char *text = field_text(json_object_get(screen->watch.latest->data, "deep"), key);
    return text ? text : "not stated";
}

static void switch_deep_on(struct screen *screen, const char *answer)
{
    if (!answer || !screen->watch.latest)
        return;
    screen->query->deep = true;
    screen_say(screen, "Deep probes on: %s. Cost: %s. D switches them off.",
               deep_text(screen, "adds"), deep_text(screen, "cost"));
    screen->query_changed = true;
}

void act_deep(struct screen *screen, int code)
{
    const json_t *deep = json_object_get(screen->watch.latest->data, "deep");
    (void)code;
    if (!screen->feed || screen->feed->state == FEED_ENDED) {
        screen_say(screen, "Deep probes need a running target.");
    } else if (screen->query->deep) {
        screen->query->deep = false;
        screen_say(screen, "Deep probes off.");
        screen->query_changed = true;
    } else if (!deep) {
        screen_say(screen, "This runtime has no deep probes: all that it can tell is on already.");
    } else if (field_true(deep, "permanent") && !field_true(deep, "on")) {
        screen_say(screen, "Deep probes add %s. Cost: %s.", deep_text(screen, "adds"),
                   deep_text(screen, "cost"));
        screen->prompt = (struct prompt){.question = "This cannot be undone. Go on? (y/n)",
                                         .yes_or_no = true,
                                         .answered = switch_deep_on};
    } else {
        switch_deep_on(screen, "y");
    }
}

void act_help(struct screen *screen, int code)
{
    (void)code;
    screen->helping = !screen->helping;
    screen->scroll = 0;
}

void act_quit(struct screen *screen, int code)
{
    (void)code;
    screen_quit(screen);
}

void act_redraw(struct screen *screen, int code)
{
    (void)screen, (void)code;
    draw_afresh();
}

void act_suspend(struct screen *screen, int code)
{
    (void)screen, (void)code;
    terminal_suspend();
}

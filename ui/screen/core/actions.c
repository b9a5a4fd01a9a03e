#include "ui/screen/core/actions.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <time.h>

#include "ui/screen/core/playback.h"
#include "ui/screen/core/quit.h"
#include "ui/screen/core/save.h"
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
    while (at < count && screen->view.tables[at] != screen->focus)
        at++;
    if (!screen_shows_page(screen) && at + step >= 0 && at + step < count) {
        screen->focus = screen->view.tables[at + step];
        return;
    }
    screen_open_pane(screen, next_pane(screen, step));
    if (screen->pane->main_table)
        screen->focus = screen->pane->main_table;
}

void actions_sort(struct screen *screen, const struct table *table, const struct column *column)
{
    struct order *order = &screen->query->orders[table->family];
    *order = (struct order){0};
    /* The default order gives way where its column is empty, as when reasons have no time. */
    if (table->id == TABLE_TARGETS || *screen->query->any_order.name ||
        column->id != table->default_sort)
        snprintf(order->name, sizeof order->name, "%s", column->key);
    screen->query_changed = true;
}

void act_top_of(struct screen *screen, int code)
{
    const struct table *table = table_builtin(code == 'M'   ? TABLE_HEAPS
                                              : code == 'L' ? TABLE_LOCKS
                                                            : TABLE_REASONS);
    enum column_id column = table->default_sort;
    if (screen->picking) {
        table = table_builtin(TABLE_TARGETS);
        column = code == 'M'   ? COL_HEAP_BYTES
                 : code == 'L' ? COL_LOCK_WAIT_NS_PER_S
                               : COL_GC_TIME_NS_PER_S;
        grid_to_top(&screen->picker);
    } else {
        screen_open_pane(screen, screen_pane_of(screen, table->id));
        if (screen->watch.shown)
            grid_to_top(&screen->watch.grids[screen_table(screen, table->id)->id]);
    }
    actions_sort(screen, table, table_column(table, column));
}

void act_next_column(struct screen *screen, int code)
{
    struct grid *grid = screen_grid(screen);
    const struct column *column = grid ? grid_next_column(grid, code == '<' ? -1 : 1) : NULL;
    if (column)
        actions_sort(screen, grid->layout.table, column);
}

void act_reverse(struct screen *screen, int code)
{
    const struct grid *grid = screen_grid(screen);
    (void)code;
    if (!grid)
        return;
    screen->query->orders[grid->layout.table->family].reversed ^= true;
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
    screen->detail = row_identity(grid_row(grid));
    screen->query->detail = screen->detail->table->ranked ? screen->detail : NULL;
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
    enum table_id *table = &screen->query->groupings[TABLE_LOCKS];
    (void)code;
    *table = *table == TABLE_LOCK_CLASSES  ? TABLE_LOCKS
             : *table == TABLE_LOCK_OWNERS ? TABLE_LOCK_CLASSES
                                           : TABLE_LOCK_OWNERS;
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
    playback_toggle_pause(screen);
}

void act_step(struct screen *screen, int code)
{
    playback_step(screen, code == '[' || code == '{' ? -1 : 1, code == '{' || code == '}');
}

void act_jump(struct screen *screen, int code)
{
    (void)code;
    if (playback_is_recorded(screen))
        screen->prompt =
            (struct prompt){.question = "Go to (14:03, +5m, 50%):", .answered = playback_jump};
    else
        screen_say(screen, "t jumps within a recording; here [ ] and { } go through the history.");
}

void act_save(struct screen *screen, int code)
{
    char when[24];
    struct tm parts;
    (void)code;
    strftime(when, sizeof when, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    screen->prompt = (struct prompt){.question = "Save the history as:", .answered = save_history};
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

static const char *stated(const char *text)
{
    return text ? text : "not stated";
}

static void switch_deep_on(struct screen *screen, const char *answer)
{
    if (!answer || !screen->watch.latest)
        return;
    screen->query->deep = true;
    screen_say(screen, "Deep probes on: %s. Cost: %s. D switches them off.",
               stated(screen->watch.latest->deep.adds), stated(screen->watch.latest->deep.cost));
    screen->query_changed = true;
}

void act_deep(struct screen *screen, int code)
{
    const struct sample *latest = screen->watch.latest;
    (void)code;
    if (!screen->feed || screen->feed->recorded || screen->feed->state == FEED_ENDED) {
        screen_say(screen, "Deep probes need a running target.");
    } else if (screen->query->deep) {
        screen->query->deep = false;
        screen_say(screen, "Deep probes off.");
        screen->query_changed = true;
    } else if (!latest->deep.offered) {
        screen_say(screen, "This runtime has no deep probes: all that it can tell is on already.");
    } else if (latest->deep.permanent && !latest->deep.on) {
        screen_say(screen, "Deep probes add %s. Cost: %s.", stated(screen->watch.latest->deep.adds),
                   stated(screen->watch.latest->deep.cost));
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
    quit_request(screen);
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

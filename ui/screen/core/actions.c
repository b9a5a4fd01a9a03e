#include "ui/screen/core/actions.h"

#include <curses.h>

#include <time.h>

#include "ui/screen/core/filter.h"
#include "ui/screen/core/members.h"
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
    if (!count)
        return screen->pane;
    do
        at = (at + step + count) % count;
    while (!screen_has_tab(screen, screen->panes[at]));
    return screen->panes[at];
}

void act_next_table(struct screen *screen, int code)
{
    int step = code == '\t' ? 1 : -1, count = (int)screen->view.table_count, at = 0;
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

void act_enter(struct screen *screen, int code)
{
    const struct pane *list = screen_list(screen);
    struct grid *grid = screen_grid(screen);
    if (list) {
        screen->item = code >= FIRST_ITEM_KEY ? code - FIRST_ITEM_KEY : screen->item;
        list->choose(screen, screen->item);
    } else if (!grid || !grid_row(grid)) {
        screen_say(screen, "There is no row here to open.");
    } else if (screen->picking) {
        targets_pick(screen);
    } else {
        members_open_row(screen, grid_row(grid));
    }
}

void act_back(struct screen *screen, int code)
{
    (void)code;
    screen->scroll = 0;
    if (screen->overlay)
        screen_set_overlay(screen, NULL);
    else if (screen->detail)
        screen_close_detail(screen);
    else if (*filter_text(screen))
        filter_set(screen, NULL);
    else if (!screen->pane->is_overview && !screen->picking)
        screen_open_pane(screen, screen->panes[0]);
    else if (screen->in_member)
        members_leave(screen);
    else if (!screen->picking && targets_have_picker(screen))
        targets_show_picker(screen);
    else
        screen_say(screen, "There is nothing to go back to; q quits.");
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
    if (screen->overlay && screen_list(screen))
        act_enter(screen, code);
    else if (screen->watch.shown)
        playback_toggle_pause(screen);
    else
        screen_say(screen, "There is no target to pause.");
}

void act_step(struct screen *screen, int code)
{
    playback_step(screen, code == '[' || code == '{' ? -1 : 1, code == '{' || code == '}');
}

void act_find_advice(struct screen *screen, int code)
{
    playback_find_advice(screen, code == 'n' ? 1 : -1);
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
    screen_set_overlay(screen, screen->overlay ? NULL : "help");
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

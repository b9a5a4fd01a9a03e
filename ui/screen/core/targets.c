#include "ui/screen/core/targets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/process.h"
#include "src/source/target_rows.h"
#include "ui/screen/core/playback.h"
#include "ui/screen/core/quit.h"
#include "ui/screen/core/save.h"

/* The picker reads its rows a little after each round of polls. */
enum { PICKER_LAG_MS = 60, OUTPUT_LAG_MS = 50, PROGRESS_DELAY_MS = 500 };

struct feed *targets_sum(const struct source *source)
{
    struct feed *feed = source->feeds;
    while (feed && !feed->is_sum)
        feed = feed->next;
    return source->settings.tree == TREE_NEVER ? NULL : feed;
}

bool targets_are_recorded(const struct screen *screen)
{
    return screen->source->feeds && screen->source->feeds->recorded;
}

static size_t count_feeds(const struct screen *screen, bool only_running)
{
    size_t count = 0;
    for (const struct feed *feed = screen->source ? screen->source->feeds : NULL; feed;
         feed = feed->next)
        count += feed->latest && !(only_running && feed->state == FEED_ENDED);
    return count;
}

bool targets_have_picker(const struct screen *screen)
{
    return screen->began_as_list || (targets_are_recorded(screen) && screen->source->feeds->next) ||
           (screen->options->source.command && !screen->source->sum &&
            count_feeds(screen, false) > 1);
}

static void stop_watching(struct screen *screen)
{
    save_finish(screen);
    watch_clear(&screen->watch);
    if (screen->tree_watch)
        watch_clear(screen->tree_watch);
    free(screen->tree_watch);
    screen->tree_watch = NULL;
    screen->in_member = false;
    watch_keep_rows(&screen->watch, screen->query);
    screen_close_detail(screen);
    screen->feed = NULL;
    /* The next target may not have the table that was in focus. */
    screen->view.table_count = 0;
    screen->focus =
        screen->pane->main_table ? screen->pane->main_table : screen->panes[0]->main_table;
}

void targets_watch(struct screen *screen, struct feed *feed)
{
    stop_watching(screen);
    uv_timer_stop(&screen->picker_timer);
    screen->picking = false;
    screen->feed = feed;
    if (feed && feed->recorded)
        source_seek(feed, 0);
    else if (feed && feed->latest)
        watch_add(&screen->watch, feed->latest, feed->source->settings.interval_ms);
}

static void on_picker_time(uv_timer_t *timer)
{
    struct screen *screen = timer->data;
    rows_clear(&screen->targets);
    screen->targets = target_rows(screen->source);
    screen->targets_listed = true;
    screen_update_soon(screen, 0);
}

static void start_picking(struct screen *screen)
{
    stop_watching(screen);
    screen->picking = true;
    uv_timer_start(&screen->picker_timer, on_picker_time,
                   screen->targets_listed ? 0 : PICKER_LAG_MS,
                   screen->source->settings.interval_ms);
}

/* A tree opens on its only target, and on its picker if it grows before the user has acted. */
static void follow_tree(struct screen *screen, struct feed *feed)
{
    const struct feed *watched = screen->feed;
    bool first = feed->samples == 1, alone = count_feeds(screen, true) <= 1;
    if (screen->picking || feed == watched)
        return;
    if (!watched || (first && watched->state == FEED_ENDED && (alone || watched->pid == feed->pid)))
        targets_watch(screen, feed);
    else if (first && !screen->user_acted && !alone)
        start_picking(screen);
}

/* A tree's sum may come after its root, and a named target may come back as another process. */
static bool takes_over(const struct screen *screen, const struct feed *feed)
{
    if (screen->picking || screen->in_member || feed->recorded || feed == screen->feed)
        return false;
    return feed->is_sum || (!screen->feed && source_stands_for_target(feed));
}

static void on_sample(void *context, struct feed *feed)
{
    struct screen *screen = context;
    struct problem problem;
    if (screen->tree_watch && feed->is_sum)
        watch_add(screen->tree_watch, feed->latest, feed->source->settings.interval_ms);
    if (screen->options->source.command && !screen->source->sum)
        follow_tree(screen, feed);
    else if (takes_over(screen, feed))
        targets_watch(screen, feed);
    if (feed != screen->feed)
        return;
    if (feed->samples == 1 && !query_check(screen->query, feed->latest->schema, &problem) &&
        options_given(screen->options, "sort"))
        screen_say(screen, "%s", problem.text);
    if (screen->watch.latest != feed->latest)
        watch_add(&screen->watch, feed->latest,
                  feed->recorded ? 0 : feed->source->settings.interval_ms);
    screen_update_soon(screen, 0);
}

static void on_recording_changed(struct screen *screen, const struct feed *feed)
{
    struct watch *watch = &screen->watch;
    if (*feed->problem.text)
        screen_say(screen, "%s", feed->problem.text);
    if (feed->state == FEED_ENDED && !watch->paused) {
        watch->paused = true;
        screen_say(screen, END_OF_RECORDING);
    } else if (feed->state != FEED_ENDED && *feed->problem.text && watch->latest) {
        /* The sample before a damaged one stands in for it, which keeps the positions in step. */
        watch_add(watch, watch->latest, 0);
    }
}

static void on_rewound(void *context, struct feed *feed)
{
    struct screen *screen = context;
    (void)feed;
    save_finish(screen);
    watch_forget_history(&screen->watch);
}

static void on_progress(void *context, double done)
{
    const struct screen *screen = context;
    if (uv_hrtime() - screen->opened_ns > PROGRESS_DELAY_MS * UINT64_C(1000000) &&
        isatty(STDERR_FILENO))
        fprintf(stderr, "gctop: reading the recording: %.0f%%\r", 100 * done);
}

static void on_notice(void *screen, const char *text)
{
    screen_say(screen, "%s", text);
}

static void on_changed(void *context, struct feed *feed)
{
    struct screen *screen = context;
    struct process process;
    if (feed != screen->feed)
        return;
    if (feed->recorded)
        on_recording_changed(screen, feed);
    screen->target_stopped = feed->state == FEED_STALLED && process_read(feed->pid, &process) &&
                             strchr("Tt", process.state);
    screen_update_soon(screen, 0);
}

static void on_dropped(void *context, struct feed *feed)
{
    struct screen *screen = context;
    if (feed == screen->feed)
        screen->feed = NULL;
}

static void on_output(void *context, const char *bytes, size_t size)
{
    struct screen *screen = context;
    size_t before = screen->output.total;
    output_add(&screen->output, bytes, size);
    if (screen->ended_unseen)
        quit_after_output(screen);
    if (screen->pane->follows_end && screen->scroll < 0)
        screen->scroll -= (int)(screen->output.total - before);
    if (screen->pane->follows_end || !screen->watch.shown)
        screen_update_soon(screen, OUTPUT_LAG_MS);
}

static void on_done(void *context, int status, const char *problem)
{
    struct screen *screen = context;
    if (screen->began_as_list) {
        targets_show_picker(screen);
        screen_say(screen, "%s", problem ? problem : "");
        return;
    }
    if (screen->ending.requested)
        return;
    screen->status = status;
    if (!screen->watch.shown && !screen->picking) {
        /* There is nothing to look at but why. */
        screen->ended_unseen = true;
        problem_set(&screen->exit_message, "%s", problem ? problem : "");
        quit_after_output(screen);
        return;
    }
    screen_update_soon(screen, 0);
}

static bool open_source(struct screen *screen, const char *target, struct problem *problem)
{
    static const struct source_events events = {.sample = on_sample,
                                                .changed = on_changed,
                                                .dropped = on_dropped,
                                                .output = on_output,
                                                .done = on_done,
                                                .progress = on_progress,
                                                .rewound = on_rewound,
                                                .notice = on_notice};
    struct source_settings settings = screen->options->source;
    settings.target = target;
    settings.persistent = settings.paced = true;
    settings.output = OUTPUT_CAPTURED;
    if (settings.tree == TREE_FOR_A_NAME)
        settings.tree = TREE_IF_WORKERS;
    if (!target && !settings.command)
        settings.query = &screen->picker_query;
    struct source *source = source_open(screen->loop, &settings, &events, screen, problem);
    if (!source)
        return false;
    source_close(screen->source);
    screen->source = source;
    if (source_warning(source))
        screen_say(screen, "%s", source_warning(source));
    if (targets_sum(source))
        targets_watch(screen, targets_sum(source));
    else if (source_is_a_list(source) || (targets_are_recorded(screen) && source->feeds->next))
        start_picking(screen);
    else if (target)
        targets_watch(screen, source->feeds);
    return true;
}

bool targets_open(struct screen *screen, struct problem *problem)
{
    screen->picker_query.passive = true;
    screen->opened_ns = uv_hrtime();
    if (!open_source(screen, screen->options->source.target, problem))
        return false;
    screen->began_as_list = source_is_a_list(screen->source);
    return true;
}

void targets_pick(struct screen *screen)
{
    const struct row *row = grid_row(&screen->picker);
    struct problem problem;
    if (!row)
        return;
    grid_select(&screen->picker, screen->picker.index);
    snprintf(screen->picked_pid, sizeof screen->picked_pid, "%.0f", row_number(row, COL_PID));
    if (targets_are_recorded(screen)) {
        targets_watch(screen,
                      source_feed_numbered(screen->source, (size_t)row_number(row, COL_NUMBER)));
    } else if (!screen->began_as_list) {
        for (struct feed *feed = screen->source->feeds; feed; feed = feed->next)
            if (feed->pid == row_number(row, COL_PID) && feed->latest)
                targets_watch(screen, feed);
    } else if (!open_source(screen, screen->picked_pid, &problem)) {
        screen_say(screen, "%s", problem.text);
    }
    screen->query_changed = true;
}

void targets_show_picker(struct screen *screen)
{
    struct problem problem;
    screen->pane = screen->panes[0];
    if (!screen->began_as_list) {
        start_picking(screen);
        return;
    }
    /* Deep probes were chosen for the target that is being left. */
    screen->query->deep = options_given(screen->options, "deep");
    if (!open_source(screen, screen->options->source.target, &problem))
        screen_say(screen, "%s", problem.text);
    if (screen->picking)
        uv_timer_start(&screen->picker_timer, on_picker_time, PICKER_LAG_MS,
                       screen->source->settings.interval_ms);
}

void targets_set_interval(struct screen *screen, unsigned interval_ms)
{
    screen->options->source.interval_ms = interval_ms;
    screen->source->settings.interval_ms = interval_ms;
    source_refresh(screen->source);
    if (screen->picking)
        uv_timer_start(&screen->picker_timer, on_picker_time, PICKER_LAG_MS, interval_ms);
}

void targets_close(struct screen *screen)
{
    source_close(screen->source);
    screen->source = NULL;
    stop_watching(screen);
    rows_clear(&screen->targets);
    grid_clear(&screen->picker);
}

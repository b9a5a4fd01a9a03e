#include "ui/screen/core/targets.h"

#include <string.h>

#include "src/base/process.h"
#include "src/recording/recording.h"
#include "src/source/machine.h"
#include "ui/screen/core/player.h"

/* The picker reads its rows a little after each round of polls. */
enum { PICKER_LAG_MS = 60, OUTPUT_LAG_MS = 50 };

static bool is_machine(const struct screen *screen)
{
    return !screen->options->source.target && !screen->options->source.command;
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
    return is_machine(screen) || (screen->player && json_array_size(screen->targets) > 1) ||
           (screen->options->source.command && count_feeds(screen, false) > 1);
}

static void stop_watching(struct screen *screen)
{
    watch_clear(&screen->watch);
    watch_keep_rows(&screen->watch, screen->query);
    screen_close_detail(screen);
    screen->feed = NULL;
}

static void start_watching(struct screen *screen, struct feed *feed)
{
    stop_watching(screen);
    uv_timer_stop(&screen->picker_timer);
    screen->picking = false;
    screen->feed = feed;
    if (feed && feed->latest)
        watch_add(&screen->watch, feed->latest, feed->source->settings.interval_ms);
}

static void on_picker_time(uv_timer_t *timer)
{
    struct screen *screen = timer->data;
    json_decref(screen->targets);
    screen->targets = machine_targets(screen->source);
    screen_update_soon(screen, 0);
}

static void start_picking(struct screen *screen)
{
    stop_watching(screen);
    screen->picking = true;
    if (screen->source)
        uv_timer_start(&screen->picker_timer, on_picker_time, screen->targets ? 0 : PICKER_LAG_MS,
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
        start_watching(screen, feed);
    else if (first && !screen->user_acted && !alone)
        start_picking(screen);
}

static void on_sample(void *context, struct feed *feed)
{
    struct screen *screen = context;
    struct problem problem;
    if (screen->options->source.command)
        follow_tree(screen, feed);
    if (feed != screen->feed)
        return;
    if (feed->samples == 1 && !query_check_sort(screen->query, feed->latest->schema, &problem) &&
        options_given(screen->options, "sort"))
        screen_say(screen, "%s", problem.text);
    if (screen->watch.latest != feed->latest)
        watch_add(&screen->watch, feed->latest, feed->source->settings.interval_ms);
    screen_update_soon(screen, 0);
}

static void on_changed(void *context, struct feed *feed)
{
    struct screen *screen = context;
    struct process process;
    if (feed != screen->feed)
        return;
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
    if (screen->pane->follows_end && screen->scroll < 0)
        screen->scroll -= (int)(screen->output.total - before);
    if (screen->pane->follows_end || !screen->watch.shown)
        screen_update_soon(screen, OUTPUT_LAG_MS);
}

static void on_done(void *context, int status, const char *problem)
{
    struct screen *screen = context;
    if (is_machine(screen)) {
        targets_show_picker(screen);
        screen_say(screen, "%s", problem ? problem : "");
        return;
    }
    screen->status = status;
    if (!screen->watch.shown && !screen->picking) {
        /* There is nothing to look at but why. */
        screen->ended_unseen = true;
        problem_set(&screen->exit_message, "%s", problem ? problem : "");
        screen_quit(screen);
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
                                                .done = on_done};
    struct source_settings settings = screen->options->source;
    settings.target = target;
    settings.persistent = true;
    settings.output = OUTPUT_CAPTURED;
    if (!target && !settings.command)
        settings.query = &screen->picker_query;
    struct source *source = source_open(screen->loop, &settings, &events, screen, problem);
    if (!source)
        return false;
    source_close(screen->source);
    screen->source = source;
    if (target)
        start_watching(screen, source->feeds);
    else if (!settings.command)
        start_picking(screen);
    return true;
}

bool targets_open(struct screen *screen, struct problem *problem)
{
    screen->picker_query.passive = true;
    const char *target = screen->options->source.target;
    if (!recording_is_named_by(target))
        return open_source(screen, target, problem);
    if (!player_open(screen, target, problem))
        return false;
    screen->targets = player_targets(screen->player);
    if (json_array_size(screen->targets) > 1)
        start_picking(screen);
    else
        player_choose(screen, 0);
    return true;
}

void targets_pick(struct screen *screen)
{
    const json_t *row = grid_row(&screen->picker);
    pid_t pid = (pid_t)json_integer_value(json_object_get(row, "pid"));
    struct problem problem;
    if (!row)
        return;
    grid_select(&screen->picker, screen->picker.index);
    snprintf(screen->picked_pid, sizeof screen->picked_pid, "%d", pid);
    if (screen->player) {
        start_watching(screen, NULL);
        player_choose(screen, (size_t)field_number(row, "number"));
    } else if (!is_machine(screen)) {
        for (struct feed *feed = screen->source->feeds; feed; feed = feed->next)
            if (feed->pid == pid && feed->latest)
                start_watching(screen, feed);
    } else if (!open_source(screen, screen->picked_pid, &problem)) {
        screen_say(screen, "%s", problem.text);
    }
    /* What narrowed the list of runtimes would hide the rows of this one. */
    if (!screen->picking && !options_given(screen->options, "filter"))
        *screen->query->filter = '\0';
    screen->query_changed = true;
}

void targets_show_picker(struct screen *screen)
{
    struct problem problem;
    screen->pane = screen->panes[0];
    if (!is_machine(screen)) {
        start_picking(screen);
        return;
    }
    /* Deep probes were chosen for the target that is being left. */
    screen->query->deep = options_given(screen->options, "deep");
    open_source(screen, NULL, &problem);
    uv_timer_start(&screen->picker_timer, on_picker_time, PICKER_LAG_MS,
                   screen->source->settings.interval_ms);
}

void targets_set_interval(struct screen *screen, unsigned interval_ms)
{
    screen->options->source.interval_ms = interval_ms;
    if (screen->player) {
        player_set_interval(screen);
        return;
    }
    screen->source->settings.interval_ms = interval_ms;
    source_refresh(screen->source);
    if (screen->picking)
        uv_timer_start(&screen->picker_timer, on_picker_time, PICKER_LAG_MS, interval_ms);
}

void targets_close(struct screen *screen)
{
    source_close(screen->source);
    screen->source = NULL;
    player_close(screen);
    stop_watching(screen);
    json_decref(screen->targets);
    grid_clear(&screen->picker);
}

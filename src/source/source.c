#include "src/source/source.h"

#include <stdlib.h>

#include "src/source/entry.h"
#include "src/source/feeds.h"
#include "src/source/launch.h"
#include "src/source/names.h"
#include "src/source/protocol.h"
#include "src/source/replay.h"
#include "src/source/service.h"
#include "src/source/summing.h"

static void on_tick(uv_timer_t *timer)
{
    struct source *source = timer->data;
    if (source->kind->tick)
        source->kind->tick(source);
    if (source->sum && !source->finished)
        summing_begin_round(source);
    for (struct feed *feed = source->feeds; feed && !source->finished; feed = feed->next)
        if (!feed->asked)
            protocol_poll(feed);
}

void source_refresh(struct source *source)
{
    if (source->finished)
        return;
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        feed->ask_again = feed->asked;
    unsigned interval_ms = source->settings.interval_ms;
    uv_timer_start(&source->timer, on_tick, source->kind == &replay_source ? interval_ms : 0,
                   interval_ms);
}

static bool is_ambiguous(const char *name)
{
    pid_t *pids = names_find(name);
    bool several = pids[0] && pids[1];
    free(pids);
    return several;
}

static bool is_tree_by_pid(const struct source_settings *settings)
{
    struct problem ignored;
    pid_t pid = names_is_pid(settings->target) ? names_read_pid(settings->target, &ignored) : 0;
    return pid && (settings->tree == TREE_ALWAYS ||
                   (settings->tree == TREE_IF_WORKERS && service_has_workers(pid)));
}

static void choose_kind(struct source *source)
{
    struct source_settings *settings = &source->settings;
    static const struct query glance = {.passive = true};
    if (settings->paced && names_is_name(settings->target) && is_ambiguous(settings->target)) {
        source->ambiguous_name = settings->target;
        settings->target = NULL;
        settings->query = &glance;
    }
    if (settings->command)
        source->kind = &command_source;
    else if (recording_is_named_by(settings->target))
        source->kind = &replay_source;
    else if (names_is_name(settings->target) || is_tree_by_pid(settings))
        source->kind = &service_source;
    else
        source->kind = settings->target ? &single_source : &machine_source;
}

static bool check_settings(const struct source *source, struct problem *problem)
{
    const struct source_settings *settings = &source->settings;
    if (source->kind == &single_source && !names_is_pid(settings->target) &&
        settings->tree == TREE_ALWAYS)
        return problem_set(problem, "--tree needs a pid, a name or a command, and not a socket");
    return true;
}

struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_events *events, void *context,
                           struct problem *problem)
{
    struct source *source = must(malloc(sizeof *source));
    *source = (struct source){.loop = loop,
                              .settings = *settings,
                              .command_status = -1,
                              .events = events,
                              .context = context};
    choose_kind(source);
    uv_timer_init(loop, &source->timer);
    source->timer.data = source;
    uv_update_time(loop);
    source->opened_ms = uv_now(loop);
    uv_timer_start(&source->timer, on_tick, settings->interval_ms, settings->interval_ms);
    if (!check_settings(source, problem) || !source->kind->start(source, problem)) {
        source_close(source);
        return NULL;
    }
    source->opened = true;
    return source;
}

/* From the loop, so that an event that closes the source can still return through it. */
static void on_closed(uv_handle_t *timer)
{
    struct source *source = timer->data;
    while (source->feeds) {
        entry_close(source->feeds);
        feeds_drop(source->feeds);
    }
    if (source->kind->stop)
        source->kind->stop(source);
    summing_stop(source);
    free(source);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        SOURCE_EMIT(source, dropped, feed);
    source->events = NULL;
    feeds_finish(source, 0, NULL);
    uv_close((uv_handle_t *)&source->timer, on_closed);
}

bool source_command_runs(const struct source *source)
{
    return source && source->launch && launch_runs(source->launch);
}

void source_terminate_command(struct source *source)
{
    if (source->launch)
        launch_terminate(source->launch);
}

void source_kill_command(struct source *source)
{
    if (source->launch)
        launch_kill(source->launch);
}

void source_stop_sampling(struct source *source)
{
    source->sampling_stopped = true;
    uv_timer_stop(&source->timer);
    for (struct feed *feed = source->feeds; feed; feed = feed->next) {
        entry_close(feed);
        feed_disconnect(feed);
    }
    if (!source_command_runs(source))
        feeds_finish(source, source->command_status < 0 ? 0 : source->command_status, NULL);
}

void source_seek(struct feed *feed, size_t position)
{
    replay_seek(feed, position);
}

bool source_find_advice(const struct feed *feed, int direction, size_t *position)
{
    return replay_find_advice(feed, direction, position);
}

size_t source_position_at(const struct feed *feed, int64_t time_ms)
{
    return replay_position_at(feed, time_ms);
}

void source_pause(struct source *source, bool paused)
{
    source->paused = paused;
}

const char *source_warning(const struct source *source)
{
    return source->kind == &replay_source ? replay_warning(source) : NULL;
}

bool source_is_a_list(const struct source *source)
{
    return source->kind == &machine_source;
}

bool source_has_sum(const struct source *source)
{
    return source->sum || source->has_recorded_sum;
}

bool source_stands_for_target(const struct feed *feed)
{
    const struct source *source = feed->source;
    if (source->settings.tree == TREE_NEVER)
        return !feed->is_sum;
    return feed->is_sum || !source_has_sum(source);
}

struct feed *source_feed_numbered(const struct source *source, size_t number)
{
    struct feed *feed = source->feeds;
    while (feed && number--)
        feed = feed->next;
    return feed;
}

const char *source_feed_name(const struct feed *feed, char name[static 128])
{
    return feed_name(feed, name);
}

struct selections source_selections(const struct query *query, const struct schema *schema)
{
    return protocol_selections(query, schema);
}

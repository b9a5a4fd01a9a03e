#include "src/source/source.h"

#include <stdlib.h>

#include "src/source/entry.h"
#include "src/source/feeds.h"
#include "src/source/launch.h"
#include "src/source/protocol.h"
#include "src/source/replay.h"

static void on_tick(uv_timer_t *timer)
{
    struct source *source = timer->data;
    if (source->kind->tick)
        source->kind->tick(source);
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
    source->kind = settings->command                         ? &command_source
                   : recording_is_named_by(settings->target) ? &replay_source
                   : settings->target                        ? &single_source
                                                             : &machine_source;
    uv_timer_init(loop, &source->timer);
    source->timer.data = source;
    uv_update_time(loop);
    uv_timer_start(&source->timer, on_tick, settings->interval_ms, settings->interval_ms);
    if (!source->kind->start(source, problem)) {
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

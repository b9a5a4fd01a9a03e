/*
 * The source for a recording: all of its samples in order, as fast as they are taken; or, if paced,
 * those of one target at a time, from any position.
 */
#include "src/source/replay.h"

#include <stdlib.h>

#include "src/source/feeds.h"

/* After a jump, LEAD_IN earlier samples are delivered too, for the graphs. */
enum { SKIMMED_SAMPLES = 500, LEAD_IN = 30 };

struct replay {
    uv_idle_t idle;
    struct source *source;
    struct recording *recording;
    size_t position, unreadable;
    struct problem damage;
    struct track {
        struct feed *feed;
        size_t passed;
        uint64_t advice_mark;
    } * tracks;
    struct feed *playing;
    size_t next; /* of its samples */
};

static void on_progress(void *context, double done)
{
    const struct source *source = context;
    if (source->events && source->events->progress)
        source->events->progress(source->context, done);
}

static bool open_recording(struct replay *replay, struct problem *problem)
{
    struct progress progress = {.tell = on_progress, .context = replay->source};
    replay->recording = recording_open(replay->source->settings.target, &progress, problem);
    if (!replay->recording)
        return false;
    size_t count = recording_target_count(replay->recording);
    replay->tracks = must(calloc(count, sizeof *replay->tracks));
    for (size_t target = 0; target < count; target++)
        replay->source->has_recorded_sum |= recording_target(replay->recording, target)->is_tree;
    return true;
}

static struct feed *add_feed(struct replay *replay, size_t target)
{
    const struct recorded_target *recorded = recording_target(replay->recording, target);
    struct feed *feed = replay->tracks[target].feed = feeds_add(replay->source, recorded->pid);
    feed->recorded = recorded;
    feed->is_sum = recorded->is_tree;
    return feed;
}

static bool is_wanted(struct replay *replay, struct track *track, size_t sample_count)
{
    const struct source_settings *settings = &replay->source->settings;
    if (settings->count && (size_t)settings->count < sample_count)
        sample_count = settings->count;
    if (track->passed >= sample_count)
        return false;
    if (!settings->skim)
        return true;
    uint64_t mark_before = track->advice_mark;
    track->advice_mark = recording_advice_mark(replay->recording, replay->position);
    return track->passed % (sample_count / SKIMMED_SAMPLES + 1) == 0 ||
           track->passed + 1 == sample_count || track->advice_mark != mark_before;
}

static void deliver(struct replay *replay, size_t target)
{
    struct track *track = &replay->tracks[target];
    struct source *source = replay->source;
    struct problem problem;
    struct sample *sample = recording_read(replay->recording, replay->position,
                                           track->feed ? track->feed->latest : NULL, &problem);
    if (!sample) {
        if (!replay->unreadable++)
            replay->damage = problem;
        return;
    }
    if (!track->feed &&
        !feeds_check_query(source, sample->schema, recording_target_count(replay->recording) > 1)) {
        sample_release(sample);
        return;
    }
    if (track->feed) {
        sample->skipped = track->passed - track->feed->position - 1;
        sample->skipped_until_ms = recording_time_ms(replay->recording, target, track->passed - 1);
    } else {
        add_feed(replay, target);
    }
    track->feed->position = track->passed;
    feed_deliver(track->feed, sample);
}

static void finish(struct replay *replay)
{
    bool all_lost = replay->unreadable == recording_length(replay->recording);
    if (replay->unreadable > 1)
        problem_set(&replay->damage, "%s; %zu samples are left out", replay->damage.text,
                    replay->unreadable);
    feeds_finish(replay->source, all_lost,
                 replay->unreadable ? replay->damage.text : recording_warning(replay->recording));
}

static void on_idle(uv_idle_t *idle)
{
    struct replay *replay = idle->data;
    struct source *source = replay->source;
    struct problem problem;
    if (!source->finished && !replay->recording && !open_recording(replay, &problem))
        feeds_finish(source, 1, problem.text);
    if (source->finished) {
        uv_idle_stop(idle);
        return;
    }
    size_t length = recording_length(replay->recording);
    if (replay->position == length) {
        finish(replay);
        return;
    }
    size_t target = recording_target_at(replay->recording, replay->position);
    const struct recorded_target *recorded = recording_target(replay->recording, target);
    struct track *track = &replay->tracks[target];
    if (is_wanted(replay, track, recorded->sample_count))
        deliver(replay, target);
    if (++track->passed == recorded->sample_count && track->feed)
        feeds_drop(track->feed);
    on_progress(source, (double)++replay->position / (double)length);
}

static size_t target_of(const struct feed *feed)
{
    const struct replay *replay = feed->source->state;
    size_t target = 0;
    while (replay->tracks[target].feed != feed)
        target++;
    return target;
}

static void play_next(struct replay *replay)
{
    struct feed *feed = replay->playing;
    const struct sample *sample =
        recording_sample(replay->recording, target_of(feed), replay->next, &feed->problem);
    feed->position = replay->next++;
    if (sample) {
        *feed->problem.text = '\0';
        feed_hand_on(feed, sample);
    } else {
        SOURCE_EMIT(replay->source, changed, feed);
    }
    if (replay->next == feed->recorded->sample_count)
        feed_set_state(feed, FEED_ENDED);
}

void replay_seek(struct feed *feed, size_t position)
{
    struct replay *replay = feed->source->state;
    size_t count = feed->recorded->sample_count;
    position = position < count ? position : count - 1;
    if (feed != replay->playing || position < replay->next || position > replay->next + LEAD_IN) {
        replay->playing = feed;
        replay->next = position > LEAD_IN ? position - LEAD_IN : 0;
        sample_release(feed->latest);
        feed->latest = NULL;
        SOURCE_EMIT(feed->source, rewound, feed);
    }
    /* Where all of those are damaged, the next whole one is better than nothing. */
    while (replay->next < count && (replay->next <= position || !feed->latest) &&
           !feed->source->finished)
        play_next(replay);
}

size_t replay_position_at(const struct feed *feed, int64_t time_ms)
{
    const struct replay *replay = feed->source->state;
    return recording_nearest(replay->recording, target_of(feed), time_ms);
}

bool replay_find_advice(const struct feed *feed, int direction, size_t *position)
{
    const struct replay *replay = feed->source->state;
    return recording_find_advice(replay->recording, target_of(feed), direction, position);
}

const char *replay_warning(const struct source *source)
{
    const struct replay *replay = source->state;
    return replay->recording ? recording_warning(replay->recording) : NULL;
}

static void tick(struct source *source)
{
    struct replay *replay = source->state;
    if (replay->playing && !source->paused &&
        replay->next < replay->playing->recorded->sample_count)
        play_next(replay);
}

static bool start(struct source *source, struct problem *problem)
{
    struct replay *replay = source->state = must(calloc(1, sizeof *replay));
    replay->source = source;
    uv_idle_init(source->loop, &replay->idle);
    replay->idle.data = replay;
    if (!source->settings.paced)
        return uv_idle_start(&replay->idle, on_idle) == 0;
    if (!open_recording(replay, problem))
        return false;
    for (size_t target = 0; target < recording_target_count(replay->recording); target++)
        add_feed(replay, target);
    return true;
}

static void on_closed(uv_handle_t *idle)
{
    struct replay *replay = idle->data;
    recording_close(replay->recording);
    free(replay->tracks);
    free(replay);
}

static void stop(struct source *source)
{
    struct replay *replay = source->state;
    uv_close((uv_handle_t *)&replay->idle, on_closed);
}

const struct source_kind replay_source = {.start = start, .tick = tick, .stop = stop};

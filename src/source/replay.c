/* The source for a recording: all of its samples, in order, as fast as they are taken. */
#include <stdlib.h>

#include "src/recording/recording.h"
#include "src/source/source_kind.h"

enum { SKIMMED_SAMPLES = 500 };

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
};

static void on_progress(void *context, double done)
{
    const struct source *source = context;
    if (source->events && source->events->progress)
        source->events->progress(source->context, done);
}

static bool open_recording(struct replay *replay)
{
    struct source *source = replay->source;
    struct problem problem;
    replay->recording =
        recording_open(source->settings.target, &(struct progress){on_progress, source}, &problem);
    if (!replay->recording) {
        source_finish(source, 1, problem.text);
        return false;
    }
    replay->tracks =
        must(calloc(recording_target_count(replay->recording), sizeof *replay->tracks));
    return true;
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

static void deliver(struct replay *replay, struct track *track, pid_t pid)
{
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
        !source_check_sort(source, sample->schema, recording_target_count(replay->recording) > 1)) {
        sample_release(sample);
        return;
    }
    if (!track->feed)
        track->feed = source_add_feed(source, pid);
    /* The count is kept here, for each target by itself. */
    track->feed->samples = -1;
    source_deliver(track->feed, sample);
}

static void finish(struct replay *replay)
{
    bool all_lost = replay->unreadable == recording_length(replay->recording);
    if (replay->unreadable > 1)
        problem_set(&replay->damage, "%s; %zu samples are left out", replay->damage.text,
                    replay->unreadable);
    source_finish(replay->source, all_lost,
                  replay->unreadable ? replay->damage.text : recording_warning(replay->recording));
}

static void on_idle(uv_idle_t *idle)
{
    struct replay *replay = idle->data;
    struct source *source = replay->source;
    if (source->finished || (!replay->recording && !open_recording(replay))) {
        uv_idle_stop(idle);
        return;
    }
    size_t length = recording_length(replay->recording);
    if (replay->position == length) {
        finish(replay);
        return;
    }
    size_t target = recording_target_at(replay->recording, replay->position);
    const struct recorded_target *facts = recording_target(replay->recording, target);
    struct track *track = &replay->tracks[target];
    if (is_wanted(replay, track, facts->sample_count))
        deliver(replay, track, facts->pid);
    if (++track->passed == facts->sample_count && track->feed)
        source_drop_feed(source, track->feed);
    on_progress(source, (double)++replay->position / (double)length);
}

static bool start(struct source *source, struct problem *problem)
{
    struct replay *replay = source->state = must(calloc(1, sizeof *replay));
    (void)problem;
    replay->source = source;
    uv_idle_init(source->loop, &replay->idle);
    replay->idle.data = replay;
    return uv_idle_start(&replay->idle, on_idle) == 0;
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

const struct source_kind replay_source = {.start = start, .stop = stop};

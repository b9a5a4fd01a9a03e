#include "ui/screen/core/playback.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MINUTE_MS = 60000 };

bool playback_is_recorded(const struct screen *screen)
{
    return screen->feed && screen->feed->recorded;
}

/* Numbers in the history and positions in the recording rise together. */
static size_t distance_back(const struct watch *watch, uint64_t number)
{
    return history_number(watch->history, history_count(watch->history) - 1) - number;
}

static size_t shown_position(const struct screen *screen)
{
    return screen->feed->position - distance_back(&screen->watch, screen->watch.number);
}

double playback_share(const struct screen *screen)
{
    size_t last = screen->feed->recorded->sample_count - 1;
    return last ? (double)shown_position(screen) / (double)last : 1;
}

/* Pauses on a sample of the recording. It comes from the history, if that has it. */
static void seek(struct screen *screen, size_t position)
{
    struct watch *watch = &screen->watch;
    struct feed *feed = screen->feed;
    if (position > feed->position ||
        feed->position - position > distance_back(watch, history_number(watch->history, 0)))
        source_seek(feed, position);
    if (!watch->history) {
        watch_clear(watch);
        return;
    }
    uint64_t newest = history_number(watch->history, history_count(watch->history) - 1);
    size_t back = feed->position > position ? feed->position - position : 0;
    watch_show(watch, history_index(watch->history, newest - back));
}

void playback_go_to(struct screen *screen, int64_t time_ms)
{
    seek(screen, source_position_at(screen->feed, time_ms));
}

void playback_toggle_pause(struct screen *screen)
{
    struct watch *watch = &screen->watch;
    if (!watch->paused) {
        watch->paused = true;
        return;
    }
    if (playback_is_recorded(screen) && shown_position(screen) != screen->feed->position)
        source_seek(screen->feed, shown_position(screen));
    if (watch->history)
        watch_resume(watch);
    else
        watch_clear(watch);
}

static void step_in_recording(struct screen *screen, int direction, bool by_minute)
{
    size_t from = shown_position(screen);
    if (by_minute)
        playback_go_to(screen, screen->watch.shown->time_ms + direction * MINUTE_MS);
    if (!screen->watch.shown || shown_position(screen) != from)
        return;
    screen->watch.paused = true;
    if (direction < 0 && !from)
        screen_say(screen, "This is the start of the recording.");
    else if (direction > 0 && from + 1 == screen->feed->recorded->sample_count)
        screen_say(screen, END_OF_RECORDING);
    else
        seek(screen, from + direction);
}

static void step_in_history(struct screen *screen, int direction, bool by_minute)
{
    struct watch *watch = &screen->watch;
    int index = (int)watch_index(watch) + direction, last = (int)history_count(watch->history) - 1;
    while (by_minute && index > 0 && index < last &&
           direction * (history_time_ms(watch->history, index) - watch->shown->time_ms) < MINUTE_MS)
        index += direction;
    if (index < 0)
        screen_say(screen, "This is the oldest sample.");
    else if (index > last)
        watch_resume(watch);
    else
        watch_show(watch, index);
}

void playback_step(struct screen *screen, int direction, bool by_minute)
{
    if (playback_is_recorded(screen))
        step_in_recording(screen, direction, by_minute);
    else
        step_in_history(screen, direction, by_minute);
}

static bool find_advice_in_recording(struct screen *screen, int direction)
{
    size_t position = shown_position(screen);
    if (!source_find_advice(screen->feed, direction, &position))
        return false;
    seek(screen, position);
    return true;
}

static bool find_advice_in_history(struct watch *watch, int direction)
{
    size_t count = watch->advice_moment_count, from = watch_index(watch);
    for (size_t i = 0; i < count; i++) {
        uint64_t number = watch->advice_moments[direction > 0 ? i : count - 1 - i];
        size_t index = history_index(watch->history, number);
        if (number >= history_number(watch->history, 0) &&
            (direction > 0 ? index > from : index < from)) {
            watch_show(watch, index);
            return true;
        }
    }
    return false;
}

void playback_find_advice(struct screen *screen, int direction)
{
    bool recorded = playback_is_recorded(screen);
    /* Nothing comes after the present. */
    if (!recorded && !screen->watch.paused)
        direction = -1;
    if (recorded ? find_advice_in_recording(screen, direction)
                 : find_advice_in_history(&screen->watch, direction))
        screen_say(screen, "Advice fired here. n and N go to the next and the previous time.");
    else
        screen_say(screen, "No advice fired %s this moment.", direction > 0 ? "after" : "before");
}

/* A time of day is on the day that is on show, or on the nearest day that the recording has it. */
static bool read_clock_time(const struct screen *screen, const char *text, int64_t *time_ms)
{
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", "%F %H:%M:%S", "%F %H:%M",
                                          "%FT%H:%M:%S"};
    const int64_t day_ms = 86400000;
    const struct recorded_target *target = screen->feed->recorded;
    for (size_t i = 0; i < LENGTH(formats); i++) {
        struct tm parts;
        localtime_r(&(time_t){screen->watch.shown->time_ms / 1000}, &parts);
        parts.tm_sec = 0;
        parts.tm_isdst = -1;
        const char *end = strptime(text, formats[i], &parts);
        if (!end || end[strspn(end, " ")])
            continue;
        *time_ms = mktime(&parts) * INT64_C(1000) + 500;
        if (i < 2 && *time_ms < target->first_ms - 60000 && *time_ms + day_ms <= target->last_ms)
            *time_ms += day_ms;
        else if (i < 2 && *time_ms > target->last_ms + 60000 &&
                 *time_ms - day_ms >= target->first_ms)
            *time_ms -= day_ms;
        return true;
    }
    return false;
}

static bool read_distance(const struct screen *screen, const char *text, int64_t *time_ms)
{
    const struct recorded_target *target = screen->feed->recorded;
    char *unit;
    double amount = strtod(text, &unit);
    if (unit == text || strlen(unit) != 1 || !(fabs(amount) < 1e9))
        return false;
    if (*unit == '%')
        *time_ms = target->first_ms + (int64_t)(fmin(fmax(amount, 0), 100) / 100 *
                                                (double)(target->last_ms - target->first_ms));
    else
        *time_ms = screen->watch.shown->time_ms + (int64_t)(amount * (*unit == 'h'   ? 3600e3
                                                                      : *unit == 'm' ? 60e3
                                                                                     : 1e3));
    return strchr("%hms", *unit);
}

void playback_jump(struct screen *screen, const char *text)
{
    const struct recorded_target *target = screen->feed->recorded;
    int64_t time_ms;
    if (!text || !*text || !screen->watch.shown)
        return;
    if (!read_clock_time(screen, text, &time_ms) && !read_distance(screen, text, &time_ms)) {
        screen_say(screen, "\"%s\" is no time: try 14:03, 14:03:20, +5m, -30s or 50%%.", text);
        return;
    }
    playback_go_to(screen, time_ms);
    if (time_ms < target->first_ms - 1000 || time_ms > target->last_ms + 1000)
        screen_say(screen, "The recording %s.",
                   time_ms < target->first_ms ? "starts later, here" : "ends earlier, here");
}

#include "ui/screen/core/player.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "src/recording/recorder.h"
#include "src/recording/recording.h"

/* After a jump, this many earlier samples are read too, for the graphs. */
enum { LEAD_IN = 30, PROGRESS_DELAY_MS = 500 };

struct player {
    uv_timer_t timer;
    struct recording *recording;
    size_t target;
    size_t newest; /* the number of the history's newest sample, in the recording */
};

static const struct recorded_target *facts(const struct player *player)
{
    return recording_target(player->recording, player->target);
}

/* Numbers in the history and in the recording rise together. */
static size_t distance_back(const struct watch *watch, uint64_t number)
{
    return history_number(watch->history, history_count(watch->history) - 1) - number;
}

static size_t position(const struct screen *screen)
{
    return screen->player->newest - distance_back(&screen->watch, screen->watch.number);
}

double player_share(const struct screen *screen)
{
    size_t last = facts(screen->player)->sample_count - 1;
    return last ? (double)position(screen) / (double)last : 1;
}

/* A damaged sample stands as a repeat of the one before it, with a message. */
static void load(struct screen *screen, size_t number)
{
    struct player *player = screen->player;
    struct problem problem;
    struct sample *sample = recording_sample(player->recording, player->target, number, &problem);
    if (!sample) {
        screen_say(screen, "%s", problem.text);
        sample = sample_retain(screen->watch.latest);
    }
    if (sample) {
        watch_add(&screen->watch, sample, 0);
        player->newest = number;
    }
    sample_release(sample);
}

static void seek(struct screen *screen, size_t number)
{
    struct player *player = screen->player;
    struct watch *watch = &screen->watch;
    bool paused = watch->paused;
    bool is_near =
        watch->history && number <= player->newest + LEAD_IN &&
        number + distance_back(watch, history_number(watch->history, 0)) >= player->newest;
    size_t next = is_near ? player->newest + 1 : number > LEAD_IN ? number - LEAD_IN : 0;
    if (!is_near)
        watch_forget_history(watch);
    for (; next < facts(player)->sample_count && (next <= number || !watch->history); next++)
        load(screen, next);
    if (!watch->history) {
        watch_clear(watch);
        return;
    }
    uint64_t newest = history_number(watch->history, history_count(watch->history) - 1);
    watch_show(watch,
               history_index(watch->history,
                             newest - (player->newest > number ? player->newest - number : 0)));
    watch->paused = paused;
    screen_update_soon(screen, 0);
}

static void advance(struct screen *screen)
{
    if (position(screen) + 1 < facts(screen->player)->sample_count) {
        seek(screen, position(screen) + 1);
        return;
    }
    screen->watch.paused = true;
    screen_say(screen, "This is the end of the recording; [ and t go back.");
}

static void on_tick(uv_timer_t *timer)
{
    struct screen *screen = timer->data;
    if (screen->watch.shown && !screen->watch.paused)
        advance(screen);
}

void player_set_interval(struct screen *screen)
{
    unsigned interval_ms = screen->options->source.interval_ms;
    uv_timer_start(&screen->player->timer, on_tick, interval_ms, interval_ms);
}

void player_choose(struct screen *screen, size_t target)
{
    screen->player->target = target;
    seek(screen, 0);
    player_set_interval(screen);
}

static void seek_time(struct screen *screen, int64_t time_ms)
{
    screen->watch.paused = true;
    seek(screen, recording_nearest(screen->player->recording, screen->player->target, time_ms));
}

void player_step(struct screen *screen, int direction, bool by_minute)
{
    size_t from = position(screen);
    if (by_minute)
        seek_time(screen, screen->watch.shown->time_ms + direction * 60000);
    screen->watch.paused = true;
    if (!screen->watch.shown || position(screen) != from)
        return;
    if (direction > 0)
        advance(screen);
    else if (from)
        seek(screen, from - 1);
    else
        screen_say(screen, "This is the start of the recording.");
}

/* A time of day is on the day that is on show, or on the nearest day that the recording has it. */
static bool read_clock_time(const struct screen *screen, const char *text, int64_t *time_ms)
{
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", "%F %H:%M:%S", "%F %H:%M",
                                          "%FT%H:%M:%S"};
    const int64_t day_ms = 86400000;
    const struct recorded_target *target = facts(screen->player);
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
    const struct recorded_target *target = facts(screen->player);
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

void player_jump(struct screen *screen, const char *text)
{
    const struct recorded_target *target = facts(screen->player);
    int64_t time_ms;
    if (!text || !*text || !screen->watch.shown)
        return;
    if (!read_clock_time(screen, text, &time_ms) && !read_distance(screen, text, &time_ms)) {
        screen_say(screen, "\"%s\" is no time: try 14:03, 14:03:20, +5m, -30s or 50%%.", text);
        return;
    }
    seek_time(screen, time_ms);
    if (time_ms < target->first_ms - 1000 || time_ms > target->last_ms + 1000)
        screen_say(screen, "The recording %s.",
                   time_ms < target->first_ms ? "starts later, here" : "ends earlier, here");
}

json_t *player_targets(const struct player *player)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < recording_target_count(player->recording); i++) {
        const struct recorded_target *target = recording_target(player->recording, i);
        char from[24];
        struct tm parts;
        strftime(from, sizeof from, "%F %T",
                 localtime_r(&(time_t){target->first_ms / 1000}, &parts));
        json_array_append_new(
            rows,
            json_pack("{si sI so* so* so}", "pid", target->pid, "number", (json_int_t)i, "name",
                      json_string(target->name), "runtime", json_string(target->runtime), "status",
                      json_sprintf("%zu samples from %s", target->sample_count, from)));
    }
    return rows;
}

static void show_progress(void *began_ns, double done)
{
    if (uv_hrtime() - *(uint64_t *)began_ns > PROGRESS_DELAY_MS * UINT64_C(1000000) &&
        isatty(STDERR_FILENO))
        fprintf(stderr, "gctop: reading the recording: %.0f%%\r", 100 * done);
}

bool player_open(struct screen *screen, const char *path, struct problem *problem)
{
    struct recording *recording =
        recording_open(path, &(struct progress){show_progress, &(uint64_t){uv_hrtime()}}, problem);
    if (!recording)
        return false;
    screen->player = must(calloc(1, sizeof *screen->player));
    screen->player->recording = recording;
    uv_timer_init(screen->loop, &screen->player->timer);
    screen->player->timer.data = screen;
    if (recording_warning(recording))
        screen_say(screen, "%s", recording_warning(recording));
    return true;
}

static void on_closed(uv_handle_t *timer)
{
    struct player *player = (struct player *)timer;
    recording_close(player->recording);
    free(player);
}

void player_close(struct screen *screen)
{
    if (screen->player)
        uv_close((uv_handle_t *)&screen->player->timer, on_closed);
    screen->player = NULL;
}

void player_save_history(struct screen *screen, const char *path)
{
    const struct history *history = screen->watch.history;
    struct problem problem;
    if (!path || !*path || !history)
        return;

    struct recorder *recorder =
        recorder_open(strcmp(path, "-") == 0 ? "./-" : path, RECORDER_CREATE, 0, &problem);
    bool saved = recorder;
    for (size_t i = 0; saved && i < history_count(history); i++) {
        struct sample *sample = history_unpack(history, i);
        saved = recorder_add(recorder, sample, NULL, &problem);
        sample_release(sample);
    }
    if (recorder && recorder_close(recorder, &problem))
        screen_say(screen, "Saved %zu samples; gctop %s plays them.", history_count(history), path);
    else
        screen_say(screen, "Not saved: %s", problem.text);
}

#include "ui/screen/core/save.h"

#include <stdlib.h>
#include <string.h>

#include "src/recording/recorder.h"

enum { SLICE_NS = 5000000 };

struct saving {
    uv_idle_t idle;
    struct recorder *recorder;
    char *path;
    uint64_t next, last; /* numbers in the history, which may be thinned out meanwhile */
    size_t count;
};

/* False once there is nothing more to write. */
static bool save_next(struct screen *screen)
{
    struct saving *saving = screen->saving;
    const struct history *history = screen->watch.history;
    struct problem problem;
    if (saving->next > saving->last)
        return false;
    size_t index = history_index(history, saving->next);
    const struct sample *sample = history_unpack(history, index);
    bool saved = recorder_add(saving->recorder, sample, NULL, &problem);
    sample_release(sample);
    saving->next = history_number(history, index) + 1;
    saving->count++;
    return saved;
}

static void on_closed(uv_handle_t *idle)
{
    struct saving *saving = (struct saving *)idle;
    free(saving->path);
    free(saving);
}

static void close_file(struct screen *screen)
{
    struct saving *saving = screen->saving;
    struct problem problem;
    if (recorder_close(saving->recorder, &problem))
        screen_say(screen, "Saved %zu samples; gctop %s plays them.", saving->count, saving->path);
    else
        screen_say(screen, "Not saved: %s", problem.text);
    screen->saving = NULL;
    uv_close((uv_handle_t *)&saving->idle, on_closed);
}

static void on_idle(uv_idle_t *idle)
{
    struct screen *screen = idle->data;
    for (uint64_t end_ns = uv_hrtime() + SLICE_NS; uv_hrtime() < end_ns;) {
        if (!save_next(screen)) {
            close_file(screen);
            return;
        }
    }
}

void save_finish(struct screen *screen)
{
    if (!screen->saving)
        return;
    while (save_next(screen)) {
    }
    close_file(screen);
}

void save_history(struct screen *screen, const char *path)
{
    const struct history *history = screen->watch.history;
    struct problem problem;
    if (!path || !*path || !history)
        return;
    save_finish(screen);
    struct recorder *recorder =
        recorder_open(strcmp(path, "-") == 0 ? "./-" : path, RECORDER_CREATE, 0, &problem);
    if (!recorder) {
        screen_say(screen, "Not saved: %s", problem.text);
        return;
    }
    struct saving *saving = screen->saving = must(malloc(sizeof *saving));
    *saving = (struct saving){.recorder = recorder,
                              .path = must(strdup(path)),
                              .last = history_number(history, history_count(history) - 1)};
    uv_idle_init(screen->loop, &saving->idle);
    saving->idle.data = screen;
    uv_idle_start(&saving->idle, on_idle);
    screen_say(screen, "Saving %s", path);
}

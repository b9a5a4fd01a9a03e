#include "ui/screen/core/save.h"

#include <string.h>

#include "src/recording/recorder.h"

void save_history(struct screen *screen, const char *path)
{
    const struct history *history = screen->watch.history;
    struct problem problem;
    if (!path || !*path || !history)
        return;

    struct recorder *recorder =
        recorder_open(strcmp(path, "-") == 0 ? "./-" : path, RECORDER_CREATE, 0, &problem);
    bool saved = recorder;
    for (size_t i = 0; saved && i < history_count(history); i++) {
        const struct sample *sample = history_unpack(history, i);
        saved = recorder_add(recorder, sample, NULL, &problem);
        sample_release(sample);
    }
    if (recorder && recorder_close(recorder, &problem))
        screen_say(screen, "Saved %zu samples; gctop %s plays them.", history_count(history), path);
    else
        screen_say(screen, "Not saved: %s", problem.text);
}

#include "ui/screen/core/quit.h"

enum { CHECK_MS = 20, PATIENCE_MS = 5000 };

static void on_kill_answer(struct screen *screen, const char *answer)
{
    if (answer)
        source_kill_command(screen->source);
}

static void ask_to_kill(struct screen *screen)
{
    screen->ending.asked = true;
    screen->prompt = (struct prompt){.question = "It has not ended yet. Kill it? (y/n)",
                                     .yes_or_no = true,
                                     .answered = on_kill_answer};
    screen_update_soon(screen, 0);
}

static void on_check(uv_timer_t *timer)
{
    struct screen *screen = timer->data;
    if (!source_command_runs(screen->source))
        screen_quit(screen);
    else if (!screen->ending.asked && uv_now(timer->loop) - screen->ending.since_ms >= PATIENCE_MS)
        ask_to_kill(screen);
}

void quit_request(struct screen *screen)
{
    if (!source_command_runs(screen->source)) {
        screen_quit(screen);
    } else if (screen->ending.requested) {
        ask_to_kill(screen);
    } else {
        screen->ending.requested = true;
        screen->ending.since_ms = uv_now(screen->loop);
        source_terminate_command(screen->source);
        uv_timer_start(&screen->ending.timer, on_check, CHECK_MS, CHECK_MS);
    }
}

#include "ui/screen/core/quit.h"

enum { CHECK_MS = 20, PATIENCE_MS = 5000, FIRST_OUTPUT_MS = 3000, MORE_OUTPUT_MS = 50 };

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

static void on_output_over(uv_timer_t *timer)
{
    screen_quit(timer->data);
}

void quit_after_output(struct screen *screen)
{
    /* With these statuses, `gctop run` or a shell has said why the command could not start. */
    bool expected =
        (screen->status == 126 || screen->status == 127) && !output_count(&screen->output);
    uv_timer_t *timer = &screen->ending.timer;
    if (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > MORE_OUTPUT_MS)
        uv_timer_start(timer, on_output_over, expected ? FIRST_OUTPUT_MS : MORE_OUTPUT_MS, 0);
}

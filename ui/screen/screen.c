/* The screen runs one way: key, state, layout, query, source, sample, and then the drawing. */
#include "ui/screen/screen.h"

#include <malloc.h>
#include <stdlib.h>

#include "ui/screen/core/input.h"
#include "ui/screen/core/polling.h"
#include "ui/screen/core/targets.h"
#include "ui/screen/frame.h"
#include "ui/screen/panes/panes.h"

enum { FIRST_LIMIT = 50, LAST_OUTPUT_LINES = 20, KEPT_FREE_BYTES = 1 << 20 };

static const struct pane *const panes[] = {
    &overview_pane,  &heaps_pane,       &gc_pane,     &locks_pane,   &threads_pane,
    &advice_pane,    &output_pane,      &memory_pane, &members_pane, &help_pane,
    &sort_menu_pane, &column_menu_pane, NULL};

static void close_all(struct screen *screen)
{
    if (screen->source && screen->source->command_status >= 0 && !screen->ending.requested)
        screen->status = screen->source->command_status;
    terminal_close();
    targets_close(screen);
    uv_close((uv_handle_t *)&screen->update_timer, NULL);
    uv_close((uv_handle_t *)&screen->picker_timer, NULL);
    uv_close((uv_handle_t *)&screen->ending.timer, NULL);
}

static void update(void *context)
{
    struct screen *screen = context;
    uv_timer_stop(&screen->update_timer);
    if (screen->quitting) {
        close_all(screen);
        return;
    }
    frame_lay_out(screen);
    screen->view_outdated = false;
    polling_update(screen);
    frame_draw(screen);
}

static void on_update_time(uv_timer_t *timer)
{
    update(timer->data);
}

/* Keys can come faster than frames, and each must act on what the one before it would show. */
static bool prepare_for_key(struct screen *screen)
{
    if (screen->quitting)
        return false;
    if (screen->view_outdated)
        frame_lay_out(screen);
    screen->view_outdated = screen->user_acted = true;
    *screen->message = '\0';
    return true;
}

static void on_key(void *screen, struct press press)
{
    if (prepare_for_key(screen))
        input_press(screen, press);
}

static void on_mouse(void *context, enum mouse_action action, int x, int y)
{
    struct screen *screen = context;
    /* What a click hits is known from the frame. */
    if (action == MOUSE_CLICK && screen->view_outdated && !screen->quitting)
        update(screen);
    if (prepare_for_key(screen))
        input_mouse(screen, action, x, y);
}

static void on_quit(void *context)
{
    screen_quit(context);
    update(context);
}

static bool prepare(struct screen *screen)
{
    struct options *options = screen->options;
    struct problem *problem = &screen->exit_message, no_terminal;
    screen->status = EXIT_USAGE;
    if (!settings_load(&screen->settings, options, problem))
        return false;
    screen->status = 1;
    if (!options_given(options, "limit"))
        query_limit(screen->query, FIRST_LIMIT);
    bool has_terminal = terminal_check(&no_terminal);
    /* A target that is wrong is the first thing to mend, but one that is right is left alone. */
    options->source.no_inject |= !has_terminal;
    if ((has_terminal || options->source.target) && !targets_open(screen, problem))
        return false;
    screen->status = !has_terminal;
    return has_terminal || problem_set(problem, "%s", no_terminal.text);
}

/* A command that ended with nothing to show may have said why. */
static void print_exit_message(const struct screen *screen, bool with_output)
{
    size_t count = with_output ? output_count(&screen->output) : 0;
    for (size_t i = count > LAST_OUTPUT_LINES ? count - LAST_OUTPUT_LINES : 0; i < count; i++) {
        text_put(output_line(&screen->output, i), stderr);
        fputc('\n', stderr);
    }
    if (*screen->exit_message.text)
        text_fail(0, "%s", screen->exit_message.text);
}

int screen_run(struct options *options)
{
    static const struct terminal_events events = {
        .key = on_key, .mouse = on_mouse, .redraw = update, .quit = on_quit};
    struct screen *screen = must(calloc(1, sizeof *screen));
    screen->loop = uv_default_loop();
    screen->options = options;
    screen->query = &options->query;
    screen->query->patterns = screen->patterns;
    screen->panes = panes;
    screen->pane = panes[0];
    screen->focus = panes[0]->main_table;
    screen->update = on_update_time;

    uv_timer_init(screen->loop, &screen->update_timer);
    uv_timer_init(screen->loop, &screen->picker_timer);
    uv_timer_init(screen->loop, &screen->ending.timer);
    screen->ending.timer.data = screen->update_timer.data = screen->picker_timer.data = screen;
    signal(SIGPIPE, SIG_IGN);
    /* Or each sample would give its memory back to the kernel, and fault it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);

    if (prepare(screen)) {
        *screen->exit_message.text = '\0';
        terminal_open(screen->loop, !screen->settings.no_mouse, &events, screen);
        draw_set_theme(screen->settings.theme);
        /* A target that answers at once gets the first frame. */
        screen_update_soon(screen, 100);
    } else {
        close_all(screen);
    }
    uv_run(screen->loop, UV_RUN_DEFAULT);
    uv_loop_close(screen->loop);

    int status = screen->status;
    print_exit_message(screen, screen->ended_unseen);
    output_clear(&screen->output);

    free(screen);
    return status;
}

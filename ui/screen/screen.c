#include "ui/screen/screen.h"

#include <stdarg.h>
#include <stdlib.h>

#include "ui/screen/keys.h"
#include "ui/screen/targets.h"

enum { FIRST_LIMIT = 50, FAREWELL_LINES = 20 };

static void on_draw_time(uv_timer_t *timer)
{
    screen_draw(timer->data);
}

void screen_draw_soon(struct screen *screen, unsigned delay_ms)
{
    if (!screen->closed && (!delay_ms || !uv_is_active((uv_handle_t *)&screen->draw_timer)))
        uv_timer_start(&screen->draw_timer, on_draw_time, delay_ms, 0);
}

void screen_requery(struct screen *screen)
{
    if (screen->source && !screen->picking)
        source_refresh(screen->source);
}

void screen_say(struct screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(screen->message, sizeof screen->message, format, arguments);
    va_end(arguments);
    screen_draw_soon(screen, 0);
}

void screen_add_spot(struct screen *screen, struct area area, int key)
{
    if (screen->spot_count < MAX_SPOTS)
        screen->spots[screen->spot_count++] = (struct spot){area, key};
}

bool screen_shows_page(const struct screen *screen)
{
    return screen->helping || (!screen->picking && (screen->detail || screen->pane >= PANE_ADVICE));
}

struct grid *screen_grid(struct screen *screen)
{
    if (screen_shows_page(screen))
        return NULL;
    if (screen->picking)
        return &screen->picker;
    if (!screen->watch.shown || !tables[screen->focus].default_sort)
        return NULL;
    return &screen->watch.grids[query_table(screen->query, screen->focus)];
}

void screen_quit(struct screen *screen)
{
    if (screen->closed)
        return;
    screen->closed = true;
    if (screen->source && screen->source->command_status >= 0)
        screen->status = screen->source->command_status;
    terminal_close();
    targets_close(screen);
    uv_close((uv_handle_t *)&screen->draw_timer, NULL);
    uv_close((uv_handle_t *)&screen->picker_timer, NULL);
}

/* Keys can come faster than frames, and each must act on what the one before it would show. */
static struct screen *before_key(struct screen *screen)
{
    if (screen->outdated)
        screen_compose(screen);
    screen->outdated = screen->touched = true;
    *screen->message = '\0';
    return screen;
}

static void on_key(void *screen, struct press press)
{
    keys_press(before_key(screen), press);
}

static void on_mouse(void *screen, enum mouse_action action, int x, int y)
{
    keys_mouse(before_key(screen), action, x, y);
}

static void on_redraw(void *screen)
{
    screen_draw(screen);
}

static void on_quit(void *screen)
{
    screen_quit(screen);
}

static bool prepare(struct screen *screen)
{
    struct options *options = screen->options;
    struct problem *problem = &screen->farewell, no_terminal;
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
static void say_farewell(const struct screen *screen, bool with_output)
{
    size_t count = with_output ? output_count(&screen->output) : 0;
    for (size_t i = count > FAREWELL_LINES ? count - FAREWELL_LINES : 0; i < count; i++) {
        text_put(output_line(&screen->output, i), stderr);
        fputc('\n', stderr);
    }
    if (*screen->farewell.text)
        text_fail(0, "%s", screen->farewell.text);
}

int screen_run(struct options *options)
{
    static const struct terminal_events events = {on_key, on_mouse, on_redraw, on_quit};
    struct screen *screen = must(calloc(1, sizeof *screen));
    screen->loop = uv_default_loop();
    screen->options = options;
    screen->query = &options->query;
    screen->focus = TABLE_HEAPS;
    screen->plain_schema = schema_plain();
    uv_timer_init(screen->loop, &screen->draw_timer);
    uv_timer_init(screen->loop, &screen->picker_timer);
    screen->draw_timer.data = screen->picker_timer.data = screen;
    signal(SIGPIPE, SIG_IGN);

    if (prepare(screen)) {
        *screen->farewell.text = '\0';
        terminal_open(screen->loop, !screen->settings.no_mouse, &events, screen);
        draw_set_theme(screen->settings.theme);
        /* A target that answers at once gets the first frame. */
        screen_draw_soon(screen, 100);
    } else {
        screen_quit(screen);
    }
    uv_run(screen->loop, UV_RUN_DEFAULT);
    uv_loop_close(screen->loop);

    int status = screen->status;
    say_farewell(screen, screen->ended_unseen);
    output_clear(&screen->output);
    schema_release(screen->plain_schema);
    free(screen);
    return status;
}

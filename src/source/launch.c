#include "src/source/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/process.h"

enum { CHECK_MS = 20, GRACE_MS = 5000, LEADER_FIRST_MS = 1000 };

struct launch {
    uv_process_t process;
    uv_pipe_t output;
    uv_timer_t timer;
    int open_handles;
    bool running;
    struct source *source;
    const struct launch_events *events; /* NULL once closed */
    /* While closing: the tree as it was, ending with 0, and when that began. */
    pid_t *tree;
    uint64_t closing_ms;
    bool tree_told;
};

static void on_ended(uv_process_t *process, int64_t status, int signal)
{
    struct launch *launch = process->data;
    launch->running = false;
    if (launch->events)
        launch->events->ended(launch->source, signal ? 128 + signal : (int)status);
}

static void make_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    static char bytes[16 << 10];
    (void)handle, (void)suggested;
    *room = uv_buf_init(bytes, sizeof bytes);
}

static void on_output(uv_stream_t *stream, ssize_t got, const uv_buf_t *room)
{
    struct launch *launch = stream->data;
    if (got < 0)
        uv_read_stop(stream);
    else if (launch->events)
        launch->events->output(launch->source, room->base, got);
}

/* A terminal rather than a pipe, so that the program does not hold its lines back in a buffer. */
static int capture_output(struct launch *launch)
{
    int ours, theirs;
    if (openpty(&ours, &theirs, NULL, NULL, &(struct winsize){.ws_row = 50, .ws_col = 160}) != 0)
        return -1;
    fcntl(ours, F_SETFD, FD_CLOEXEC);
    fcntl(theirs, F_SETFD, FD_CLOEXEC);
    uv_pipe_open(&launch->output, ours);
    uv_read_start((uv_stream_t *)&launch->output, make_room, on_output);
    return theirs;
}

static char **run_arguments(const struct source_settings *settings, const char *monitor, char *self)
{
    size_t count = 0;
    while (settings->command[count])
        count++;
    char **arguments = must(calloc(count + 10, sizeof *arguments)), **next = arguments;
    *next++ = self;
    *next++ = "run";
    *next++ = "--monitor";
    *next++ = (char *)monitor;
    if (settings->query->deep)
        *next++ = "--deep";
    if (settings->agent) {
        *next++ = "--agent";
        *next++ = (char *)settings->agent;
    }
    *next++ = "--";
    memcpy(next, settings->command, count * sizeof *arguments);
    return arguments;
}

struct launch *launch_start(struct source *source, const char *monitor,
                            const struct launch_events *events, struct problem *problem)
{
    struct launch *launch = must(malloc(sizeof *launch));
    *launch = (struct launch){.open_handles = 3, .source = source, .events = events};
    uv_pipe_init(source->loop, &launch->output, 0);
    uv_timer_init(source->loop, &launch->timer);

    bool captured = source->settings.output == OUTPUT_CAPTURED;
    int terminal = captured ? capture_output(launch) : -1;
    int out = source->settings.output == OUTPUT_TO_STDERR ? STDERR_FILENO : STDOUT_FILENO;
    uv_stdio_container_t streams[] = {
        {captured ? UV_IGNORE : UV_INHERIT_FD, .data.fd = STDIN_FILENO},
        {UV_INHERIT_FD, .data.fd = captured ? terminal : out},
        {UV_INHERIT_FD, .data.fd = captured ? terminal : STDERR_FILENO}};
    char self[PATH_MAX];
    process_executable(getpid(), self, sizeof self);
    uv_process_options_t options = {on_ended,
                                    self,
                                    run_arguments(&source->settings, monitor, self),
                                    .flags = captured ? UV_PROCESS_DETACHED : 0,
                                    .stdio_count = LENGTH(streams),
                                    .stdio = streams};
    int error = uv_spawn(source->loop, &launch->process, &options);
    launch->process.data = launch->output.data = launch->timer.data = launch;
    launch->running = !error;
    free(options.args);
    if (terminal >= 0)
        close(terminal);
    if (!error)
        return launch;
    problem_set(problem, "cannot start %s: %s", source->settings.command[0], uv_strerror(error));
    launch_close(launch);
    return NULL;
}

pid_t launch_pid(const struct launch *launch)
{
    return launch->process.pid;
}

static void on_closed(uv_handle_t *handle)
{
    struct launch *launch = handle->data;
    if (--launch->open_handles)
        return;
    free(launch->tree);
    free(launch);
}

/* The command is told first, so that a server can wind its workers down in its own way. */
static void on_check(uv_timer_t *timer)
{
    struct launch *launch = timer->data;
    uint64_t waited_ms = uv_now(timer->loop) - launch->closing_ms;
    bool tell = !launch->tree_told && (!launch->running || waited_ms >= LEADER_FIRST_MS);
    pid_t *left = launch->tree;
    for (const pid_t *pid = launch->tree; *pid; pid++) {
        struct process process;
        if (!process_read(*pid, &process))
            continue;
        if (waited_ms >= GRACE_MS || (tell && *pid != launch->process.pid))
            kill(*pid, waited_ms >= GRACE_MS ? SIGKILL : SIGTERM);
        *left++ = *pid;
    }
    *left = 0;
    launch->tree_told |= tell;
    if ((launch->running || *launch->tree) && waited_ms < GRACE_MS + 500)
        return;
    uv_close((uv_handle_t *)&launch->process, on_closed);
    uv_close((uv_handle_t *)&launch->output, on_closed);
    uv_close((uv_handle_t *)&launch->timer, on_closed);
}

void launch_close(struct launch *launch)
{
    if (!launch)
        return;
    launch->events = NULL;
    launch->tree = process_all();
    pid_t *kept = launch->tree;
    for (const pid_t *pid = launch->tree; *pid && launch->running; pid++)
        if (process_descends_from(*pid, launch->process.pid))
            *kept++ = *pid;
    *kept = 0;
    if (launch->running) {
        uv_process_kill(&launch->process, SIGTERM);
        uv_process_kill(&launch->process, SIGCONT);
    }
    uv_update_time(launch->timer.loop);
    launch->closing_ms = uv_now(launch->timer.loop);
    uv_timer_start(&launch->timer, on_check, 1, CHECK_MS);
}

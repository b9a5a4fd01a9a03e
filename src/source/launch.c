#include "src/source/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/inherited.h"
#include "src/base/process.h"
#include "src/source/output_relay.h"

enum { CHECK_MS = 20, LEADER_FIRST_MS = 1000, GRACE_MS = 5000, AFTER_KILL_MS = 500 };
enum { LAST_OUTPUT_MS = 250 };

/* The steps of ending a command, in order. */
enum ending { NOT_ENDING, LEADER_TOLD, TREE_TOLD, KILLED };

struct launch {
    pid_t pid;
    const char *name;
    bool running;
    struct output_relay relay;
    uv_signal_t child_ended;
    uv_pipe_t output;
    uv_timer_t timer;
    int open_handles;
    struct source *source;
    const struct launch_events *events; /* NULL once closed */

    /* While it is being ended. */
    pid_t *tree; /* those that are left, ending with 0 */
    enum ending step;
    uint64_t told_ms, killed_ms;
};

/* Its last lines may still be in the relay, which ends unless a descendant keeps the terminal. */
static void take_last_output(struct launch *launch)
{
    char bytes[16 << 10];
    struct pollfd output = {.fd = launch->relay.output, .events = POLLIN};
    uint64_t deadline_ns = uv_hrtime() + LAST_OUTPUT_MS * UINT64_C(1000000);
    while (launch->events && uv_hrtime() < deadline_ns && poll(&output, 1, LAST_OUTPUT_MS) > 0) {
        ssize_t got = read(output.fd, bytes, sizeof bytes);
        if (got <= 0)
            return;
        launch->events->output(launch->source, bytes, got);
    }
}

static void on_child_ended(uv_signal_t *handle, int number)
{
    struct launch *launch = handle->data;
    siginfo_t end = {0};
    (void)number;
    if (!launch->running || waitid(P_PID, launch->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !end.si_pid)
        return;
    launch->running = false;
    if (launch->relay.pid > 0)
        take_last_output(launch);
    if (launch->events)
        launch->events->ended(launch->source,
                              end.si_status + (end.si_code == CLD_EXITED ? 0 : 128));
    waitpid(launch->pid, NULL, 0);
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

static _Noreturn void become_command(const struct launch *launch, char **arguments)
{
    if (launch->source->settings.output == OUTPUT_CAPTURED) {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(launch->relay.terminal, STDOUT_FILENO);
        dup2(launch->relay.terminal, STDERR_FILENO);
    } else if (launch->source->settings.output == OUTPUT_TO_STDERR) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    inherited_restore();
    execv(arguments[0], arguments);
    problem_tell("cannot run %s: %s", arguments[0], strerror(errno));
    _exit(126);
}

/* Not by uv_spawn, which resets the signals that the command is to inherit. */
static bool fork_command(struct launch *launch, const char *monitor)
{
    char self[PATH_MAX];
    sigset_t all, before;
    process_executable(getpid(), self, sizeof self);
    char **arguments = run_arguments(&launch->source->settings, monitor, self);
    /* Until the child has its own dispositions, a signal there would run our handlers. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    if ((launch->pid = fork()) == 0)
        become_command(launch, arguments);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(arguments);
    return launch->running = launch->pid > 0;
}

struct launch *launch_start(struct source *source, const char *monitor,
                            const struct launch_events *events, struct problem *problem)
{
    struct launch *launch = must(malloc(sizeof *launch));
    *launch = (struct launch){
        .name = source->settings.command[0], .open_handles = 3, .source = source, .events = events};
    uv_signal_init(source->loop, &launch->child_ended);
    uv_pipe_init(source->loop, &launch->output, 0);
    uv_timer_init(source->loop, &launch->timer);
    launch->child_ended.data = launch->output.data = launch->timer.data = launch;
    uv_signal_start(&launch->child_ended, on_child_ended, SIGCHLD);

    bool captured = source->settings.output == OUTPUT_CAPTURED;
    if ((captured && !output_relay_start(&launch->relay)) || !fork_command(launch, monitor)) {
        problem_set(problem, "cannot start %s: %s", launch->name, strerror(errno));
        launch_close(launch);
        return NULL;
    }
    if (captured) {
        close(launch->relay.terminal);
        uv_pipe_open(&launch->output, launch->relay.output);
        uv_read_start((uv_stream_t *)&launch->output, make_room, on_output);
    }
    return launch;
}

pid_t launch_pid(const struct launch *launch)
{
    return launch->pid;
}

static void on_closed(uv_handle_t *handle)
{
    struct launch *launch = handle->data;
    if (--launch->open_handles)
        return;
    output_relay_stop(&launch->relay);
    free(launch->tree);
    free(launch);
}

static void forget_ended(struct launch *launch)
{
    pid_t *left = launch->tree;
    for (const pid_t *pid = launch->tree; *pid; pid++)
        if (process_exists(*pid))
            *left++ = *pid;
    *left = 0;
}

static void tell_tree(struct launch *launch)
{
    for (const pid_t *pid = launch->tree; *pid; pid++)
        if (*pid != launch->pid)
            kill(*pid, SIGTERM);
    launch->step = TREE_TOLD;
}

static void kill_tree(struct launch *launch)
{
    for (const pid_t *pid = launch->tree; *pid; pid++)
        kill(*pid, SIGKILL);
    launch->step = KILLED;
    launch->killed_ms = uv_now(launch->timer.loop);
}

/* The command is told first, so that a server can wind its workers down in its own way. */
static void on_check(uv_timer_t *timer)
{
    struct launch *launch = timer->data;
    uint64_t now_ms = uv_now(timer->loop), waited_ms = now_ms - launch->told_ms;
    forget_ended(launch);
    if (launch->step == LEADER_TOLD && (!launch->running || waited_ms >= LEADER_FIRST_MS))
        tell_tree(launch);
    if (launch->events) {
        if (!*launch->tree)
            uv_timer_stop(timer);
        return;
    }
    if (*launch->tree && launch->step != KILLED && waited_ms >= GRACE_MS) {
        problem_tell("killed %s%s (pid %d), which did not end within %d s of SIGTERM",
                     launch->running ? "" : "what was left of ", launch->name, *launch->tree,
                     GRACE_MS / 1000);
        kill_tree(launch);
    }
    bool unkillable = launch->step == KILLED && now_ms > launch->killed_ms + AFTER_KILL_MS;
    if (launch_runs(launch) && !unkillable)
        return;
    uv_close((uv_handle_t *)&launch->child_ended, on_closed);
    uv_close((uv_handle_t *)&launch->output, on_closed);
    uv_close((uv_handle_t *)&launch->timer, on_closed);
}

bool launch_runs(const struct launch *launch)
{
    return launch->running || (launch->tree && *launch->tree);
}

void launch_terminate(struct launch *launch)
{
    if (launch->step != NOT_ENDING)
        return;
    launch->tree = launch->running ? process_tree(launch->pid) : must(calloc(1, sizeof(pid_t)));
    if (launch->running) {
        kill(launch->pid, SIGTERM);
        kill(launch->pid, SIGCONT);
    }
    launch->step = LEADER_TOLD;
    uv_update_time(launch->timer.loop);
    launch->told_ms = uv_now(launch->timer.loop);
    uv_timer_start(&launch->timer, on_check, 1, CHECK_MS);
}

void launch_kill(struct launch *launch)
{
    launch_terminate(launch);
    forget_ended(launch);
    kill_tree(launch);
}

void launch_close(struct launch *launch)
{
    if (!launch)
        return;
    launch->events = NULL;
    launch_terminate(launch);
    uv_timer_start(&launch->timer, on_check, 1, CHECK_MS);
}

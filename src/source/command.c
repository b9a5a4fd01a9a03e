/* The source for `-- CMD`: every agent in the command's tree, from its start to its last figures.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "src/source/launch.h"
#include "src/source/machine.h"
#include "src/source/source_kind.h"

/* A helper may report on a very short job only once the job is over. */
enum { LATE_AGENT_MS = 1000, MAX_ENDED_FEEDS = 64, MAX_TMPDIR_BYTES = 70 };

struct command {
    struct source *source;
    struct launch *launch;
    /* The agents call this socket, which is in a private folder. */
    char folder[96], path[108];
    int listener;
    uv_poll_t calls;
    uv_timer_t lateness;
    int open_handles;
    bool heard, waited;
};

static void take_calls(struct command *command)
{
    for (int fd;
         (fd = accept4(command->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        if (command->source->finished)
            close(fd);
        else
            feed_connect(source_add_feed(command->source, 0), fd);
    }
}

static void on_call(uv_poll_t *calls, int status, int events)
{
    (void)status, (void)events;
    take_calls(calls->data);
}

static void finish_if_over(struct source *source)
{
    struct command *command = source->state;
    struct problem problem;
    if (source->command_status < 0)
        return;
    take_calls(command);
    for (const struct feed *feed = source->feeds; feed; feed = feed->next) {
        if (feed->state != FEED_ENDED)
            return;
        command->heard |= feed->latest != NULL;
    }
    /* `gctop run` has said why it could not start the command. */
    bool never_ran = source->command_status == 126 || source->command_status == 127;
    if (command->heard || never_ran) {
        source_finish(source, source->command_status, NULL);
    } else if (command->waited) {
        problem_set(&problem, "%s ended, and no agent in it had figures to give",
                    source->settings.command[0]);
        source_finish(source, source->command_status, problem.text);
    }
}

static void on_late(uv_timer_t *timer)
{
    struct command *command = timer->data;
    command->waited = true;
    finish_if_over(command->source);
}

static void on_ended(struct source *source, int status)
{
    struct command *command = source->state;
    source->command_status = status;
    uv_timer_start(&command->lateness, on_late, LATE_AGENT_MS, 0);
    finish_if_over(source);
}

static void on_output(struct source *source, const char *bytes, size_t size)
{
    if (source->events && source->events->output)
        source->events->output(source->context, bytes, size);
}

static void feed_ended(struct source *source, struct feed *feed)
{
    (void)feed;
    finish_if_over(source);
}

static void tick(struct source *source)
{
    struct command *command = source->state;
    size_t ended = 0;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        ended += feed->state == FEED_ENDED;
    for (struct feed *feed = source->feeds, *next; feed && ended > MAX_ENDED_FEEDS; feed = next) {
        next = feed->next;
        if (feed->state == FEED_ENDED) {
            command->heard |= feed->latest != NULL;
            source_drop_feed(source, feed);
            ended--;
        }
    }
    /* For a simple agent, and for a worker that may no longer reach our socket. */
    if (source->command_status < 0)
        machine_find_agents(source, launch_pid(command->launch));
}

static bool listen_for_agents(struct command *command)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *temporary = getenv("TMPDIR");
    bool usable = temporary && *temporary == '/' && strlen(temporary) <= MAX_TMPDIR_BYTES;
    snprintf(command->folder, sizeof command->folder, "%s/gctop-monitor-XXXXXX",
             usable ? temporary : "/tmp");
    if (!mkdtemp(command->folder))
        return false;
    snprintf(command->path, sizeof command->path, "%s/socket", command->folder);
    snprintf(address.sun_path, sizeof address.sun_path, "%s", command->path);
    command->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (command->listener < 0 ||
        bind(command->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(command->listener, SOMAXCONN) != 0)
        return false;
    uv_poll_init(command->source->loop, &command->calls, command->listener);
    command->calls.data = command;
    command->open_handles++;
    return uv_poll_start(&command->calls, UV_READABLE, on_call) == 0;
}

static bool start(struct source *source, struct problem *problem)
{
    static const struct launch_events events = {on_output, on_ended};
    struct command *command = source->state = must(malloc(sizeof *command));
    *command = (struct command){source, .listener = -1, .open_handles = 1};
    uv_timer_init(source->loop, &command->lateness);
    command->lateness.data = command;
    if (!listen_for_agents(command))
        return problem_set(problem, "cannot make a socket in TMPDIR or /tmp: %s", strerror(errno));
    return (command->launch = launch_start(source, command->path, &events, problem));
}

static void on_closed(uv_handle_t *handle)
{
    struct command *command = handle->data;
    if (--command->open_handles)
        return;
    if (command->listener >= 0)
        close(command->listener);
    free(command);
}

static void stop(struct source *source)
{
    struct command *command = source->state;
    unlink(command->path);
    rmdir(command->folder);
    launch_close(command->launch);
    if (command->calls.data)
        uv_close((uv_handle_t *)&command->calls, on_closed);
    uv_close((uv_handle_t *)&command->lateness, on_closed);
}

const struct source_kind command_source = {start, tick, feed_ended, stop};

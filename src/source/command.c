/* The source for `-- CMD`: every agent in its tree, from its start to its last figures. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "src/base/process.h"
#include "src/runtimes/runtimes.h"
#include "src/source/discovery.h"
#include "src/source/entry.h"
#include "src/source/feeds.h"
#include "src/source/launch.h"
#include "src/source/protocol.h"
#include "src/source/summing.h"
#include "src/source/survivors.h"

enum {
    LATE_AGENT_MS = 1000,
    /* How long a program that the command left running may take to start up. */
    STARTUP_MS = 10000,
    /* By this age, a process that has an agent has called. */
    SETTLED_MS = 900,
    FIRST_CHECK_MS = 20,
    LATER_CHECK_MS = 500,
    MAX_ENDED_FEEDS = 64,
    MAX_TMPDIR_BYTES = 70
};

struct command {
    struct source *source;
    /* The agents call this socket, which is in a private folder. */
    char folder[96], path[108];
    int listener;
    uv_poll_t calls;
    int open_handles;
    bool heard, heard_command, said_waiting;
    /* Once the command has ended. */
    uv_timer_t check;
    char name[PROCFS_NAME_BYTES];
    uint64_t quiet_since_ms; /* when it, or the latest feed after it, ended */
};

static void take_calls(struct command *command)
{
    struct source *source = command->source;
    for (int fd;
         (fd = accept4(command->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        if (source->finished || source->sampling_stopped || !feeds_have_room(source))
            close(fd);
        else
            protocol_connect(feeds_add(source, 0), fd);
    }
}

static void on_call(uv_poll_t *calls, int status, int events)
{
    (void)status, (void)events;
    take_calls(calls->data);
}

static bool awaits_survivor(struct command *command, uint64_t quiet_ms)
{
    enum survivor survivor = survivors_find(command->source, command->path, command->name);
    if (survivor == SURVIVOR_NONE || (survivor == SURVIVOR_SERVER && command->heard))
        return false;
    bool expected =
        survivor >= SURVIVOR_RUNTIME || (survivor == SURVIVOR_HELPER && !command->heard);
    if (expected && quiet_ms >= LATE_AGENT_MS && !command->said_waiting) {
        feeds_notice(command->source,
                     "%s has ended; waiting for figures from a process that it left running",
                     command->source->settings.command[0]);
        command->said_waiting = true;
    }
    return (survivor == SURVIVOR_DAEMON && command->heard_command) ||
           quiet_ms < (expected ? STARTUP_MS : LATE_AGENT_MS);
}

static bool has_open_feed(const struct source *source)
{
    const struct feed *feed = source->feeds;
    while (feed && (feed->state == FEED_ENDED || feed->is_sum))
        feed = feed->next;
    return feed;
}

static void finish_if_over(uv_timer_t *timer)
{
    struct command *command = timer->data;
    struct source *source = command->source;
    uint64_t quiet_ms = uv_now(source->loop) - command->quiet_since_ms;
    struct problem problem;
    take_calls(command);
    if (source->finished || has_open_feed(source))
        return;
    /* `gctop run` has said why it could not start the command. */
    bool never_ran = source->command_status == 126 || source->command_status == 127;
    bool explained = command->heard || never_ran;
    if (!never_ran && awaits_survivor(command, quiet_ms)) {
        uv_timer_start(timer, finish_if_over,
                       quiet_ms < LATE_AGENT_MS ? FIRST_CHECK_MS : LATER_CHECK_MS, 0);
        return;
    }
    /* A survivor may have called and gone while we looked for it. */
    take_calls(command);
    problem_set(&problem, "%s ended, and no agent in it had figures to give",
                source->settings.command[0]);
    if (has_open_feed(source))
        return;
    if (!never_ran)
        summing_finish(source);
    feeds_finish(source, source->command_status, explained ? NULL : problem.text);
}

static void check_soon(struct command *command)
{
    command->quiet_since_ms = uv_now(command->source->loop);
    uv_timer_start(&command->check, finish_if_over, 0, 0);
}

static void on_ended(struct source *source, int status)
{
    struct command *command = source->state;
    source->command_status = status;
    pid_t pid = launch_pid(source->launch);
    procfs_thread_name(pid, pid, command->name);
    if (source->sampling_stopped)
        feeds_finish(source, status, NULL);
    else
        check_soon(command);
}

static void on_output(struct source *source, const char *bytes, size_t size)
{
    SOURCE_EMIT(source, output, bytes, size);
}

static void feed_ended(struct source *source, struct feed *feed)
{
    struct command *command = source->state;
    command->heard |= feed->latest != NULL;
    command->heard_command |= feed->latest && feed->pid == launch_pid(source->launch);
    if (source->command_status >= 0)
        check_soon(command);
}

static bool has_feed(const struct source *source, pid_t pid)
{
    const struct feed *feed = source->feeds;
    while (feed && (feed->pid != pid || feed->is_sum))
        feed = feed->next;
    return feed;
}

static void on_lost(struct feed *feed)
{
    feed_ended(feed->source, feed);
}

static bool is_asked_from_outside(const struct source *source)
{
    return source->settings.agent && strcasecmp(source->settings.agent, OUTSIDE_AGENT) == 0;
}

/* A program that no agent can enter, such as a statically linked one, is read from outside. */
static void view_from_outside(struct source *source)
{
    if (source->settings.agent && !is_asked_from_outside(source))
        return;
    pid_t *tree = process_tree(launch_pid(source->launch));
    for (const pid_t *pid = tree; *pid; pid++) {
        struct problem reason;
        if (has_feed(source, *pid) || process_age_ns(*pid) < SETTLED_MS * INT64_C(1000000))
            continue;
        bool wanted = is_asked_from_outside(source)
                          ? pid == tree || source->sum
                          : runtimes_stood_down(*pid, &reason) || runtimes_obstacle_in(*pid);
        struct feed *feed = wanted && feeds_have_room(source) ? feeds_add(source, *pid) : NULL;
        if (feed && !entry_start(feed, ANY_WAY, on_lost))
            feed->state = FEED_ENDED;
    }
    free(tree);
}

static void tick(struct source *source)
{
    struct command *command = source->state;
    size_t ended = 0;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        ended += feed->state == FEED_ENDED;
    for (struct feed *feed = source->feeds, *next; feed && ended > MAX_ENDED_FEEDS; feed = next) {
        next = feed->next;
        if (feed->state == FEED_ENDED && !feed->is_sum) {
            entry_close(feed);
            feeds_drop(feed);
            ended--;
        }
    }
    if (source->command_status < 0) {
        /* For a simple agent, and for a worker that may no longer reach our socket. */
        discovery_connect(source, launch_pid(source->launch));
        view_from_outside(source);
    } else if (!uv_is_active((uv_handle_t *)&command->check)) {
        uv_timer_start(&command->check, finish_if_over, 0, 0);
    }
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
    static const struct launch_events events = {.output = on_output, .ended = on_ended};
    struct command *command = source->state = must(malloc(sizeof *command));
    *command = (struct command){.source = source, .listener = -1, .open_handles = 1};
    uv_timer_init(source->loop, &command->check);
    command->check.data = command;
    if (!listen_for_agents(command))
        return problem_set(problem, "cannot make a socket in TMPDIR or /tmp: %s", strerror(errno));
    if (!(source->launch = launch_start(source, command->path, &events, problem)))
        return false;
    if (source->settings.tree == TREE_ALWAYS) {
        snprintf(source->service, sizeof source->service, "%s",
                 basename(*source->settings.command));
        summing_start(source, launch_pid(source->launch));
    }
    return true;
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
    launch_close(source->launch);
    if (command->calls.data)
        uv_close((uv_handle_t *)&command->calls, on_closed);
    uv_close((uv_handle_t *)&command->check, on_closed);
}

const struct source_kind command_source = {
    .start = start, .tick = tick, .feed_ended = feed_ended, .stop = stop};

/* The source for one pid or one socket path. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/source/attach.h"
#include "src/source/locate.h"
#include "src/source/source_kind.h"

enum { RETRY_MS = 100, RETRIES = 25 };

struct single {
    pid_t pid; /* 0 for a path */
    struct attach *attach;
    /* Looks for an agent that is expected: after an attach, an exec or a lost socket folder. */
    uv_timer_t retry;
    int retries_left;
    const char *if_none_comes;
};

static int dial(struct source *source, struct problem *problem)
{
    const struct single *single = source->state;
    struct process process;
    if (!single->pid)
        return locate_path(source->settings.target, problem);
    *problem->text = '\0';
    if (!process_read(single->pid, &process))
        return -1;
    json_t *listeners = locate_listeners(single->pid);
    int fd = locate_agent(&process, listeners, NULL, problem);
    json_decref(listeners);
    return fd;
}

static bool reconnect(struct source *source)
{
    struct single *single = source->state;
    struct problem ignored;
    int fd = dial(source, &ignored);
    if (fd >= 0) {
        uv_timer_stop(&single->retry);
        source->feeds->pid = single->pid;
        feed_connect(source->feeds, fd);
    }
    return fd >= 0;
}

static void give_up(struct source *source)
{
    const struct single *single = source->state;
    const struct feed *feed = source->feeds;
    if (*feed->problem.text || !feed->latest)
        source_finish(source, 1, *feed->problem.text ? feed->problem.text : single->if_none_comes);
    else
        source_finish(source, 0, NULL);
}

static void on_retry(uv_timer_t *timer)
{
    struct source *source = timer->data;
    struct single *single = source->state;
    struct process process;
    if (source->finished || reconnect(source))
        return;
    if (--single->retries_left <= 0 || !process_read(single->pid, &process)) {
        uv_timer_stop(timer);
        give_up(source);
    }
}

static void expect_agent(struct source *source)
{
    struct single *single = source->state;
    single->retries_left = RETRIES;
    uv_timer_start(&single->retry, on_retry, source->feeds->latest ? RETRY_MS : 0, RETRY_MS);
}

static void feed_ended(struct source *source, struct feed *feed)
{
    struct single *single = source->state;
    if (single->attach || (source->settings.persistent && feed->latest))
        return;
    if (single->pid && !*feed->problem.text && !sample_is_final(feed->latest))
        expect_agent(source);
    else
        give_up(source);
}

static void tick(struct source *source)
{
    const struct single *single = source->state;
    const struct feed *feed = source->feeds;
    if (source->settings.persistent && feed->state == FEED_ENDED && feed->latest && !single->attach)
        reconnect(source);
}

static void on_attached(struct source *source, const char *problem)
{
    struct single *single = source->state;
    struct feed *feed = source->feeds;
    bool it_served = feed->schema || feed->latest;
    single->attach = NULL;
    feed->attaching = false;
    if (problem && !feed->latest) {
        source_finish(source, 1, problem);
    } else if (!it_served) {
        feed_disconnect(feed);
        *feed->problem.text = '\0';
        expect_agent(source);
    } else if (feed->state == FEED_ENDED && !source->finished) {
        feed_ended(source, feed);
    }
}

static bool attach_or_explain(struct source *source, const struct process *process,
                              struct problem *problem)
{
    struct single *single = source->state;
    const struct runtime *runtime = runtimes_recognise(process->pid);
    if (geteuid() != 0 && geteuid() != process->uid)
        return problem_set(problem,
                           "no permission: pid %d belongs to another user; run gctop as "
                           "that user, or as root",
                           process->pid);
    if (runtime && runtime->ways_in->program) {
        int fd;
        single->attach = attach_start(source, runtime, process->pid, &fd, on_attached, problem);
        if (single->attach) {
            feed_connect(source->feeds, fd);
            source->feeds->attaching = true;
        }
        return single->attach;
    }
    if (runtimes_explain(process->pid, problem))
        return problem_set(problem, "cannot see inside pid %d: %s", process->pid, problem->text);
    if (runtimes_await_agent(process->pid)) {
        single->if_none_comes =
            "that process is under `gctop run` but has nothing to show: it is a shell or a "
            "wrapper, or has taken no lock; `gctop list` shows what can be watched";
        expect_agent(source);
        return true;
    }
    char *command = process_command(process->pid, true);
    if (*command)
        problem_set(problem, "pid %d has no gctop agent; start it again as: gctop run -- %s",
                    process->pid, command);
    else
        problem_set(problem, "pid %d is a kernel thread, which has no runtime to watch",
                    process->pid);
    free(command);
    return false;
}

static bool find_target(const char *target, struct process *process, struct problem *problem)
{
    struct stat info;
    if (*target && !target[strspn(target, "0123456789")]) {
        pid_t pid = strlen(target) < 10 ? (pid_t)strtol(target, NULL, 10) : 0;
        /* A thread's id, as top -H shows it, names its process. */
        return (process_read(pid, process) && process_read(process->leader, process)) ||
               problem_set(problem, "no such process: %s; `gctop list` shows what can be watched",
                           target);
    }
    if (strlen(target) > MAX_SOCKET_PATH_BYTES)
        return true;
    if (stat(target, &info) == 0)
        return S_ISSOCK(info.st_mode) ||
               problem_set(problem, "%s is neither a socket nor a recording", target);
    return errno != ENOENT ||
           problem_set(problem,
                       "no such pid, socket or recording: %s; to start a program, put -- "
                       "before it",
                       target);
}

static bool start(struct source *source, struct problem *problem)
{
    struct single *single = source->state = must(calloc(1, sizeof *single));
    struct process process = {0};
    uv_timer_init(source->loop, &single->retry);
    single->retry.data = source;
    single->if_none_comes = "the agent was loaded, but its socket did not appear";
    if (!find_target(source->settings.target, &process, problem))
        return false;
    single->pid = process.pid;
    struct feed *feed = source_add_feed(source, single->pid);
    int fd = dial(source, problem);
    if (fd >= 0)
        feed_connect(feed, fd);
    return fd >= 0 || (!*problem->text && attach_or_explain(source, &process, problem));
}

static void on_closed(uv_handle_t *retry)
{
    free(retry->data);
}

static void stop(struct source *source)
{
    struct single *single = source->state;
    attach_abandon(single->attach);
    single->retry.data = single;
    uv_close((uv_handle_t *)&single->retry, on_closed);
}

const struct source_kind single_source = {start, tick, feed_ended, stop};

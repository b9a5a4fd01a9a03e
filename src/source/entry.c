#include "src/source/entry.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/runtimes/runtimes.h"
#include "src/source/attach.h"
#include "src/source/feeds.h"
#include "src/source/locate.h"
#include "src/source/protocol.h"

enum { RETRY_MS = 100, RETRIES = 25, STARTING_UP_S = 10 };

struct entry {
    /* Looks for an agent that is expected: after an attach, an exec or a lost socket folder. */
    uv_timer_t retry;
    int retries_left;
    struct feed *feed;
    void (*lost)(struct feed *feed);
    uint64_t image; /* of the program that was last connected to */

    enum entry_ways allowed;
    const struct way_in *ways[MAX_WAYS_IN + 2], *way; /* the second is the one that is running */
    size_t ways_tried;
    struct attach *attach;
    struct problem reason; /* why the best way in failed */
    bool may_get_agent;
};

/* False with no problem if the process has no agent. */
static bool connect_to_agent(struct entry *entry, struct problem *problem)
{
    struct feed *feed = entry->feed;
    *problem->text = '\0';
    int fd = entry->allowed == ONLY_OUTSIDE ? -1 : locate_process(feed->pid, problem);
    if (fd < 0)
        return false;
    attach_abandon(entry->attach);
    entry->attach = NULL;
    feed->attaching = false;
    uv_timer_stop(&entry->retry);
    entry->image = process_image(feed->pid);
    *entry->reason.text = '\0';
    protocol_connect(feed, fd);
    return true;
}

static void keep_first_reason(struct entry *entry, const char *reason)
{
    if (!*entry->reason.text)
        problem_set(&entry->reason, "%s", reason);
}

static void on_attached(void *context, const char *problem);

/* False once no way is left. */
static bool try_next_way(struct entry *entry)
{
    struct feed *feed = entry->feed;
    while (entry->ways[entry->ways_tried]) {
        entry->way = entry->ways[entry->ways_tried++];
        struct attach_request request = {.way = entry->way,
                                         .note = entry->reason.text,
                                         .pid = feed->pid,
                                         .done = on_attached,
                                         .context = entry};
        struct problem problem;
        int fd;
        if ((entry->attach = attach_start(feed->source, &request, &fd, &problem))) {
            entry->image = process_image(feed->pid);
            protocol_connect(feed, fd);
            feed->attaching = entry->way->injects;
            return true;
        }
        keep_first_reason(entry, problem.text);
    }
    return false;
}

static void give_up(struct entry *entry)
{
    struct feed *feed = entry->feed;
    uv_timer_stop(&entry->retry);
    feed_disconnect(feed);
    bool exiting = process_is_exiting(feed->pid);
    if (exiting && !feed->latest)
        problem_set(&feed->problem, "pid %d has ended", feed->pid);
    else if (*entry->reason.text && !feed->latest)
        feed->problem = entry->reason;
    else if (*entry->reason.text && !exiting)
        feeds_notice(feed->source, "%s", entry->reason.text);
    feed->state = FEED_ENDED;
    entry->lost(feed);
}

static void on_retry(uv_timer_t *timer)
{
    struct entry *entry = timer->data;
    struct problem ignored;
    if (entry->feed->source->finished || connect_to_agent(entry, &ignored))
        return;
    bool exists = process_exists(entry->feed->pid);
    if (exists && --entry->retries_left > 0)
        return;
    uv_timer_stop(timer);
    if (!exists || !try_next_way(entry))
        give_up(entry);
}

static void expect_agent(struct entry *entry)
{
    entry->retries_left = RETRIES;
    uv_timer_start(&entry->retry, on_retry, entry->feed->latest ? RETRY_MS : 0, RETRY_MS);
}

static void on_attached(void *context, const char *problem)
{
    struct entry *entry = context;
    struct feed *feed = entry->feed;
    bool it_served = feed->schema || feed->latest;
    entry->attach = NULL;
    feed->attaching = false;
    if (feed->source->finished)
        return;
    if (problem && !feed->latest) {
        keep_first_reason(entry, problem);
        if (!try_next_way(entry))
            give_up(entry);
    } else if (!it_served) {
        feed_disconnect(feed);
        *feed->problem.text = '\0';
        keep_first_reason(entry, "the agent was loaded, but its socket did not appear");
        expect_agent(entry);
    } else if (feed->state == FEED_ENDED) {
        entry_recover(feed);
    }
}

/* Why no agent can be loaded, where that is known before trying. */
static bool is_barred(const struct process *process, struct problem *reason)
{
    if (geteuid() != 0 && geteuid() != process->uid)
        problem_set(reason,
                    "no permission: pid %d belongs to another user; run gctop as that user, or as "
                    "root",
                    process->pid);
    else if (runtimes_stood_down(process->pid, reason))
        problem_set(reason, "pid %d has no agent: %s", process->pid, reason->text);
    return *reason->text;
}

static void suggest_restart(struct entry *entry)
{
    pid_t pid = entry->feed->pid;
    char *command = process_command(pid, true), **arguments = process_arguments(pid);
    /* Half a command, or a title, would be worse than none. */
    bool usable =
        strlen(command) < sizeof entry->reason.text * 3 / 4 && !process_is_title(arguments);
    problem_set(&entry->reason, "pid %d has no gctop agent; start it again as: gctop run -- %s",
                pid, usable ? command : "COMMAND");
    free((void *)arguments);
    free(command);
}

/* Lists the ways in, and gives the reason why a better one is not among them. */
static void plan_ways(struct entry *entry, const struct process *process)
{
    const struct runtime *runtime = runtimes_recognise(process->pid);
    struct problem *reason = &entry->reason;
    bool open = entry->allowed != ONLY_OUTSIDE && !*reason->text && !is_barred(process, reason);
    size_t count = 0;
    for (; open && runtime && count < MAX_WAYS_IN && runtime->ways_in[count].program; count++)
        entry->ways[count] = &runtime->ways_in[count];
    const char *obstacle = open && !count ? runtimes_obstacle_in(process->pid) : NULL;
    /* A runtime that is always read from outside loses nothing by an obstacle. */
    bool needs_agent = !runtime || runtime->agent || entry->allowed == NOT_OUTSIDE;
    if (obstacle && needs_agent)
        problem_set(reason, "pid %d has no agent: %s", process->pid, obstacle);
    entry->may_get_agent = open && !count && !obstacle && runtimes_await_agent(process->pid);
    if (entry->allowed != NOT_OUTSIDE)
        entry->ways[count++] = &outside_way;
    entry->ways[count] = NULL;
    entry->ways_tried = 0;
    if (!count && entry->may_get_agent)
        problem_set(reason,
                    "that process is under `gctop run` but has nothing to show: it is a shell "
                    "or a wrapper, or has taken no lock; `gctop list` shows what can be watched");
    else if (!count && !*reason->text)
        suggest_restart(entry);
}

/* Gives the reason if it cannot even begin. */
static bool enter_without_agent(struct entry *entry)
{
    struct process process;
    pid_t pid = entry->feed->pid;
    if (process_is_kernel_thread(pid))
        return problem_set(&entry->reason,
                           "pid %d is a kernel thread, which has no runtime to watch", pid);
    if (!process_read(pid, &process))
        return false;
    plan_ways(entry, &process);
    bool is_starting = process_age_ns(pid) < STARTING_UP_S * INT64_C(1000000000);
    if (!entry->may_get_agent || (!is_starting && !entry->feed->latest && *entry->ways))
        return try_next_way(entry);
    expect_agent(entry);
    return true;
}

bool entry_start(struct feed *feed, enum entry_ways ways, void (*lost)(struct feed *feed))
{
    struct entry *entry = feed->entry = must(calloc(1, sizeof *entry));
    entry->feed = feed;
    entry->lost = lost;
    const char *agent = feed->source->settings.agent;
    entry->allowed = !agent                                  ? ways
                     : strcasecmp(agent, OUTSIDE_AGENT) == 0 ? ONLY_OUTSIDE
                                                             : NOT_OUTSIDE;
    feed->note = entry->reason.text;
    uv_timer_init(feed->source->loop, &entry->retry);
    entry->retry.data = entry;
    if (connect_to_agent(entry, &entry->reason) || enter_without_agent(entry))
        return true;
    if (process_is_exiting(feed->pid))
        return problem_set(&feed->problem, "pid %d has ended", feed->pid);
    return problem_set(&feed->problem, "%s", entry->reason.text);
}

void entry_recover(struct feed *feed)
{
    struct entry *entry = feed->entry;
    if (entry->attach)
        return;
    uint64_t image = process_image(feed->pid);
    bool has_execed = image && image != entry->image;
    *entry->reason.text = '\0';
    if (has_execed && !*feed->problem.text) {
        if (!connect_to_agent(entry, &entry->reason) && !enter_without_agent(entry))
            give_up(entry);
    } else if (!*feed->problem.text && !(feed->latest && feed->latest->final)) {
        entry->ways[entry->ways_tried = 0] = NULL;
        expect_agent(entry);
    } else {
        give_up(entry);
    }
}

void entry_retry(struct feed *feed)
{
    struct entry *entry = feed->entry;
    struct problem ignored;
    if (entry_is_outside(feed) ? entry->may_get_agent
                               : feed->state == FEED_ENDED && !entry->attach && feed->latest)
        connect_to_agent(entry, &ignored);
}

bool entry_is_outside(const struct feed *feed)
{
    return feed->entry && feed->entry->attach && feed->entry->way == &outside_way;
}

static void on_closed(uv_handle_t *retry)
{
    free(retry->data);
}

void entry_close(struct feed *feed)
{
    if (!feed->entry)
        return;
    attach_abandon(feed->entry->attach);
    uv_close((uv_handle_t *)&feed->entry->retry, on_closed);
    feed->entry = NULL;
    feed->note = "";
}

/* The source for a name, or for a process with its descendants. A name outlives a restart. */
#include "src/source/service.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/analysis/outliers.h"
#include "src/base/process.h"
#include "src/source/entry.h"
#include "src/source/feeds.h"
#include "src/source/names.h"
#include "src/source/summing.h"

enum {
    /* With a count of samples to reach, a restart may take this long. */
    COUNTED_PATIENCE_MS = 10000,
    /* A later descendant is entered once it is this old, as most that are younger end at once. */
    SETTLED_MS = 300,
    MAX_OUTSIDE_VIEWS = 64
};

struct service {
    const char *name; /* NULL if it was given by pid */
    pid_t root;
    char role[ROLE_BYTES];
    bool down, said_limit;
    uint64_t down_since_ms;
};

bool service_has_workers(pid_t pid)
{
    char own[PATH_MAX], other[PATH_MAX];
    bool visible = *process_program(pid, own, sizeof own), found = false;
    pid_t *tree = process_tree(pid);
    for (const pid_t *member = tree + 1; visible && *member && !found; member++)
        found = strcmp(process_program(*member, other, sizeof other), own) == 0;
    free(tree);
    return found;
}

static const char *role_of(pid_t pid, char role[static ROLE_BYTES])
{
    char title[256];
    procfs_title(pid, title, sizeof title);
    outliers_role(title, role);
    return role;
}

static struct feed *feed_of(const struct source *source, pid_t pid)
{
    struct feed *feed = source->feeds;
    while (feed && (feed->pid != pid || feed->is_sum))
        feed = feed->next;
    return feed;
}

/* One member that cannot be entered leaves the others. A name's only process is its whole. */
static void on_lost(struct feed *feed)
{
    struct source *source = feed->source;
    bool is_fault = *feed->problem.text && !(source->settings.persistent && feed->latest);
    if (!source->sum && is_fault && (!feed->latest || process_exists(feed->pid)))
        feeds_finish(source, 1, feed->problem.text);
}

static bool may_view_from_outside(struct source *source)
{
    struct service *service = source->state;
    size_t count = 0;
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        count += entry_is_outside(feed);
    if (count >= MAX_OUTSIDE_VIEWS && !service->said_limit) {
        feeds_notice(source,
                     "only %d processes with no agent are read from outside; the others count for "
                     "CPU and memory alone",
                     MAX_OUTSIDE_VIEWS);
        service->said_limit = source->opened;
    }
    return count < MAX_OUTSIDE_VIEWS;
}

static void add_members(struct source *source)
{
    const struct service *service = source->state;
    pid_t *tree = process_tree(service->root);
    for (const pid_t *pid = tree; *pid; pid++) {
        bool settled = !source->sum->latest || pid == tree ||
                       process_age_ns(*pid) >= SETTLED_MS * INT64_C(1000000);
        if (feed_of(source, *pid) || !settled || !process_exists(*pid) || !feeds_have_room(source))
            continue;
        struct feed *feed = feeds_add(source, *pid);
        if (!entry_start(feed, may_view_from_outside(source) ? ANY_WAY : NOT_OUTSIDE, on_lost))
            feed->state = FEED_ENDED;
    }
    free(tree);
}

/* Returns how many are left. */
static size_t drop_ended_members(struct source *source)
{
    size_t left = 0;
    for (struct feed *feed = source->feeds, *next; feed; feed = next) {
        next = feed->next;
        if (feed->is_sum)
            continue;
        if (feed->state == FEED_ENDED && !process_exists(feed->pid)) {
            entry_close(feed);
            feeds_drop(feed);
        } else {
            left++;
        }
    }
    return left;
}

static void set_root(struct source *source, pid_t root)
{
    struct service *service = source->state;
    service->root = root;
    service->down = false;
    role_of(root, service->role);
}

/* A worker that has outlived its parent goes by the name too, but is no new start. */
static pid_t find_successor(const struct source *source)
{
    const struct service *service = source->state;
    pid_t *pids = names_find(service->name), found = 0;
    size_t count = 0;
    for (const pid_t *pid = pids; *pid; pid++) {
        char role[ROLE_BYTES];
        if (feed_of(source, *pid) && strcmp(role_of(*pid, role), service->role) != 0)
            continue;
        /* Nor is a namesake that ran all along, such as a client with the server's program. */
        uint64_t watched_ms = uv_now(source->loop) - source->opened_ms;
        if (process_age_ns(*pid) / 1000000 > (int64_t)watched_ms)
            continue;
        found = *pid;
        count++;
    }
    free(pids);
    return count == 1 ? found : 0;
}

static void follow_restart(struct source *source, pid_t successor)
{
    const struct service *service = source->state;
    struct feed *feed = source->sum ? source->sum : source->feeds;
    feeds_notice(source, "%s has restarted, as pid %d", service->name, successor);
    feed->restart = (struct restart){.from = service->root, .to = successor};
    set_root(source, successor);
    feed->pid = successor;
    if (feed->is_sum)
        return;
    entry_close(feed);
    feed_disconnect(feed);
    *feed->problem.text = '\0';
    if (!entry_start(feed, ANY_WAY, on_lost))
        on_lost(feed);
}

static void await_restart(struct source *source)
{
    struct service *service = source->state;
    uint64_t now_ms = uv_now(source->loop);
    pid_t successor = find_successor(source);
    if (successor) {
        follow_restart(source, successor);
    } else if (!service->down) {
        feeds_notice(source, "%s has ended; waiting for it to start again", service->name);
        service->down = true;
        service->down_since_ms = now_ms;
    } else if (source->settings.count && now_ms - service->down_since_ms > COUNTED_PATIENCE_MS) {
        feeds_finish(source, 0, NULL);
    }
}

static bool wants_sum(const struct source *source, pid_t root)
{
    return source->settings.tree == TREE_ALWAYS ||
           (source->settings.tree != TREE_NEVER && service_has_workers(root));
}

static void tick(struct source *source)
{
    struct service *service = source->state;
    bool root_runs = !service->down && process_exists(service->root);
    if (root_runs)
        role_of(service->root, service->role);
    /* The root's last figures come before those of its successor. */
    else if (service->name && (source->sum || source->feeds->state == FEED_ENDED))
        await_restart(source);
    if (source->finished)
        return;
    if (!source->sum && root_runs && wants_sum(source, service->root))
        summing_start(source, service->root);
    if (source->sum && !service->down)
        add_members(source);
    for (struct feed *feed = source->feeds; feed; feed = feed->next)
        if (feed->entry)
            entry_retry(feed);
    if (source->sum && !drop_ended_members(source) && !service->name) {
        summing_finish(source);
        if (!source->settings.persistent)
            feeds_finish(source, 0, NULL);
    }
}

static void feed_ended(struct source *source, struct feed *feed)
{
    (void)source;
    entry_recover(feed);
}

static bool start(struct source *source, struct problem *problem)
{
    struct service *service = source->state = must(calloc(1, sizeof *service));
    const char *target = source->settings.target;
    service->name = names_is_name(target) ? target : NULL;
    pid_t root = service->name ? names_find_one(target, problem) : names_read_pid(target, problem);
    if (!root)
        return false;
    set_root(source, root);
    if (service->name)
        snprintf(source->service, sizeof source->service, "%s", target);
    else
        names_of_service(root, source->service);
    if (wants_sum(source, root)) {
        summing_start(source, root);
        add_members(source);
        return true;
    }
    struct feed *feed = feeds_add(source, root);
    return entry_start(feed, ANY_WAY, on_lost) || problem_set(problem, "%s", feed->problem.text);
}

static void stop(struct source *source)
{
    free(source->state);
}

const struct source_kind service_source = {
    .start = start, .tick = tick, .feed_ended = feed_ended, .stop = stop};

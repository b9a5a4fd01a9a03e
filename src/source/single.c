/* The source for one pid or one socket path. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/source/entry.h"
#include "src/source/feeds.h"
#include "src/source/locate.h"
#include "src/source/names.h"
#include "src/source/protocol.h"

static void on_lost(struct feed *feed)
{
    struct source *source = feed->source;
    const char *problem = *feed->problem.text ? feed->problem.text : NULL;
    if (!source->settings.persistent || !feed->latest)
        feeds_finish(source, problem != NULL, problem);
}

static void feed_ended(struct source *source, struct feed *feed)
{
    (void)source;
    if (feed->entry)
        entry_recover(feed);
    else
        on_lost(feed);
}

static bool connect_to_path(struct feed *feed, struct problem *problem)
{
    int fd = locate_path(feed->source->settings.target, problem);
    if (fd >= 0) {
        feed->pid = 0;
        protocol_connect(feed, fd);
    }
    return fd >= 0;
}

static void tick(struct source *source)
{
    struct feed *feed = source->feeds;
    struct problem ignored;
    bool reconnects = source->settings.persistent && feed->state == FEED_ENDED && feed->latest;
    if (feed->entry && (reconnects || entry_is_outside(feed)))
        entry_retry(feed);
    else if (reconnects)
        connect_to_path(feed, &ignored);
}

static bool check_path(const char *target, struct problem *problem)
{
    struct stat info;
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
    const char *target = source->settings.target;
    pid_t pid = names_is_pid(target) ? names_read_pid(target, problem) : 0;
    if (names_is_pid(target) ? !pid : !check_path(target, problem))
        return false;
    if (!feeds_have_room(source))
        return problem_set(problem,
                           "too many targets for the limit on open files: raise `ulimit -n`");
    struct feed *feed = feeds_add(source, pid);
    if (!pid)
        return connect_to_path(feed, problem);
    return entry_start(feed, ANY_WAY, on_lost) || problem_set(problem, "%s", feed->problem.text);
}

const struct source_kind single_source = {.start = start, .tick = tick, .feed_ended = feed_ended};

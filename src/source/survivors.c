#include "src/source/survivors.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/prefix.h"
#include "src/base/process.h"
#include "src/runtimes/runtimes.h"

static bool was_followed(const struct source *source, pid_t pid)
{
    const struct feed *feed = source->feeds;
    while (feed && feed->pid != pid)
        feed = feed->next;
    return feed;
}

static enum survivor classify(pid_t pid, const char *monitor, const char *command_name)
{
    char path[PATH_MAX], name[PROCFS_NAME_BYTES], *called = process_variable(pid, "GCTOP_MONITOR");
    bool descends = called && strcmp(called, monitor) == 0;
    free(called);
    if (!descends)
        return process_is_in_exec(pid) ? SURVIVOR_UNCLEAR : SURVIVOR_NONE;
    if (prefix_has_program(process_executable(pid, path, sizeof path)))
        return SURVIVOR_SERVER;
    if (strcmp(procfs_thread_name(pid, pid, name), command_name) == 0)
        return SURVIVOR_DAEMON;
    return runtimes_recognise(pid) ? SURVIVOR_RUNTIME : SURVIVOR_HELPER;
}

enum survivor survivors_find(const struct source *source, const char *monitor,
                             const char *command_name)
{
    enum survivor best = SURVIVOR_NONE;
    /* A daemon forks twice, and its second child may come after the first list was made. */
    for (int look = 0; look < 2 && best <= SURVIVOR_SERVER; look++) {
        pid_t *pids = process_all();
        for (const pid_t *pid = pids; *pid; pid++) {
            enum survivor found =
                was_followed(source, *pid) ? SURVIVOR_NONE : classify(*pid, monitor, command_name);
            best = found > best ? found : best;
        }
        free(pids);
    }
    return best;
}

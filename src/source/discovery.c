#include "src/source/discovery.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/source/feeds.h"
#include "src/source/locate.h"
#include "src/source/protocol.h"

/* The listeners of a process's network namespace, which are read once for each namespace. */
static json_t *listeners_for(json_t *by_namespace, pid_t pid)
{
    char path[32], key[32];
    struct stat info;
    snprintf(path, sizeof path, "/proc/%d/ns/net", procfs_live_thread(pid));
    bool visible = stat(path, &info) == 0;
    snprintf(key, sizeof key, "%ju", visible ? (uintmax_t)info.st_ino : 0);
    if (!json_object_get(by_namespace, key))
        json_object_set_new(by_namespace, key, locate_listeners(visible ? pid : getpid()));
    return json_object_get(by_namespace, key);
}

static void try_agent(struct source *source, pid_t pid, const json_t *listeners, const char *folder)
{
    struct process process;
    struct problem ignored;
    int fd = process_read(pid, &process) ? locate_agent(&process, listeners, folder, &ignored) : -1;
    if (fd >= 0 && feeds_have_room(source))
        protocol_connect(feeds_add(source, pid), fd);
    else if (fd >= 0)
        close(fd);
}

bool discovery_has_found(const struct source *source, pid_t pid)
{
    for (const struct feed *feed = source->feeds; feed; feed = feed->next)
        if (feed->pid == pid && !feed->is_sum && (feed->state != FEED_ENDED || *feed->problem.text))
            return true;
    return false;
}

static void find_below(struct source *source, pid_t ancestor)
{
    json_t *listeners = locate_listeners(getpid()), *paths;
    const char *number;
    json_object_foreach (listeners, number, paths) {
        pid_t pid = (pid_t)strtol(number, NULL, 10);
        if (!discovery_has_found(source, pid) && process_descends_from(pid, ancestor))
            try_agent(source, pid, listeners, NULL);
    }
    json_decref(listeners);
}

void discovery_connect(struct source *source, pid_t ancestor)
{
    if (ancestor) {
        find_below(source, ancestor);
        return;
    }
    const char *folder = getenv("GCTOP_DIR");
    json_t *by_namespace = json_object();
    pid_t *pids = process_all();
    for (const pid_t *pid = pids; *pid; pid++) {
        json_t *listeners =
            discovery_has_found(source, *pid) ? NULL : listeners_for(by_namespace, *pid);
        if (json_object_size(listeners))
            try_agent(source, *pid, listeners, folder && *folder ? folder : NULL);
    }
    free(pids);
    json_decref(by_namespace);
}

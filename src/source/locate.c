#include "src/source/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int dial(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

static void explain(const char *path, int error, struct problem *problem)
{
    if (error == ECONNREFUSED)
        problem_set(problem,
                    "%s is a stale socket: its program has ended; `gctop list` shows "
                    "those that run",
                    path);
    else if (error == EACCES || error == EPERM)
        problem_set(problem,
                    "no permission to open %s: run gctop as the program's user, or as root", path);
    else if (error == EAGAIN)
        problem_set(problem, "%s takes no more connections: its program is stopped or stuck", path);
    else
        problem_set(problem, "cannot connect to %s: %s", path, strerror(error));
}

int locate_path(const char *path, struct problem *problem)
{
    if (strlen(path) > MAX_SOCKET_PATH_BYTES) {
        problem_set(problem,
                    "the socket path is too long (%zu bytes, at most %d): change to its "
                    "folder and use a relative path",
                    strlen(path), MAX_SOCKET_PATH_BYTES);
        return -1;
    }
    int fd = dial(path);
    if (fd < 0)
        explain(path, errno, problem);
    return fd;
}

json_t *locate_listeners(pid_t pid)
{
    json_t *listeners = json_object();
    char name[32], line[512];
    snprintf(name, sizeof name, "/proc/%d/net/unix", procfs_live_thread(pid));
    FILE *sockets = fopen(name, "re");
    while (sockets && fgets(line, sizeof line, sockets)) {
        char flags[16], *suffix;
        int start = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s %n", flags, &start) != 1 ||
            strcmp(flags, "00010000") != 0 || line[start] != '/')
            continue;
        snprintf(name, sizeof name, "%ld", strtol(strrchr(line, '/') + 1, &suffix, 10));
        if (strcmp(suffix, ".sock") != 0)
            continue;
        if (!json_object_get(listeners, name))
            json_object_set_new(listeners, name, json_array());
        json_array_append_new(json_object_get(listeners, name), json_string_nocheck(line + start));
    }
    if (sockets)
        fclose(sockets);
    return listeners;
}

/*
 * Opens a path under a root, name by name. A link in the last place is not followed. One among the
 * folders is, and sets `diverted` unless it is root's or our own.
 */
static int open_under(const char *root, const char *path, bool *diverted)
{
    char *names = must(strdup(path)), *rest = names;
    int at = open(root, O_PATH | O_CLOEXEC);
    for (const char *name; at >= 0 && (name = strsep(&rest, "/"));) {
        struct stat info;
        int next = openat(at, *name ? name : ".", O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (rest && next >= 0 && fstat(next, &info) == 0 && S_ISLNK(info.st_mode)) {
            *diverted |= info.st_uid != 0 && info.st_uid != geteuid();
            close(next);
            next = openat(at, name, O_PATH | O_CLOEXEC);
        }
        close(at);
        at = next;
    }
    free(names);
    return at;
}

/* Through the process's own root, for containers and PrivateTmp; by descriptor, as that is long. */
static int dial_inside(const struct process *process, const char *path)
{
    char name[32];
    struct stat info;
    bool diverted = false;
    snprintf(name, sizeof name, "/proc/%d/root", procfs_live_thread(process->pid));
    int file = open_under(name, path, &diverted), fd = -1;
    /* A process that has dropped privileges hides its root even from its own user. */
    if (file < 0 && errno == EACCES)
        file = open_under("/", path, &diverted);
    if (file < 0)
        return -1;
    snprintf(name, sizeof name, "/proc/self/fd/%d", file);
    /* Whoever binds a name can put a link in its folder's place, to a socket that is not theirs. */
    if (fstat(file, &info) == 0 && S_ISSOCK(info.st_mode) &&
        (!diverted || info.st_uid == process->uid))
        fd = dial(name);
    else
        errno = ENOENT;
    int error = errno;
    close(file);
    errno = error;
    return fd;
}

static struct ucred peer_of(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

static bool is_in_folder(const char *path, const char *folder)
{
    char wanted[PATH_MAX], found[PATH_MAX];
    char *parent = must(strndup(path, strrchr(path, '/') - path));
    bool inside = realpath(folder, wanted) && realpath(parent, found) && strcmp(wanted, found) == 0;
    free(parent);
    return inside;
}

int locate_agent(const struct process *process, const json_t *listeners, const char *folder,
                 struct problem *problem)
{
    char name[16];
    json_t *entry;
    size_t i;
    *problem->text = '\0';
    snprintf(name, sizeof name, "%d", process->inner_pid);
    json_array_foreach (json_object_get(listeners, name), i, entry) {
        const char *path = json_string_value(entry);
        if (folder && !is_in_folder(path, folder))
            continue;
        int fd = dial_inside(process, path);
        if (fd < 0) {
            if (errno != ENOENT && errno != ECONNREFUSED)
                explain(path, errno, problem);
            continue;
        }
        /* Anyone can bind such a name. It must be the process, or a helper with its rights. */
        struct ucred peer = peer_of(fd);
        struct process other;
        bool is_namesake = process_read(peer.pid, &other) && other.inner_pid == process->inner_pid;
        if (peer.pid == process->pid ||
            (!is_namesake && (peer.uid == process->uid || peer.uid == 0)))
            return fd;
        close(fd);
    }
    return -1;
}

int locate_process(pid_t pid, struct problem *problem)
{
    struct process process;
    *problem->text = '\0';
    if (!process_read(pid, &process))
        return -1;
    json_t *listeners = locate_listeners(pid);
    int fd = locate_agent(&process, listeners, NULL, problem);
    json_decref(listeners);
    return fd;
}

pid_t locate_peer(int fd)
{
    return peer_of(fd).pid;
}

pid_t locate_subject(int fd, pid_t claimed_pid)
{
    struct process peer;
    char path[PATH_MAX];
    if (!process_read(peer_of(fd).pid, &peer))
        return 0;
    if (peer.inner_pid == claimed_pid)
        return peer.pid;
    /* One of our helpers speaks for another process. Anything else may be a tunnel. */
    bool is_helper = strstr(process_executable(peer.pid, path, sizeof path), "/libexec/gctop/");
    return is_helper && peer.inner_pid == peer.pid ? claimed_pid : 0;
}

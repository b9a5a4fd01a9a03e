#include "runtime/jvm/attach/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/jvm/attach/guards.h"
#include "runtime/probe/base/count.h"
#include "runtime/probe/server/sock.h"

enum { PATIENCE_S = 8, UNANSWERED_S = 60, LOOK_EVERY_US = 1000, NAME_BYTES = 64 };

static char obstacle[512];

static const char *failure(const char *what)
{
    snprintf(obstacle, sizeof obstacle, "%s (%s); start it with `gctop run`", what,
             strerror(errno));
    return obstacle;
}

static bool pause_before(uint64_t deadline_ns)
{
    usleep(LOOK_EVERY_US);
    return clock_now_ns() < deadline_ns;
}

/* Anybody may have put something under that name in /tmp, so only the JVM itself may answer. */
static int dial(const struct process *process)
{
    char name[NAME_BYTES];
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct stat info;
    snprintf(name, sizeof name, ".java_pid%d", process->inner_pid);
    int file = openat(process->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return -1;
    snprintf(name, sizeof name, "/proc/self/fd/%d", file);
    bool is_its = fstat(file, &info) == 0 && S_ISSOCK(info.st_mode) && info.st_uid == process->uid;
    int fd = is_its ? sock_connect(name) : -1;
    close(file);
    if (fd < 0 ||
        (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == process->pid))
        return fd;
    close(fd);
    return -1;
}

static int dial_for(const struct process *process, uint64_t patience_ns)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;
    int connection;
    while ((connection = dial(process)) < 0 && pause_before(deadline_ns)) {
    }
    return connection;
}

/* The age of the trigger of an attach that the JVM may yet act on, or -1. */
static long unanswered_for_s(const struct process *process, const char *name)
{
    struct stat info;
    if (fstatat(process->tmp, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    long age_s = time(NULL) - info.st_mtime;
    return age_s >= 0 && age_s < UNANSWERED_S ? age_s : -1;
}

/* The JVM takes SIGQUIT as an attach only while this file exists, and is its own user's. */
static const char *signal_with_trigger(const struct process *process, const char *name)
{
    struct stat info;
    /* The JVM looks in its working folder first, and no further if somebody else's is there. */
    if (fstatat(process->working_folder, name, &info, 0) == 0 && info.st_uid != process->uid)
        return "another user has put an .attach_pid file in the JVM's working folder; remove it";
    bool signalled = unanswered_for_s(process, name) >= 0;
    int trigger =
        openat(process->tmp, name, O_CREAT | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (trigger < 0)
        return failure("the JVM's /tmp cannot be written to");
    bool is_ours = fstat(trigger, &info) == 0 && info.st_uid == process->uid;
    if (is_ours && !signalled)
        futimens(trigger, NULL);
    close(trigger);
    if (!is_ours)
        return "another user has put an .attach_pid file in the JVM's /tmp; remove it";
    return signalled || kill(process->pid, SIGQUIT) == 0 ? NULL
                                                         : failure("the JVM cannot be signalled");
}

static const char *await_listener(const struct process *process, const char *trigger,
                                  int *connection)
{
    long patience_s = PATIENCE_S - unanswered_for_s(process, trigger);
    *connection = dial_for(process, patience_s > 0 ? patience_s * NS_PER_S : 0);
    const char *why = *connection < 0 ? guards_against_no_descriptors(process) : NULL;
    if (*connection >= 0 || why) {
        unlinkat(process->tmp, trigger, 0);
        return why;
    }
    /* The trigger stays: without it, a JVM that is only late would print a thread dump. */
    long age_s = unanswered_for_s(process, trigger);
    snprintf(obstacle, sizeof obstacle,
             "the JVM has not answered the attach, and may be in a long pause; try again when that "
             "ends, or in %ld s, when gctop will signal it again",
             age_s < 0 ? 0 : UNANSWERED_S - age_s);
    return obstacle;
}

static const char *connect_to(struct process *process, struct perfdata *perfdata, int *connection)
{
    char name[NAME_BYTES];
    struct stat info;
    if ((*connection = dial(process)) >= 0)
        return NULL;
    /* Some JVMs start their listener unasked, and it may be about to bind. */
    bool listens = process_has_thread(process, "Attach Listener");
    if ((listens || !process->catches_quit) && (*connection = dial_for(process, NS_PER_S / 2)) >= 0)
        return NULL;
    snprintf(name, sizeof name, ".java_pid%d", process->inner_pid);
    if (fstatat(process->tmp, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
        (listens || info.st_uid != process->uid))
        return "what has the name of the JVM's attach socket in /tmp does not lead to the JVM";

    snprintf(name, sizeof name, ".attach_pid%d", process->inner_pid);
    const char *why = guards_against_signal(process, perfdata);
    if (why || (why = signal_with_trigger(process, name)))
        return why;
    return await_listener(process, name, connection);
}

/* Returns NULL once the agent is loaded. */
static const char *ask(int connection, const char *path)
{
    char request[PATH_MAX + 32], answer[384];
    struct timeval patience = {.tv_sec = PATIENCE_S};
    int length = snprintf(request, sizeof request, "1%cload%c%s%ctrue%c%c", 0, 0, path, 0, 0, 0);
    size_t size = 0;
    fcntl(connection, F_SETFL, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (send(connection, request, length, MSG_NOSIGNAL) != length)
        return failure("the JVM closed its attach socket");
    for (ssize_t got; (got = recv(connection, answer + size, sizeof answer - 1 - size, 0)) > 0;)
        size += got;
    answer[size] = '\0';
    if (!size)
        return "the JVM did not answer the attach in time; try again";
    /* The first line says only that the command ran; from JDK 21 on it is 0 after a failure too. */
    if (strcmp(answer, "0\n0\n") == 0 || strstr(answer, "return code: 0"))
        return NULL;
    if (strstr(answer, "EnableDynamicAgentLoading"))
        return "the JVM refuses agents; add -XX:+EnableDynamicAgentLoading, or start it with "
               "`gctop run`";
    for (char *at = answer; *at; at++)
        *at = *at >= ' ' && *at <= '~' ? *at : ' ';
    snprintf(obstacle, sizeof obstacle, "the JVM could not load the agent: %s",
             answer + strspn(answer, "-0123456789 "));
    return obstacle;
}

static bool sees_same_file(const struct process *process, const char *path, int agent)
{
    struct stat ours, theirs;
    int fd = process_open_path(process, path, O_RDONLY | O_NONBLOCK);
    bool same = fd >= 0 && fstat(agent, &ours) == 0 && fstat(fd, &theirs) == 0 &&
                ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    if (fd >= 0)
        close(fd);
    return same;
}

/* For a JVM in a container, or one whose user cannot read where gctop is installed. */
static const char *ask_with_copy(const struct process *process, int connection, int agent)
{
    char path[NAME_BYTES + sizeof AGENT_NAME];
    struct stat info;
    off_t copied = 0;
    snprintf(path, sizeof path, "/tmp/.%lx-%s", (unsigned long)clock_now_ns(), AGENT_NAME);
    const char *name = path + strlen("/tmp/"), *why = NULL;
    int copy = openat(process->tmp, name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0500);
    if (copy < 0 || fstat(agent, &info) != 0)
        return failure("the agent cannot be copied to the JVM's /tmp");
    while (copied < info.st_size && !why)
        if (sendfile(copy, agent, &copied, info.st_size - copied) <= 0)
            why = failure("the agent cannot be copied to the JVM's /tmp");
    close(copy);
    why = why ? why : ask(connection, path);
    unlinkat(process->tmp, name, 0);
    return why;
}

const char *listener_load(struct process *process, struct perfdata *perfdata,
                          const char *agent_path, int agent)
{
    /* A second signal would dump the JVM's threads, so monitors that come together take turns. */
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_S * NS_PER_S;
    while (flock(process->turn, LOCK_EX | LOCK_NB) != 0)
        if (!pause_before(deadline_ns))
            return "another gctop is still attaching to the JVM; try again";
    const char *why = NULL;
    if (process_look(process) && !process->has_agent) {
        int connection;
        why = connect_to(process, perfdata, &connection);
        if (!why)
            why = sees_same_file(process, agent_path, agent)
                      ? ask(connection, agent_path)
                      : ask_with_copy(process, connection, agent);
        if (connection >= 0)
            close(connection);
    }
    flock(process->turn, LOCK_UN);
    return why;
}

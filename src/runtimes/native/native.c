/* runtime/common/native_launch.h describes what passes between this, the agent and the server. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/common/native_launch.h"
#include "src/base/environment.h"
#include "src/base/prefix.h"
#include "src/base/problem.h"
#include "src/base/process.h"
#include "src/runtimes/native/obstacle.h"
#include "src/runtimes/runtime.h"

static int listen_for_agents(const struct launch *launch)
{
    struct sockaddr_un address;
    socklen_t size = launch_address(launch, &address);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    close(fd);
    return -1;
}

/* With no stream or other descriptor of the command's, so that nobody waits for it to close one. */
static void become_server(const char *server, int listener, int command)
{
    listener = fcntl(listener, F_DUPFD, LAUNCH_COMMAND_FD + 1);
    command = fcntl(command, F_DUPFD, LAUNCH_COMMAND_FD + 1);
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    dup2(listener, LAUNCH_LISTENER_FD);
    dup2(command, LAUNCH_COMMAND_FD);
    closefrom(LAUNCH_COMMAND_FD + 1);
    unsetenv("LD_PRELOAD");
    execl(server, server, NULL);
}

/* Through a second fork, so that the command finds no child or SIGCHLD that it did not cause. */
static bool start_server(const char *server, int listener)
{
    sigset_t child_ended, before, pending;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &before);
    sigpending(&pending);
    int command = (int)syscall(SYS_pidfd_open, getpid(), 0);
    pid_t intermediate = command >= 0 ? fork() : -1;
    if (intermediate == 0) {
        setsid();
        if (fork() == 0)
            become_server(server, listener, command);
        _exit(0);
    }
    int error = errno;
    if (intermediate > 0)
        waitpid(intermediate, NULL, 0);
    if (!sigismember(&pending, SIGCHLD))
        sigtimedwait(&child_ended, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (command >= 0)
        close(command);
    errno = error;
    return intermediate > 0;
}

/* Whether this very process has been through here, with the same choice of agents. */
static bool has_server(bool alone)
{
    struct launch earlier;
    return launch_read(&earlier) && earlier.command == getpid() && earlier.uid == geteuid() &&
           earlier.alone == alone;
}

static void publish_launch(struct launch launch, const char *const *covered)
{
    char patterns[LAUNCH_VALUE_BYTES] = "", value[LAUNCH_VALUE_BYTES];
    for (; *covered; covered++)
        snprintf(strchr(patterns, '\0'), sizeof patterns - strlen(patterns), "%s,", *covered);
    launch.patterns = patterns;
    launch_format(&launch, value);
    setenv(LAUNCH_VARIABLE, value, 1);
}

/* Ours goes first: a lock function of the user's that did not pass the call on would hide it. */
static void preload(const char *agent)
{
    const char *name = basename(agent);
    /* LD_PRELOAD has no way to quote a space, but the search path does not split on one. */
    bool has_space = strchr(agent, ' ');
    if (has_space) {
        char *folder = must(strndup(agent, name - 1 - agent));
        environment_prepend("LD_LIBRARY_PATH", folder, ':');
        free(folder);
    }
    environment_prepend("LD_PRELOAD", has_space ? name : agent, ':');
    /* A program built with ASan refuses to start behind any preload; ours passes every call on. */
    environment_prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
}

static const char *set_up(const struct launch_request *request, const char *server)
{
    const char *agent = request->agent;
    struct launch launch = {.command = getpid(), .uid = geteuid(), .alone = request->alone};
    if (strpbrk(agent, strchr(agent, ' ') ? ":;$" : ":$"))
        return "the dynamic linker cannot load from gctop's folder; install it under a plainer "
               "name";
    if (has_server(request->alone))
        return NULL;
    if (access(server, X_OK) != 0)
        return "libexec/gctop/native-server is missing; install gctop again";
    int listener = getentropy(&launch.name, sizeof launch.name) == 0 &&
                           getentropy(&launch.secret, sizeof launch.secret) == 0
                       ? listen_for_agents(&launch)
                       : -1;
    if (listener < 0)
        return strerror(errno);
    publish_launch(launch, request->covered);
    const char *why = start_server(server, listener) ? NULL : strerror(errno);
    close(listener);
    return why;
}

static void instrument(const struct launch_request *request)
{
    char *server = prefix_path("libexec/gctop", "native-server");
    const char *why = set_up(request, server);
    if (why)
        fprintf(stderr, "gctop: native programs will run unwatched: %s\n", why);
    else
        preload(request->agent);
    free(server);
}

/* A process that descends from a `gctop run` gets its agent once it has something to show. */
static bool awaits_agent(pid_t pid)
{
    char *value = process_variable(pid, LAUNCH_VARIABLE);
    bool found = value;
    free(value);
    return found;
}

const struct runtime native_runtime = {
    .name = "native",
    .agent = "libgctop-native.so",
    .instrument = instrument,
    .obstacle = native_obstacle,
    .awaits_agent = awaits_agent,
};

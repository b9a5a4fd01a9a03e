/*
 * attach-outside [--note TEXT] [--listen] PID: an agent beside a process, which only reads it.
 *
 * It answers the monitor on descriptor 3, and ends when that closes. With --listen it serves the
 * process's usual socket instead, obeys GCTOP_MONITOR, and stays until the process ends.
 */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/outside/agent/access.h"
#include "runtime/outside/agent/view.h"
#include "runtime/outside/process/helper.h"
#include "runtime/probe/server/server.h"

enum { MONITOR_FD = 3, LOOK_EVERY_MS = 250 };

struct arguments {
    pid_t pid;
    const char *note;
    bool listens;
};

static bool parse_arguments(int argc, char **argv, struct arguments *arguments)
{
    static const struct option options[] = {
        {.name = "note", .has_arg = true, .val = 'n'}, {.name = "listen", .val = 'l'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?')
            return false;
        arguments->note = option == 'n' ? optarg : arguments->note;
        arguments->listens |= option == 'l';
    }
    char *end;
    struct stat info;
    long pid = optind + 1 == argc ? strtol(argv[optind], &end, 10) : 0;
    arguments->pid = (pid_t)pid;
    return pid > 0 && pid <= INT_MAX && !*end &&
           (arguments->listens || (fstat(MONITOR_FD, &info) == 0 && S_ISSOCK(info.st_mode)));
}

static int fail(pid_t pid, const char *why)
{
    fprintf(stderr, "cannot read process %d: %s\n", pid, why);
    return 1;
}

/* Returns whether it was the program that ended, by an exit or an exec. */
static bool await_end(const struct remote *remote, int exits, int signals, bool listens)
{
    struct pollfd fds[] = {{.fd = exits, .events = POLLIN},
                           {.fd = signals, .events = POLLIN},
                           {.fd = listens ? -1 : MONITOR_FD, .events = POLLRDHUP}};
    struct procfs_status status;
    while (poll(fds, LENGTH(fds), LOOK_EVERY_MS) <= 0)
        if (remote_is_gone(remote) || (exits < 0 && !procfs_status(remote->pid, &status)))
            return true;
    return fds[0].revents;
}

int main(int argc, char **argv)
{
    static struct remote remote;
    static struct address_space space;
    static struct outside_view view;
    struct arguments arguments = {0};
    if (!parse_arguments(argc, argv, &arguments)) {
        fputs("attach-outside: this is a part of gctop, which starts it\n", stderr);
        return 2;
    }
    pid_t pid = arguments.pid;
    int signals = helper_settle(), exits = (int)syscall(SYS_pidfd_open, pid, 0);
    if (!remote_open(&remote, pid) || remote.refusal == ESRCH)
        return fail(pid, "it has ended");
    const char *refusal = remote.refusal ? access_explain_refusal(pid) : NULL;
    address_space_open(&space, &remote);
    int error = access_reduce(&remote);
    if (error)
        return fail(pid, error == ESRCH ? "it has ended" : "root could not give up its rights");
    outside_view_open(&view, &space, arguments.note, refusal);

    struct server *server;
    error = server_start(&server, &view.agent,
                         arguments.listens ? server_options_from_environment()
                                           : (struct server_options){.only_fd = dup(MONITOR_FD)});
    if (!server)
        return fail(pid, strerror(-error));
    view.ended = await_end(&remote, exits, signals, arguments.listens);
    if (!server_finish(server))
        server_wait(server);
    outside_view_close(&view);
    address_space_close(&space);
    remote_close(&remote);
    return 0;
}

/* attach-jvm [--no-inject] PID: gets gctop into a running HotSpot JVM, or reads its counters. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/jvm/attach/fallback.h"
#include "runtime/jvm/attach/guards.h"
#include "runtime/jvm/attach/listener.h"
#include "runtime/probe/base/count.h"

enum { MONITOR_FD = 3, LOOK_EVERY_US = 5000 };
/* An agent binds again within a second or so if its socket is removed. */
#define BIND_PATIENCE_NS (3 * NS_PER_S)

static pid_t parse_arguments(int argc, char **argv, bool *may_inject)
{
    static const struct option options[] = {
        {"no-inject", no_argument, NULL, 'n'}, {"cookie-file", required_argument, NULL, 'c'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?')
            return 0;
        *may_inject &= option != 'n';
    }
    char *end;
    long pid = optind + 1 == argc ? strtol(argv[optind], &end, 10) : 0;
    return pid > 0 && pid <= INT_MAX && !*end ? (pid_t)pid : 0;
}

static int open_agent(char path[static PATH_MAX])
{
    char own[PATH_MAX], beside[PATH_MAX + 64];
    if (!realpath("/proc/self/exe", own))
        return -1;
    *strrchr(own, '/') = '\0';
    snprintf(beside, sizeof beside, "%s/../../lib/gctop/" AGENT_NAME, own);
    return realpath(beside, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static const char *await_socket(const struct process *process)
{
    for (uint64_t deadline_ns = clock_now_ns() + BIND_PATIENCE_NS;
         !process_serves_socket(process);) {
        if (clock_now_ns() > deadline_ns)
            return "the agent is loaded but cannot make its socket; the JVM needs a descriptor to "
                   "spare and room in its /tmp";
        usleep(LOOK_EVERY_US);
    }
    return NULL;
}

static int fail(pid_t pid, const char *why, const char *more)
{
    fprintf(stderr, "cannot attach to process %d: %s%s\n", pid, why, more);
    return 1;
}

int main(int argc, char **argv)
{
    static struct process process;
    static struct perfdata perfdata;
    struct stat info;
    bool has_monitor = fstat(MONITOR_FD, &info) == 0 && S_ISSOCK(info.st_mode), may_inject = true;
    pid_t pid = parse_arguments(argc, argv, &may_inject);
    if (!pid) {
        fputs("usage: attach-jvm [--no-inject] PID\n", stderr);
        return 2;
    }
    char agent_path[PATH_MAX];
    int agent = open_agent(agent_path), error = process_open(&process, pid);
    if (error || (error = process_become_owner(&process)))
        return fail(pid, strerror(error),
                    error == ESRCH ? "" : "; run gctop as its user, or as root");
    const char *why = guards_await_start(&process, &perfdata);
    if (why)
        return fail(pid, why, "");

    if (!process.has_agent) {
        why = !may_inject ? "run gctop without --no-inject"
              : agent < 0 ? "lib/gctop/" AGENT_NAME " is missing; install gctop again"
                          : guards_against_loading(&process, &perfdata);
        why = why ? why : listener_load(&process, &perfdata, agent_path, agent);
    }
    if (!why && !(why = await_socket(&process)))
        return 0;
    if (!perfdata.copy)
        return fail(pid,
                    "it shares no counters (-XX:+PerfDisableSharedMem or -XX:-UsePerfData), and "
                    "for the agent: ",
                    why);
    return has_monitor && fallback_serve(&process, &perfdata, MONITOR_FD, why) ? 0
                                                                               : fail(pid, why, "");
}

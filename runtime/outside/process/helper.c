#include "runtime/outside/process/helper.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int catch_signals(void)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    sigprocmask(SIG_SETMASK, &ending, NULL);
    return signalfd(-1, &ending, SFD_CLOEXEC);
}

int helper_settle(void)
{
    /* libdw would fetch missing debug files from the network, in the middle of a poll. */
    unsetenv("DEBUGINFOD_URLS");
    /* We may share the program's memory limit, and debug information can be large. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE,
                  &(struct rlimit){.rlim_cur = files.rlim_max, .rlim_max = files.rlim_max});
    /* So as not to keep a filesystem busy; but a relative GCTOP_DIR starts from where we are. */
    const char *folder = getenv("GCTOP_DIR");
    if (!folder || !*folder || *folder == '/')
        (void)!chdir("/");
    return catch_signals();
}

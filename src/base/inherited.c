#include "src/base/inherited.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

static sigset_t ignored, blocked;
static struct rlimit open_files;

void inherited_save(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored, number);
    }
    sigset_t needed;
    sigemptyset(&needed);
    sigaddset(&needed, SIGCHLD);
    sigaddset(&needed, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &needed, &blocked);
    /* Each agent takes a descriptor. */
    getrlimit(RLIMIT_NOFILE, &open_files);
    setrlimit(RLIMIT_NOFILE,
              &(struct rlimit){.rlim_cur = open_files.rlim_max, .rlim_max = open_files.rlim_max});
    /* No file of ours may take a closed stream's number. The stand-in closes at an exec. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

void inherited_restore(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    if (open_files.rlim_max)
        setrlimit(RLIMIT_NOFILE, &open_files);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

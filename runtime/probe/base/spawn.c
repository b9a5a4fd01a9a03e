#include "runtime/probe/base/spawn.h"

#include <signal.h>

#include "runtime/probe/base/count.h"

int spawn_thread(pthread_t *joinable, void *(*run)(void *), void *context)
{
    /* A fault cannot be left to another thread, and Java code finds its safepoints by them. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, before;
    pthread_t thread;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(joinable ? joinable : &thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error && !joinable)
        pthread_detach(thread);
    return -error;
}

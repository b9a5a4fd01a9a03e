/* For a function that runs under child_fork as a program that embeds libgctop. */
#ifndef TESTS_SUPPORT_HOST_H
#define TESTS_SUPPORT_HOST_H

#include <gctop.h>
#include <stdio.h>
#include <stdlib.h>

static inline void host_serve(void)
{
    if (gctop_serve("test", "1", "host") != 0)
        abort();
}

/* Says a line, and waits for one from the test. False once the test has closed our input. */
static inline bool host_pause(const char *said)
{
    char line[64];
    puts(said);
    return fgets(line, sizeof line, stdin);
}

static inline pthread_t host_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        abort();
    return thread;
}

#endif

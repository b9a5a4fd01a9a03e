/* What the native workloads share. They talk to a test in lines. */
#ifndef WORKLOADS_NATIVE_COMMON_H
#define WORKLOADS_NATIVE_COMMON_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SAY(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))

struct scene {
    const char *name;
    void (*play)(void);
};

/* The number after the scene's name on the command line, or 0. */
static long amount;

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* False once standard input has closed. */
static inline bool await_line(void)
{
    char line[64];
    return fgets(line, sizeof line, stdin);
}

static inline pthread_t spawn(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        abort();
    return thread;
}

static inline void cycle(pthread_mutex_t *mutex, long times)
{
    while (times-- > 0) {
        pthread_mutex_lock(mutex);
        pthread_mutex_unlock(mutex);
    }
}

/* glibc sets the word of a plain mutex to 2 when a thread is about to sleep on it. */
static inline void await_waiter(pthread_mutex_t *mutex)
{
    while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(200);
}

/* Plays the scene named on the command line, says "ready", and stays until its input closes. */
static inline int play(const struct scene *scenes, int argc, char **argv)
{
    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    while (argc > 1 && scenes->name && strcmp(scenes->name, argv[1]) != 0)
        scenes++;
    if (argc < 2 || !scenes->name)
        return 2;
    scenes->play();
    SAY("ready");
    while (await_line()) {
    }
    return 0;
}

#endif

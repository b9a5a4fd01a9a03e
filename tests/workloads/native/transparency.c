/* Scenes that print what a program can observe, which the agent must not change. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>

#include "tests/workloads/native/common.h"

#define SHOW(call) (errno = 77, result = (call), SAY("%s: %d, errno %d", #call, result, errno))

static _Thread_local int result;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static const struct timespec past = {1}, invalid = {1, -1};

static void *try_from_afar(void *unused)
{
    SHOW(pthread_mutex_trylock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, &past));
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &past));
    return unused;
}

static void *die_holding(void *unused)
{
    SHOW(pthread_mutex_lock(&mutex));
    return unused;
}

static void abandon_robust_mutex(void)
{
    pthread_join(spawn(die_holding, NULL), NULL);
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_consistent(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    pthread_join(spawn(die_holding, NULL), NULL);
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, &past));
}

static void exercise_mutex(int type)
{
    SHOW(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &past));
    if (SHOW(pthread_mutex_timedlock(&mutex, &invalid)), result == 0)
        SHOW(pthread_mutex_unlock(&mutex));
    if (SHOW(pthread_mutex_lock(&mutex)), result != 0)
        return;
    SAY("users %u, ours %d", mutex.__data.__nusers, mutex.__data.__owner == gettid());
    if (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK)
        if (SHOW(pthread_mutex_lock(&mutex)), result == 0)
            SHOW(pthread_mutex_unlock(&mutex));
    if (SHOW(pthread_mutex_trylock(&mutex)), result == 0)
        SHOW(pthread_mutex_unlock(&mutex));
    pthread_join(spawn(try_from_afar, NULL), NULL);
    if (!(mutex.__data.__kind & 0x10))
        SHOW(pthread_mutex_destroy(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
}

static void mutex_codes(void)
{
    for (int kind = 0; kind < 4 * 3 * 2 * 2; kind++) {
        int type = kind % 4, protocol = kind / 4 % 3, robust = kind / 12 % 2, shared = kind / 24;
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, type);
        pthread_mutexattr_setprotocol(&attributes, protocol);
        pthread_mutexattr_setrobust(&attributes, robust);
        pthread_mutexattr_setpshared(&attributes, shared);
        SAY("type %d protocol %d robust %d shared %d", type, protocol, robust, shared);
        if (SHOW(pthread_mutex_init(&mutex, &attributes)), result != 0)
            continue;
        exercise_mutex(type);
        if (robust)
            abandon_robust_mutex();
        SHOW(pthread_mutex_destroy(&mutex));
    }
}

static void try_rwlock(void)
{
#define SHOW_AND_UNLOCK(call) (SHOW(call), result == 0 && pthread_rwlock_unlock(&rwlock))
    (void)SHOW_AND_UNLOCK(pthread_rwlock_tryrdlock(&rwlock));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_trywrlock(&rwlock));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_rdlock(&rwlock));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_timedrdlock(&rwlock, &invalid));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_timedwrlock(&rwlock, &invalid));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_timedwrlock(&rwlock, &past));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_clockrdlock(&rwlock, CLOCK_PROCESS_CPUTIME_ID, &past));
    (void)SHOW_AND_UNLOCK(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, &past));
}

static void codes(void)
{
    mutex_codes();
    try_rwlock();
    SHOW(pthread_rwlock_rdlock(&rwlock));
    try_rwlock();
    SHOW(pthread_rwlock_unlock(&rwlock));
    SHOW(pthread_rwlock_wrlock(&rwlock));
    SHOW(pthread_rwlock_wrlock(&rwlock));
    try_rwlock();

    mtx_t c11;
    SHOW(mtx_init(&c11, mtx_timed));
    SHOW(mtx_lock(&c11));
    SHOW(mtx_trylock(&c11));
    SHOW(mtx_timedlock(&c11, &past));
    SHOW(mtx_timedlock(&c11, &invalid));
    SHOW(mtx_unlock(&c11));
    mtx_destroy(&c11);
}

static int count_entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void footprint(void)
{
    char line[256];
    SHOW(pthread_mutex_lock(&mutex));
    SAY("threads %d descriptors %d", count_entries("/proc/self/task"),
        count_entries("/proc/self/fd"));
    FILE *status = fopen("/proc/self/status", "re");
    while (fgets(line, sizeof line, status))
        if ((strncmp(line, "Sig", 3) == 0 && line[3] != 'Q') || strncmp(line, "ShdPnd", 6) == 0)
            fputs(line, stdout);
    fclose(status);
    SHOW(wait(NULL));
    SAY("dlerror %d", dlerror() != NULL);
    SHOW(unshare(CLONE_NEWUSER));
}

static void *linger(void *unused)
{
    while (await_line())
        cycle(&mutex, 1);
    return unused;
}

static void main_thread_exits(void)
{
    cycle(&mutex, 1);
    spawn(linger, NULL);
    SAY("ready");
    pthread_exit(NULL);
}

static void waits_for_signal(void)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    cycle(&mutex, 1);
    pthread_sigmask(SIG_BLOCK, &term, NULL);
    kill(getpid(), SIGTERM);
    sigwait(&term, &result);
    SAY("signal %d", result);
}

static void closes_everything(void)
{
    int pipe_ends[2];
    char text[8] = "";
    cycle(&mutex, 1);
    closefrom(3);
    if (pipe(pipe_ends) != 0 || write(pipe_ends[1], "mine", 4) != 4)
        abort();
    cycle(&mutex, 1);
    SAY("closed");
    await_line();
    SHOW(read(pipe_ends[0], text, sizeof text - 1));
}

static void *lock_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    result = pthread_mutex_lock(&mutex);
    return result ? unused : &mutex;
}

/* The first lock, in which the agent makes its system calls, is no cancellation point. */
static void cancelled(void)
{
    void *returned;
    pthread_join(spawn(lock_while_cancelled, NULL), &returned);
    SAY("survived %d", returned == &mutex);
}

/* The first lock comes when the limit given as the amount is at its lowest. */
static void limited(void)
{
    struct rlimit before;
    getrlimit(amount, &before);
    setrlimit(amount, &(struct rlimit){0, before.rlim_max});
    errno = 77;
    int locked = pthread_mutex_lock(&mutex), error = errno;
    setrlimit(amount, &before);
    SAY("locked %d, errno %d", locked, error);
}

/* Programs from before glibc 2.3.2 are bound to these, whose condition is a single pointer. */
static void old_condition(void)
{
    int (*timedwait)(void *, pthread_mutex_t *, const struct timespec *) =
        dlvsym(RTLD_DEFAULT, "pthread_cond_timedwait", "GLIBC_2.2.5");
    int (*destroy)(void *) = dlvsym(RTLD_DEFAULT, "pthread_cond_destroy", "GLIBC_2.2.5");
    void *condition[2] = {NULL, condition};
    pthread_mutex_lock(&mutex);
    if (timedwait && destroy) {
        SHOW(timedwait(condition, &mutex, &past));
        destroy(condition);
    }
    SAY("intact %d", condition[1] == condition);
}

static void probe_for_libraries(void)
{
    static const char *const names[] = {"GC_init", "GC_gcollect", "GC_set_on_collection_event",
                                        "_Znwm", "mallocx"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        SAY("%s %d", names[i], dlsym(RTLD_DEFAULT, names[i]) != NULL);
}

/* A stray pointer, as it were: overwrites all of the agent's shared memory that is writable. */
static void scribble(void)
{
    char line[512];
    cycle(&mutex, 1);
    await_line();
    FILE *maps = fopen("/proc/self/maps", "re");
    while (fgets(line, sizeof line, maps)) {
        char *rest, *start = (char *)strtoul(line, &rest, 16);
        char *end = (char *)strtoul(rest + 1, NULL, 16);
        if (strstr(line, "memfd:gctop") && strstr(line, " rw-s ")) {
            memset(start, (int)amount, end - start);
            SAY("scribbled");
        }
    }
    fclose(maps);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"codes", codes},
        {"footprint", footprint},
        {"main-thread-exits", main_thread_exits},
        {"sigwait", waits_for_signal},
        {"closes-everything", closes_everything},
        {"cancelled", cancelled},
        {"limited", limited},
        {"old-condition", old_condition},
        {"probe", probe_for_libraries},
        {"scribble", scribble},
        {NULL},
    };
    return play(scenes, argc, argv);
}

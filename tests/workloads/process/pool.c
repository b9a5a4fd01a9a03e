/*
 * A parent with three workers, which share 64 MiB and take a lock 100 times each. A line of input
 * tells it to `replace` the first worker, or to have the second `leak`.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, SHARED_BYTES = 64 << 20, LEAK_BYTES = 512 << 10 };

static pthread_mutex_t jobs = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t leaks;
static char *shared;

static void *take_jobs(void *unused)
{
    for (int i = 0; i < 100; i++) {
        pthread_mutex_lock(&jobs);
        pthread_mutex_unlock(&jobs);
    }
    return unused;
}

static void start_leaking(int number)
{
    leaks = number;
}

static char *touched(size_t size, int flags)
{
    return memset(mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0), 1, size);
}

static pid_t start_worker(void)
{
    pthread_t thread;
    pid_t pid = fork();
    if (pid)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    memset(shared, 2, SHARED_BYTES);
    pthread_create(&thread, NULL, take_jobs, NULL);
    pthread_join(thread, NULL);
    printf("worker %d\n", getpid());
    for (;; usleep(100000))
        if (leaks)
            touched(LEAK_BYTES, MAP_PRIVATE);
}

int main(void)
{
    pid_t workers[WORKERS];
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGUSR1, start_leaking);
    shared = touched(SHARED_BYTES, MAP_SHARED);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker();
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "leak\n") == 0) {
            kill(workers[1], SIGUSR1);
            printf("leaking %d\n", workers[1]);
        } else {
            kill(workers[0], SIGKILL);
            waitpid(workers[0], NULL, 0);
            workers[0] = start_worker();
        }
    }
    return 0;
}

/* A threaded program with a lock, which starts, changes or ends in the way that its argument names.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static void *take_lock(void *times)
{
    for (long i = 0; i < (long)times; i++) {
        pthread_mutex_lock(&guard);
        pthread_mutex_unlock(&guard);
    }
    return NULL;
}

static void work(long times)
{
    pthread_t thread;
    pthread_create(&thread, NULL, take_lock, (void *)times); // NOLINT(performance-no-int-to-ptr)
    pthread_join(thread, NULL);
}

static void *await_line(void *unused)
{
    char line[16];
    puts("ready");
    fflush(stdout);
    (void)!read(STDIN_FILENO, line, sizeof line);
    return unused;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    pthread_t thread;
    if (strcmp(way, "daemon") == 0) {
        if (daemon(1, 1) != 0)
            return 1;
        /* Longer than the monitor waits for a process of no interest. */
        usleep(1300000);
        work(42);
    } else if (strcmp(way, "main-exits") == 0) {
        work(1);
        pthread_create(&thread, NULL, await_line, NULL);
        pthread_exit(NULL);
    } else if (strcmp(way, "exec") == 0) {
        work(1);
        await_line(NULL);
        execl(argv[0], argv[0], "second", NULL);
    } else {
        work(2);
        await_line(NULL);
    }
    return 0;
}

/* A light load of allocation and lock contention, in flat memory, until standard input closes. */
#include "tests/workloads/native/common.h"

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool stop;

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    while (!stop) {
        pthread_mutex_t *own = malloc(sizeof(pthread_mutex_t));
        pthread_mutex_init(own, NULL);
        cycle(own, 10);
        pthread_mutex_destroy(own);
        free(own);
        pthread_mutex_lock(&queue_lock);
        usleep(1000);
        pthread_mutex_unlock(&queue_lock);
        usleep(1000);
    }
    return unused;
}

int main(void)
{
    pthread_t workers[] = {spawn(work, NULL), spawn(work, NULL), spawn(work, NULL)};
    SAY("ready");
    while (await_line()) {
    }
    stop = true;
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
    SAY("done");
    return 7;
}

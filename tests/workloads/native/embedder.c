/* A threaded runtime that serves itself, a little late. Also built as a plug-in for host.c. */
#include <gctop.h>

#include "tests/workloads/native/common.h"

static pthread_mutex_t early_lock = PTHREAD_MUTEX_INITIALIZER;

static void *take_early(void *unused)
{
    cycle(&early_lock, 3);
    return unused;
}

__attribute__((visibility("default"))) void run(void);

void run(void)
{
    pthread_join(spawn(take_early, NULL), NULL);
    usleep(50000);
    SAY("serving %d", gctop_serve("embedder", "1", NULL));
}

static gctop_mutex own_lock;
static pthread_mutex_t plain_lock = PTHREAD_MUTEX_INITIALIZER;

static void *take_plain(void *unused)
{
    cycle(&plain_lock, 1);
    return unused;
}

static void mixed(void)
{
    gctop_mutex_init(&own_lock, "own", "1", NULL);
    gctop_mutex_lock(&own_lock);
    gctop_mutex_unlock(&own_lock);
    run();
    pthread_mutex_lock(&plain_lock);
    pthread_t waiter = spawn(take_plain, NULL);
    await_waiter(&plain_lock);
    usleep(5000);
    pthread_mutex_unlock(&plain_lock);
    pthread_join(waiter, NULL);
}

int main(int argc, char **argv)
{
    return play((const struct scene[]){{"run", run}, {"mixed", mixed}, {NULL}}, argc, argv);
}

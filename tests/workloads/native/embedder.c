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

int main(int argc, char **argv)
{
    return play((const struct scene[]){{"run", run}, {NULL}}, argc, argv);
}

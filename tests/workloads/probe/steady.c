/*
 * A light load of collections and lock contention in flat memory, until standard input closes.
 * With the argument `bare` it serves no monitor.
 */
#include <gctop.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WORKERS = 3, HEAPS = 100, HEAP_BYTES = 4096 };

static gctop_mutex queue;
static atomic_bool stop;

static void collect(gctop_heap *heap)
{
    gctop_gc gc;
    gctop_gc_begin(&gc, heap, "minor");
    gctop_gc_reason(&gc, "heap full");
    gctop_gc_phase(&gc, "sweep", GCTOP_SWEEP, GCTOP_STOPPED);
    gctop_heap_set(heap, GCTOP_HEAP_BYTES, HEAP_BYTES);
    gctop_gc_end(&gc, HEAP_BYTES / 2);
}

static void *work(void *unused)
{
    static atomic_uint serial;
    gctop_heap *heaps[HEAPS] = {0};
    for (size_t i = 0; !stop; i = (i + 1) % HEAPS) {
        char id[16];
        snprintf(id, sizeof id, "%u", ++serial);
        gctop_heap_remove(heaps[i]);
        heaps[i] = gctop_heap_add(id, "order");
        collect(heaps[i]);
        gctop_mutex_lock(&queue);
        usleep(1000);
        gctop_mutex_unlock(&queue);
        usleep(1000);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t workers[WORKERS];
    gctop_mutex_init(&queue, "queue", "orders", NULL);
    if (argc < 2 || strcmp(argv[1], "bare") != 0)
        gctop_serve("steady", "1.0", NULL);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
    }
    stop = true;
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    puts("done");
    return 7;
}

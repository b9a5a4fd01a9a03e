/*
 * population COUNT PROCESSES [PERCENT]: that many processes, each with COUNT heaps and COUNT locks.
 * A random PERCENT of the heaps are collected and of the locks taken, ten times a second, and every
 * tenth of those locks is also waited for.
 */
#include <gctop.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct active {
    gctop_heap *heap;
    gctop_lock *lock;
};

static void work(const struct active *active, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        gctop_wait wait;
        gctop_gc_report(active[i].heap, "minor", "full", 1000 + lrand48() % 100000, 4096);
        gctop_heap_set(active[i].heap, GCTOP_HEAP_BYTES, lrand48() % 1000003);
        gctop_lock_taken(active[i].lock);
        if (i % 10 == 0) {
            gctop_wait_begin(&wait, active[i].lock, GCTOP_HERE);
            gctop_wait_end(&wait);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long count = strtol(argv[1], NULL, 10), percent = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    struct active *active = calloc(count + 1, sizeof *active);
    size_t active_count = 0;
    if (!active)
        return 1;
    for (long i = 0; i < count; i++) {
        char id[24], lock_class[24];
        snprintf(id, sizeof id, "%ld", i);
        snprintf(lock_class, sizeof lock_class, "class %ld", i % 10);
        struct active made = {.heap = gctop_heap_add(id, "worker"),
                              .lock = gctop_lock_add(lock_class, id, id)};
        gctop_heap_set(made.heap, GCTOP_HEAP_BYTES, i * 7919 % 1000003);
        gctop_heap_count(made.heap, GCTOP_GC_COUNT, i);
        gctop_lock_taken(made.lock);
        if (lrand48() % 100 < percent)
            active[active_count++] = made;
    }
    for (long more = strtol(argv[2], NULL, 10) - 1; more > 0 && fork() > 0; more--) {
    }
    gctop_serve("population", "1", NULL);
    puts("ready");
    fflush(stdout);
    while (active_count && usleep(100000) == 0)
        work(active, active_count);
    free(active);
    return pause();
}

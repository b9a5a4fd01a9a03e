/* population COUNT PROCESSES: that many processes, each with COUNT heaps and COUNT locks. */
#include <gctop.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    for (long i = 0; i < strtol(argv[1], NULL, 10); i++) {
        char id[24], lock_class[24];
        snprintf(id, sizeof id, "%ld", i);
        snprintf(lock_class, sizeof lock_class, "class %ld", i % 10);
        gctop_heap *heap = gctop_heap_add(id, "worker");
        gctop_heap_set(heap, GCTOP_HEAP_BYTES, i * 7919 % 1000003);
        gctop_heap_count(heap, GCTOP_GC_COUNT, i);
        gctop_lock_taken(gctop_lock_add(lock_class, id, id));
    }
    for (long more = strtol(argv[2], NULL, 10) - 1; more > 0 && fork() > 0; more--) {
    }
    gctop_serve("population", "1", NULL);
    puts("ready");
    fflush(stdout);
    return pause();
}

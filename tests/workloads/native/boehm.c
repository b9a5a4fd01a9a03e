/* Uses Boehm GC and prints its own counts. Built as a program, and as a plug-in for host.c. */
#include <gc/gc.h>

#include "tests/workloads/native/common.h"

static int hooked;
static void *volatile kept[512];

static void on_event(GC_EventType event)
{
    hooked += event == GC_EVENT_RECLAIM_END;
}

static void allocate(void)
{
    for (int i = 0; i < 400000; i++)
        kept[i % 512] = GC_MALLOC(64);
}

__attribute__((visibility("default"))) void run(void);

void run(void)
{
    GC_INIT();
    if (amount)
        GC_enable_incremental();
    int unhooked = (int)GC_get_gc_no();
    GC_set_on_collection_event(on_event);
    allocate();
    GC_gcollect();
    GC_gcollect_and_unmap();
    GC_gcollect();
    SAY("collections %lu", (unsigned long)GC_get_gc_no());
    SAY("hook missed %d, is kept %d", (int)GC_get_gc_no() - unhooked - hooked,
        GC_get_on_collection_event() == on_event);
    SAY("heap %zu", GC_get_heap_size());
    SAY("allocated %zu", GC_get_total_bytes());
}

int main(int argc, char **argv)
{
    return play((const struct scene[]){{"run", run}, {NULL}}, argc, argv);
}

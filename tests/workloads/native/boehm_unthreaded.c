/*
 * Stands in for a Boehm GC that was built without threads, which Debian does not ship. It sends
 * the events that such a build does, and none about stopping the world.
 */
#include <gc/gc.h>
#include <string.h>
#include <unistd.h>

static GC_on_collection_event_proc listener;
static GC_word collections;

GC_word GC_get_gc_no(void)
{
    return collections;
}

void GC_set_on_collection_event(GC_on_collection_event_proc given)
{
    listener = given;
}

size_t GC_get_prof_stats(struct GC_prof_stats_s *stats, size_t size)
{
    memset(stats, 0, size);
    return size;
}

void GC_init(void)
{
}

void GC_gcollect(void)
{
    for (GC_EventType event = GC_EVENT_START; event <= GC_EVENT_END; event++) {
        collections += event == GC_EVENT_MARK_END;
        if (listener)
            listener(event);
        usleep(100);
    }
}

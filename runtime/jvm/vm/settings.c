#include "runtime/jvm/vm/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/jvm/vm/hotspot.h"

/* SMALL flags have 32 bits in some releases and 64 in others; the low half comes first in both. */
enum type { BOOLEAN, SMALL, LARGE };

static const struct {
    const char *name;
    enum type type;
    enum family only;
} flags[] = {
    {"MaxHeapSize", LARGE},
    {"InitialHeapSize", LARGE},
    {"SoftMaxHeapSize", LARGE},
    {"NewSize", LARGE},
    {"MaxNewSize", LARGE},
    {"MetaspaceSize", LARGE},
    {"MaxMetaspaceSize", LARGE},
    {"ParallelGCThreads", SMALL},
    {"ConcGCThreads", SMALL},
    {"DisableExplicitGC", BOOLEAN},
    {"ExplicitGCInvokesConcurrent", BOOLEAN},
    {"UseCountedLoopSafepoints", BOOLEAN},
    {"UseBiasedLocking", BOOLEAN},
    {"AlwaysPreTouch", BOOLEAN},
    {"UsePerfData", BOOLEAN},
    {"PerfDisableSharedMem", BOOLEAN},
    {"G1HeapRegionSize", LARGE, G1},
    {"G1ReservePercent", SMALL, G1},
    {"InitiatingHeapOccupancyPercent", SMALL, G1},
    {"MaxGCPauseMillis", LARGE, G1},
    {"ZGenerational", BOOLEAN, ZGC},
};

// clang-format off
static const char *const glossary[][2] = {
    {"Allocation Failure", "There was no room for a new object. Routine for a young collection; for any other, the heap is nearly full."},
    {"G1 Evacuation Pause", "Eden was full: G1's routine collection."},
    {"G1 Humongous Allocation", "An object of half a region or more was allocated, straight into the old generation."},
    {"G1 Preventive Collection", "G1 collected early, for fear of having no room to copy live objects to."},
    {"G1 Compaction Pause", "G1 ran out of free regions and compacted the whole heap with the application stopped."},
    {"G1 Periodic Collection", "The JVM was idle for G1PeriodicGCInterval."},
    {"Concurrent Mark Cycle", "G1 marked the whole heap, mostly beside the application, to find old regions worth collecting."},
    {"Concurrent Cycle", "G1 marked the whole heap, mostly beside the application, to find old regions worth collecting."},
    {"Concurrent Undo Cycle", "G1 called off a marking, as the young collection that began it had freed enough."},
    {"Remark", "The pause that ends G1's concurrent marking."},
    {"Ergonomics", "The collector expected the old generation to overflow at the next young collection."},
    {"System.gc()", "Code called System.gc(): the application, a library, RMI, or a shortage of direct buffer memory."},
    {"Diagnostic Command", "Somebody ran jcmd GC.run."},
    {"Heap Inspection Initiated GC", "Somebody asked for a class histogram."},
    {"Heap Dump Initiated GC", "Somebody asked for a heap dump."},
    {"JvmtiEnv ForceGarbageCollection", "A profiler or a debugger asked for a collection."},
    {"GCLocker Initiated GC", "A collection that was put off while native code held an array."},
    {"Metadata GC Threshold", "Class metadata outgrew its threshold, which starts at MetaspaceSize."},
    {"Metadata GC Clear Soft References", "Metaspace is full; this is the last try before OutOfMemoryError."},
    {"Last ditch collection", "Metaspace is full; this is the last try before OutOfMemoryError."},
    {"CodeCache GC Threshold", "Compiled code grew enough for the JVM to look for some to unload."},
    {"CodeCache GC Aggressive", "The code cache is nearly full."},
    {"CMS Initial Mark", "The pause that starts a concurrent cycle of CMS."},
    {"CMS Final Remark", "The pause that ends the concurrent marking of CMS."},
    {"Warmup", "One of ZGC's first cycles, run early to learn how long they take."},
    {"Allocation Rate", "ZGC expected the heap to fill before a later cycle could finish."},
    {"Allocation Stall", "A thread had to wait for memory: the application allocates faster than ZGC collects."},
    {"High Usage", "Little of the heap was free."},
    {"Proactive", "ZGC collected because it cost little to, to keep the heap small."},
    {"Timer", "ZCollectionInterval had passed."},
    {"Concurrent GC", "Shenandoah's heuristics started a routine cycle."},
};
// clang-format on

enum family settings_family(void)
{
    for (enum family family = SERIAL; family < FAMILY_COUNT; family++) {
        char name[32];
        snprintf(name, sizeof name, "Use%sGC", family_names[family]);
        const bool *chosen = hotspot_flag(name);
        if (chosen && *chosen)
            return family;
    }
    /* JDK 8 sets no flag when it chooses this one itself. */
    return SERIAL;
}

uint64_t settings_heap_limit_bytes(void)
{
    const size_t *limit = hotspot_flag("MaxHeapSize");
    return limit ? *limit : 0;
}

void settings_define(struct metadata *metadata, enum family family)
{
    for (size_t i = 0; i < LENGTH(flags); i++) {
        const void *value = hotspot_flag(flags[i].name);
        if (!value || (flags[i].only && flags[i].only != family))
            continue;
        char text[24] = "unlimited";
        if (flags[i].type == BOOLEAN)
            snprintf(text, sizeof text, "%s", *(const bool *)value ? "true" : "false");
        else if (flags[i].type == SMALL)
            snprintf(text, sizeof text, "%" PRIu32, *(const uint32_t *)value);
        else if (*(const size_t *)value <= SIZE_MAX / 2)
            snprintf(text, sizeof text, "%zu", *(const size_t *)value);
        metadata_define(&metadata->settings, flags[i].name, text);
    }
    for (size_t i = 0; i < LENGTH(glossary); i++)
        metadata_define(&metadata->glossary, glossary[i][0], glossary[i][1]);
}

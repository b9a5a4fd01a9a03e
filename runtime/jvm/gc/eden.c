#include "runtime/jvm/gc/eden.h"

#include "runtime/jvm/vm/hotspot.h"

static const void *bottom, *top;

/* These objects last as long as the JVM. Their names are JDK 8's. */
static void find_eden(enum family family)
{
    if (family == PARALLEL) {
        const char *young = hotspot_pointer(hotspot_static("ParallelScavengeHeap", "_young_gen"));
        const char *eden = hotspot_pointer(hotspot_member(young, "PSYoungGen", "_eden_space"));
        bottom = hotspot_member(eden, "ImmutableSpace", "_bottom");
        top = hotspot_member(eden, "MutableSpace", "_top");
    } else {
        const char *heap = hotspot_pointer(hotspot_static("GenCollectedHeap", "_gch"));
        const char *young = hotspot_pointer(hotspot_member(heap, "GenCollectedHeap", "_gens"));
        const char *eden =
            hotspot_pointer(hotspot_member(young, "DefNewGeneration", "_eden_space"));
        bottom = hotspot_member(eden, "Space", "_bottom");
        top = hotspot_member(eden, "ContiguousSpace", "_top");
    }
}

uint64_t eden_used_bytes(const struct gc_totals *totals)
{
    static bool looked;
    if (totals->family == G1)
        return counter_number(totals->counters.spaces[YOUNG][0].used);
    if (!looked && totals->release == 8)
        find_eden(totals->family);
    looked = true;
    return bottom && top ? (uint64_t)(hotspot_pointer(top) - hotspot_pointer(bottom))
                         : GCTOP_UNKNOWN;
}

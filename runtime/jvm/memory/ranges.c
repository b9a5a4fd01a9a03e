#include "runtime/jvm/memory/ranges.h"

#include "runtime/jvm/vm/hotspot.h"

static uint64_t word_at(const void *address)
{
    return address ? *(const uintptr_t *)address : 0;
}

static struct memory_range heap_range(bool is_zgc)
{
    /* ZGC's heap is a shared file, mapped in pieces, at addresses that the JVM does not give. */
    const void *heap =
        is_zgc ? NULL : hotspot_pointer(hotspot_static("Universe", "_collectedHeap"));
    const void *region = hotspot_member(heap, "CollectedHeap", "_reserved");
    uint64_t start = word_at(hotspot_member(region, "MemRegion", "_start"));
    uint64_t words = word_at(hotspot_member(region, "MemRegion", "_word_size"));
    return (struct memory_range){
        .name = "Java heap", .start = start, .end = start + words * sizeof(void *)};
}

static struct memory_range code_range(void)
{
    const void *low = hotspot_static("CodeCache", "_low_bound"),
               *high = hotspot_static("CodeCache", "_high_bound");
    if (!low) {
        const void *space = hotspot_member(hotspot_pointer(hotspot_static("CodeCache", "_heap")),
                                           "CodeHeap", "_memory");
        low = hotspot_member(space, "VirtualSpace", "_low_boundary");
        high = hotspot_member(space, "VirtualSpace", "_high_boundary");
    }
    return (struct memory_range){
        .name = "compiled Java code", .start = word_at(low), .end = word_at(high)};
}

void ranges_define(struct agent *agent, bool is_zgc)
{
    static struct memory_range known[2];
    const struct memory_range ranges[LENGTH(known)] = {heap_range(is_zgc), code_range()};
    agent->memory_ranges = known;
    for (size_t i = 0; i < LENGTH(ranges); i++)
        if (ranges[i].start && ranges[i].end > ranges[i].start)
            known[agent->memory_range_count++] = ranges[i];
}

#include "runtime/jvm/memory/allocations.h"

#include "runtime/jvm/memory/class_loads.h"
#include "runtime/jvm/memory/direct_samples.h"
#include "runtime/jvm/memory/heap_samples.h"
#include "runtime/jvm/stacks/frames.h"

static struct allocation_table allocations;
static const char *_Atomic note;

void allocations_init(const struct gc_totals *totals)
{
    allocation_table_init(&allocations, frames_store());
    heap_samples_init(&allocations, totals);
    direct_samples_init(&allocations);
    totals->agent->tables[TABLE_ALLOCATIONS] = &allocations.table;
    totals->agent->tables[TABLE_OWN] = class_loads_init(totals);
}

void allocations_switch(JNIEnv *jni, bool on)
{
    if (on)
        allocation_table_start(&allocations, true);
    const char *heap_obstacle = heap_samples_switch(jni, on);
    bool sees_direct = direct_samples_switch(jni, on);
    class_loads_switch(jni, on);
    if (!on)
        allocation_table_stop(&allocations);
    note = !on             ? NULL
           : heap_obstacle ? heap_obstacle
           : !sees_direct  ? "Direct memory is not sampled: another agent has hooked Unsafe, or "
                             "this JDK's differs."
                           : "Sampled. An object counts as live once it has survived a collection.";
}

void allocations_describe(struct about *about)
{
    about->note = note;
    about->needs_marking = true;
    about->marked_ns = heap_samples_marked_ns();
}

/* The rules for HotSpot. */
#include "src/runtimes/jvm/rules.h"

#include "src/runtimes/jvm/collections.h"
#include "src/runtimes/jvm/keys.h"
#include "src/runtimes/jvm/leaks.h"
#include "src/runtimes/jvm/stalls.h"

static const struct rule_key keys[] = {
    [HEAP_BYTES] = {.table = TABLE_GAUGES, .key = "jvm.heap_bytes"},
    [EVACUATION_FAILURES] = {.table = TABLE_GAUGES,
                             .key = "jvm.evacuation_failures",
                             .optional = true},
    [STALLS] = {.table = TABLE_GAUGES, .key = "jvm.allocation_stalls", .optional = true},
    [STALL_NS] = {.table = TABLE_GAUGES, .key = "jvm.allocation_stall_ns", .optional = true},
    [TIME_TO_SAFEPOINT_NS] = {.table = TABLE_GAUGES, .key = "jvm.time_to_safepoint_ns"},
    [SAFEPOINTS] = {.table = TABLE_GAUGES, .key = "jvm.safepoints"},
    [HUMONGOUS_BYTES] = {.table = TABLE_GAUGES,
                         .key = "jvm.humongous_object_bytes",
                         .optional = true},
    [METASPACE_BYTES] = {.table = TABLE_GAUGES, .key = "jvm.metaspace_bytes"},
    [CLASSES] = {.table = TABLE_GAUGES, .key = "jvm.classes"},
    [DIRECT_BYTES] = {.table = TABLE_GAUGES, .key = "jvm.direct_buffer_bytes"},
    [PINNED_NS] = {.table = TABLE_GAUGES, .key = "jvm.pinned_ns", .optional = true},
    [CARRIERS] = {.table = TABLE_GAUGES, .key = "jvm.carriers", .optional = true},
    [QUEUED_VIRTUAL_THREADS] = {.table = TABLE_GAUGES,
                                .key = "jvm.queued_virtual_threads",
                                .optional = true},
    [THREAD_DELAY_NS] = {.table = TABLE_THREADS, .key = "jvm.safepoint_delay_ns"},
    [CLASS_NAME] = {.table = TABLE_CLASSES, .key = "jvm.class"},
    [CLASSES_LOADED] = {.table = TABLE_CLASSES, .key = "jvm.classes"},
};

static void say_how_to_find_leak(struct rule_context *context)
{
    say(context, REMEDY,
        "Run this twice, a minute apart, and see which classes grow (it stops "
        "the program for a full collection): jcmd %.0f GC.class_histogram",
        context->sample->schema->pid);
}

static const struct rule rules[] = {
    {.name = "jvm_class_growth",
     .check = check_jvm_class_growth,
     .rank = RANK_FAULT,
     .finds_growth = true,
     .reads = {{.table = TABLE_CLASSES, .key = CLASSES_LOADED, .rows = 4}}},
    {.name = "jvm_direct_growth",
     .check = check_jvm_direct_growth,
     .rank = RANK_FAULT,
     .finds_growth = true},
    {.name = "jvm_pinned",
     .check = check_jvm_pinned,
     .rank = RANK_STALL,
     .reads = {{.table = TABLE_WAITS, .column = COL_WAIT_NS_PER_S, .rows = 16}}},
    {.name = "jvm_allocation_stall",
     .check = check_jvm_stalls,
     .rank = RANK_STALL,
     .finds_gc_cause = true},
    {.name = "jvm_full_gc", .check = check_jvm_full_gc, .rank = RANK_STALL, .finds_gc_cause = true},
    {.name = "jvm_safepoint",
     .check = check_jvm_safepoint,
     .rank = RANK_STALL,
     .reads = {{.table = TABLE_THREADS, .key = THREAD_DELAY_NS, .rows = 1},
               {.table = TABLE_THREADS, .column = COL_CPU_NS_PER_S, .rows = 2}}},
    {.name = "jvm_humongous",
     .check = check_jvm_humongous,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_ALLOCATIONS, .column = COL_ALLOCATED_BYTES_PER_S, .rows = 8}}},
    {.name = "jvm_metadata",
     .check = check_jvm_metadata,
     .rank = RANK_SETTING,
     .finds_gc_cause = true,
     .reads = {{.table = TABLE_HEAPS, .column = COL_HEAP_BYTES, .rows = 8}}},
};

static const struct explicit_gc explicit_gc = {
    .reason = "System.gc()",
    .enough = 5,
    .call = "System.gc()",
    .note = " Remove the call, or add this option to the JVM; direct buffers are then freed later.",
    .remedy = "-XX:+DisableExplicitGC",
};

const struct rule_set jvm_rules = {
    .rules = rules,
    .rule_count = LENGTH(rules),
    .keys = keys,
    .key_count = LENGTH(keys),
    .explicit_gc = &explicit_gc,
    .reserves_heap = true,
    .say_more_heap = say_more_java_heap,
    .say_how_to_find_leak = say_how_to_find_leak,
};

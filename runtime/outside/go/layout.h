/*
 * Where one minor version of Go keeps what the reader needs, on x86-64. scripts/go-layout writes
 * each into layouts/, and generator/main.go has the runtime's own name for every member.
 */
#ifndef OUTSIDE_GO_LAYOUT_H
#define OUTSIDE_GO_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum go_global {
    GO_STATS,
    GO_PACER,
    GO_WORK,
    GO_SCHEDULER,
    GO_MAX_PROCS,
    GO_SEMAPHORES,
    GO_GOROUTINES,
    GO_BUCKETS,
    GO_PROFILE_RATE,
    GO_GLOBAL_COUNT
};

enum { GO_MAX_HINTS = 12, GO_MAX_WAIT_REASONS = 64 };

/* A function's nth reference to the program's data was to this offset of a global. */
struct go_hint {
    const char *function;
    uint32_t index, offset;
};

/* Offsets within structures; those that end in `bytes` are sizes, but for the bucket's object. */
struct go_layout {
    int minor_version;
    uint32_t module_names, module_units, module_files, module_values, module_records;
    uint32_t module_functions, module_text, module_data_start, module_data_end;
    uint32_t module_function_data;
    uint32_t function_flags, function_bytes, inlined_name, inlined_parent_pc, inlined_bytes;
    uint32_t g_stack_top, g_sp, g_pc, g_status, g_id, g_wait_reason, g_start_pc;
    uint32_t waiter_g, waiter_left, waiter_right, waiter_address, waiter_next;
    uint32_t semaphore_tree, semaphore_waiters, semaphores_bytes;
    uint32_t bucket_next, bucket_object_bytes, bucket_depth, bucket_bytes;
    uint32_t record_allocations, record_frees;
    uint32_t stats_count, stats_forced, stats_paused, stats_pauses, stats_pause_ends;
    uint32_t stats_last_end, stats_cpu_share, stats_deltas, delta_stacks, delta_bytes;
    uint32_t pacer_percent, pacer_limit, pacer_percent_goal, pacer_least_goal, pacer_marked;
    uint32_t pacer_in_use, pacer_free, pacer_allocated, pacer_freed, pacer_mapped;
    uint32_t work_cycles, work_forced, work_began, work_marking, work_marked, work_ended;
    uint32_t work_heap_at_end, work_heap_marked;
    uint32_t scheduler_resized, scheduler_earlier_cpu;
    const char *wait_reasons[GO_MAX_WAIT_REASONS];
    struct go_hint hints[GO_GLOBAL_COUNT][GO_MAX_HINTS];
};

/* Oldest first. */
extern const struct go_layout go_layouts[];
extern const size_t go_layout_count;

/* For a version such as "go1.22.5", or NULL. */
const struct go_layout *go_layout_find(const char *version);

#endif

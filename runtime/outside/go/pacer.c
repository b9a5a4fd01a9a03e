#include "runtime/outside/go/pacer.h"

#include "runtime/probe/base/count.h"

enum { LEAST_HEADROOM_BYTES = 1 << 20, HEADROOM_PERCENT = 3, HEADROOM_PERCENT_SINCE = 21 };

static uint64_t less(uint64_t number, uint64_t taken)
{
    return number > taken ? number - taken : 0;
}

/* As the runtime's memoryLimitHeapGoal works it out: it is stored nowhere. */
static uint64_t goal_at_limit(const struct go_pacer *pacer, uint64_t free_bytes, int minor_version)
{
    uint64_t objects = less(pacer->allocated_bytes, pacer->freed_bytes);
    uint64_t goal = less(pacer->limit_bytes, less(pacer->mapped_bytes, free_bytes + objects) +
                                                 less(pacer->mapped_bytes, pacer->limit_bytes));
    uint64_t headroom = minor_version >= HEADROOM_PERCENT_SINCE ? goal / 100 * HEADROOM_PERCENT : 0;
    goal = less(goal, headroom > LEAST_HEADROOM_BYTES ? headroom : LEAST_HEADROOM_BYTES);
    return goal > pacer->marked_bytes ? goal : pacer->marked_bytes;
}

bool go_pacer_read(const struct go_program *program, struct go_pacer *pacer)
{
    const struct go_layout *layout = program->layout;
    uint64_t percent, goal, least_goal, free_bytes, stacks[3];
    /* The runtime keeps such figures in three generations, which add up. */
    uint32_t stacks_at = layout->stats_deltas + layout->delta_stacks;
    const struct go_field fields[] = {
        GO_FIELD(GO_PACER, layout->pacer_percent, 4, &percent),
        GO_FIELD(GO_PACER, layout->pacer_limit, 8, &pacer->limit_bytes),
        GO_FIELD(GO_PACER, layout->pacer_percent_goal, 8, &goal),
        GO_FIELD(GO_PACER, layout->pacer_least_goal, 8, &least_goal),
        GO_FIELD(GO_PACER, layout->pacer_marked, 8, &pacer->marked_bytes),
        GO_FIELD(GO_PACER, layout->pacer_in_use, 8, &pacer->heap_bytes),
        GO_FIELD(GO_PACER, layout->pacer_free, 8, &free_bytes),
        GO_FIELD(GO_PACER, layout->pacer_freed, 8, &pacer->freed_bytes),
        GO_FIELD(GO_PACER, layout->pacer_allocated, 8, &pacer->allocated_bytes),
        GO_FIELD(GO_PACER, layout->pacer_mapped, 8, &pacer->mapped_bytes),
        GO_FIELD(GO_MAX_PROCS, 0, 4, &pacer->procs),
        GO_FIELD(GO_STATS, stacks_at, 8, &stacks[0]),
        GO_FIELD(GO_STATS, stacks_at + layout->delta_bytes, 8, &stacks[1]),
        GO_FIELD(GO_STATS, stacks_at + 2 * layout->delta_bytes, 8, &stacks[2])};
    if (!go_program_read(program, fields, LENGTH(fields)))
        return false;
    pacer->percent = (int32_t)percent;
    pacer->limit_bytes = pacer->limit_bytes < INT64_MAX ? pacer->limit_bytes : 0;
    pacer->heap_bytes += free_bytes;
    pacer->stack_bytes = stacks[0] + stacks[1] + stacks[2];
    uint64_t limited = goal_at_limit(pacer, free_bytes, layout->minor_version);
    pacer->is_limited = pacer->limit_bytes && limited < goal;
    pacer->goal_bytes = pacer->is_limited    ? limited
                        : pacer->percent < 0 ? 0
                        : goal > least_goal  ? goal
                                             : least_goal;
    return true;
}

/*
 * A region, shown to the probe as an agent. The watched process can write anything into its region
 * at any time, so no number in it is used as an index unchecked, and no text is taken to end.
 */
#ifndef NATIVE_VIEW_H
#define NATIVE_VIEW_H

#include "runtime/native/server/names/names.h"
#include "runtime/outside/waits/sampler.h"
#include "runtime/probe/profiles/allocation_table.h"

/* A thread that has waited for a lock, as it stood when it was read. */
struct waiter {
    pid_t tid; /* as the process numbers it */
    uint32_t record;
    uint64_t wait_ns;
    /* Its wait in progress, if `lock` is not 0. `blocker` is a record, and not 0 in a cycle. */
    uint32_t lock, site, blocker;
    pid_t holder;
    uint64_t began_ns, waited_ns, owner_address;
    bool is_timed, is_parked;
};

/* What the holders table and the allocations table have been given of the region's counts. */
struct copied_holder {
    uint64_t caused_wait_ns, holds, hold_ns;
};

struct copied_allocations {
    uint64_t allocated_bytes, live_bytes, samples;
    uint32_t row;
};

struct view {
    struct agent agent;
    struct region *region;
    struct names names;
    atomic_bool ended; /* the process has, or has become another program */
    bool is_watched;
    char title[MAX_TEXT_BYTES], version[32];

    struct table locks, threads, heaps;
    bool wants_classes;
    uint32_t *fingerprints;         /* of each row, at the latest poll */
    size_t slot_count, tally_count; /* in this poll */
    struct lock_history history;    /* of the lock that was read last */
    struct waiter *waiters;         /* sorted by tid */
    size_t waiter_count;

    /* It sees the waits that bypass the agent's hooks. The holders table is its own. */
    struct wait_sampler sampler;
    struct remote remote;
    struct address_space space;
    struct frame_names live_frames; /* of stacks that are read from the process */
    /* For each sampled lock: the slot that has the same lock, and the waits added to it so far. */
    struct merged_lock {
        uint32_t slot;
        uint64_t wait_ns;
    } merged[MAX_SAMPLED_LOCKS];
    size_t merged_count;

    struct copied_holder copied_holders[REGION_HOLDERS];
    struct allocation_table allocations;
    struct copied_allocations copied_allocations[REGION_SITES];
    /* The region's totals when the interval was last adapted; `live_bytes` is from the start. */
    struct sampling_pace {
        uint64_t measured_ns, allocated_bytes, live_bytes;
    } pace;
};

#endif

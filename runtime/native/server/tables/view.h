/*
 * A region, shown to the probe as an agent. The watched process can write anything into its region
 * at any time, so no number in it is used as an index unchecked, and no text is taken to end.
 */
#ifndef NATIVE_VIEW_H
#define NATIVE_VIEW_H

#include "runtime/native/server/tables/names.h"
#include "runtime/probe/counters/tasks.h"
#include "runtime/probe/server/agent.h"

/* A thread that has waited for a lock, as it stood when the poll began. */
struct waiter {
    pid_t tid;
    uint32_t record;
    uint64_t wait_ns;
    /* Its wait in progress, if `lock` is not 0. `blocker` is a record, and not 0 in a cycle. */
    uint32_t lock, site, blocker;
    pid_t holder;
    uint64_t waited_ns, owner_address;
};

struct view {
    struct agent agent;
    struct region *region;
    struct names names;
    atomic_bool ended; /* the process has, or has become another program */
    char title[MAX_TEXT_BYTES], version[32];

    struct table locks, heaps;
    struct tasks tasks;
    bool wants_classes;
    size_t slot_count;           /* in this poll */
    struct lock_history history; /* of the lock that was read last */
    struct waiter *waiters;      /* sorted by tid */
    size_t waiter_count;
};

/* NULL if memory ran out. */
struct view *view_open(struct region *region, size_t lock_slots, pid_t pid, uid_t uid);
void view_close(struct view *view);

/* Its parts, a file each. */
void locks_init(struct view *view);
void threads_init(struct view *view);
void threads_gather(struct view *view);
/* "name (tid)". */
const char *threads_describe(const struct view *view, pid_t tid, char text[static 64]);
/* "class id" of the lock that a thread waits for. */
const char *threads_describe_lock(struct view *view, const struct waiter *waiter,
                                  char text[static 2 * MAX_TEXT_BYTES]);
void deadlocks_write(struct view *view, struct json_writer *out);
void boehm_heap_init(struct view *view);
void boehm_heap_refresh(struct view *view);

#endif

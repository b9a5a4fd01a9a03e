/* Samples the goroutines that sleep on a sync.Mutex or RWMutex, from the runtime's semaphore table.
 */
#ifndef OUTSIDE_GO_LOCKS_H
#define OUTSIDE_GO_LOCKS_H

#include "runtime/outside/go/goroutines.h"
#include "runtime/outside/waits/sampled_locks.h"

enum { GO_SEMAPHORE_ROOTS = 251, GO_WAITER_BITS = 1 << 14 };

struct go_locks {
    struct sampled_locks locks;
    uint64_t counted_ns;

    struct go_stacks *stacks;
    struct wait_table *waits;
    uint64_t sampled_ns, visited_ns[GO_SEMAPHORE_ROOTS];
    size_t next_root;
    /* A bit for each goroutine found waiting, by hash: in this round, and in the one before. */
    uint64_t waiting[2][GO_WAITER_BITS / 64];
};

/* `locks` starts zeroed. The waits go into `waits` too. */
void go_locks_init(struct go_locks *locks, struct go_stacks *stacks, struct address_space *space,
                   struct wait_table *waits);
void go_locks_free(struct go_locks *locks);
/* One round. That of a poll also counts the waiters. */
void go_locks_sample(struct go_locks *locks, bool for_poll);

#endif

/* The locks that threads were seen to wait for, as a table. A lock keeps its row for good. */
#ifndef OUTSIDE_SAMPLED_LOCKS_H
#define OUTSIDE_SAMPLED_LOCKS_H

#include "runtime/outside/waits/thread_wait.h"
#include "runtime/probe/counters/lockstat.h"

/* Past the first limit, a new lock joins the other new ones of its site in one row. */
enum { MAX_SINGLE_LOCKS = 3072, MAX_SAMPLED_LOCKS = 4096 };

struct sampled_lock {
    uint64_t key;
    char lock_class[MAX_TEXT_BYTES], id[128];
    const char *type, *kind;
    uint64_t wait_ns, waits_seen;
    struct lock_history history;
    /* As of the latest poll. */
    uint64_t waiters;
    char holder[64];
};

struct sampled_locks {
    struct table table;
    struct address_space *space;
    const struct stack_store *stacks;
    struct sampled_lock *all[MAX_SAMPLED_LOCKS];
    size_t count;
    uint16_t index[2 * MAX_SAMPLED_LOCKS]; /* open addressing by key: a slot + 1, or 0 */
    uint64_t dropped;                      /* waits for which no row was left */
};

void sampled_locks_init(struct sampled_locks *locks, struct address_space *space,
                        const struct stack_store *stacks);
void sampled_locks_free(struct sampled_locks *locks);
/* The lock of a wait, which is counted if it is new; or NULL if there is no room. */
struct sampled_lock *sampled_locks_find(struct sampled_locks *locks, const struct thread_wait *wait,
                                        bool is_new);
void sampled_locks_charge(struct sampled_locks *locks, struct sampled_lock *lock, uint32_t stack,
                          uint64_t wait_ns);
/* "class id", in `text`. */
const char *sampled_lock_name(const struct sampled_lock *lock,
                              char text[static 2 * MAX_TEXT_BYTES]);

#endif

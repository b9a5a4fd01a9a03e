/*
 * Adds up a table of locks by class or by owner, and shows the totals as a table of their own.
 * Either gather the whole table at each poll, or begin and then pass on the rows that have changed.
 * Those that return a bool return false if memory ran out.
 */
#ifndef PROBE_GROUPS_H
#define PROBE_GROUPS_H

#include "runtime/probe/counters/lockstat.h"

struct group;
struct group_link;

/* Zeroed memory is a valid start. */
struct groups {
    struct table table;
    const struct table *locks;
    size_t key; /* LOCK_CLASS or LOCK_OWNER */
    /* A group keeps its slot for as long as it has members. */
    struct group *all;
    size_t count, capacity, next_vacant;
    uint32_t *index; /* open addressing by name: a slot + 1, or 0 */
    /* For each slot of the locks: its group + 1, or 0; and a bit for whether it has collided. */
    uint32_t *group_of;
    uint64_t *contended;
    size_t slots;
    struct group_link *links;
    struct lock_history history;
};

bool groups_gather(struct groups *groups, const struct table *locks, size_t slots, size_t key);

bool groups_begin(struct groups *groups, const struct table *locks, size_t slots, size_t key);
/* `before` has the numbers that the slot had at its previous change. `after` is NULL if empty. */
bool groups_change(struct groups *groups, size_t slot, const struct row *before,
                   const struct row *after);

/* After either of those. `table` then has `count` slots. */
bool groups_finish(struct groups *groups);
void groups_free(struct groups *groups);

#endif

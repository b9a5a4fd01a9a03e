/* Adds up a table of locks by class or by owner, and shows the totals as a table of their own. */
#ifndef PROBE_GROUPS_H
#define PROBE_GROUPS_H

#include "runtime/probe/counters/lockstat.h"

struct group;

struct groups {
    struct table table;
    const struct table *locks;
    size_t key; /* LOCK_CLASS or LOCK_OWNER */
    /* A group keeps its slot for as long as it has members. */
    struct group *all;
    size_t count, capacity, next_vacant;
    uint32_t *index; /* open addressing by name: a slot + 1, or 0 */
    /* For each lock that has a history, the next such lock of its group. */
    uint32_t *next_member;
    struct lock_history history;
};

/* Afterwards `table` has `count` slots. False if memory ran out. */
bool groups_gather(struct groups *groups, const struct table *locks, size_t slots, size_t key);
void groups_free(struct groups *groups);

#endif

/* The locks that a runtime has registered, and the totals of those that it has destroyed. */
#ifndef PROBE_LOCKS_H
#define PROBE_LOCKS_H

#include <gctop.h>
#include <sys/types.h>

#include "runtime/probe/base/slab.h"
#include "runtime/probe/counters/lockstat.h"

enum { MAX_LOCK_EXTRAS = 2, MAX_LOCK_CLASSES = 1024, MAX_LOCK_HISTORIES = 65536 };

struct lock_group;
struct stored_history;

struct gctop_lock {
    _Alignas(64) struct slab_item item; /* so that no two locks count in one cache line */
    struct lock_counts counts;
    struct stored_history *_Atomic history;
    const char *id;
    struct lock_group *lock_class, *owner;
    count_t extras[MAX_LOCK_EXTRAS];
    _Atomic pid_t holder; /* as the latest collision found it, or 0 */
    _Atomic unsigned char known_extras;
    atomic_bool destroyed;
};

struct table *locks_table(void);
/* The lock's history, made at its first collision. When those run out, its class's. */
struct lock_history *locks_history(gctop_lock *lock);
/* Writes "class id". The caller has the slabs pinned. */
void locks_describe(const gctop_lock *lock, struct row *row, size_t column);
void locks_limit(size_t count);
/* Sets every counter back to 0. */
void locks_clear(void);

#endif

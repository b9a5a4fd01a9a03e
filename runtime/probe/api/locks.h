/*
 * The locks that a runtime has registered, and the totals of those that it has destroyed.
 * A lock that has never collided takes one cache line, and the rest is added as it is needed.
 */
#ifndef PROBE_LOCKS_H
#define PROBE_LOCKS_H

#include <gctop.h>
#include <sys/types.h>

#include "runtime/probe/api/changes.h"
#include "runtime/probe/counters/lockstat.h"

enum { MAX_LOCK_EXTRAS = 2, MAX_LOCK_HISTORIES = 65536, HOLD_SITES = 4 };

struct lock_owner;

/* Holds at one site that made others wait, not yet passed on to the holders table. */
struct hold_site {
    count_t site, holds, hold_ns, caused_wait_ns;
    count_t thread_name[2], tid;
};

struct stored_history {
    struct slab_item item;
    gctop_lock *lock;
    atomic_bool has_holds;
    struct hold_site holds[HOLD_SITES];
    struct lock_history history;
};

/* Made at a lock's first collision, or when a declared column of it is first set. */
struct lock_details {
    _Alignas(64) struct slab_item item;
    struct lock_counts counts; /* `taken` is that of destroyed locks alone */
    struct stored_history *_Atomic history;
    count_t charged_ns;      /* how much of its wait has been accounted for */
    count_t waited_since_ns; /* since when the present hold has made somebody wait */
    count_t last_reader;     /* the site at which a reader last left it while others waited */
    count_t extras[MAX_LOCK_EXTRAS];
    _Atomic unsigned char known_extras;
};

struct gctop_lock {
    _Alignas(64) struct slab_item item; /* so that no two locks count in one cache line */
    count_t taken;
    const char *_Atomic held_at; /* a text that outlasts the hold, or NULL */
    _Atomic pid_t holder;        /* or 0 */
    atomic_bool changed;
    _Atomic unsigned char state;
    uint16_t lock_class; /* 0 in the totals of an owner */
    struct lock_details *_Atomic details;
    const char *id;
    struct lock_owner *owner;
};

struct table *locks_table(void);
/* For the table's take_changes, if nothing but these calls changes its rows. */
uint64_t locks_take_changes(void *context, size_t word);
void locks_report_change(gctop_lock *lock);

static inline void locks_changed(gctop_lock *lock)
{
    if (__builtin_expect(!changes_are_reported(&lock->changed), false))
        locks_report_change(lock);
}

/* These make what they return at the first call. With no room left, it is the class's. */
struct lock_details *locks_details(gctop_lock *lock);
struct lock_counts *locks_counts(gctop_lock *lock);
struct lock_history *locks_history(gctop_lock *lock);

/* The lock must be live, or the slabs pinned. */
const char *locks_class(const gctop_lock *lock);
const char *locks_id(const gctop_lock *lock, char text[static MAX_TEXT_BYTES]);
/* Calls `visit` for each history. The slabs must be pinned. */
void locks_each_history(void (*visit)(struct stored_history *stored));

void locks_remove(gctop_lock *lock);
void locks_limit(size_t count);
/* Sets every counter back to 0. */
void locks_clear(void);

#endif

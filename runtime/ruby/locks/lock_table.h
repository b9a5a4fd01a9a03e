/*
 * The locks table: the GVL, and a row for each line at which a Mutex or a Monitor was waited for.
 * Ruby tells where a thread blocks but not on which object, so that line stands for the lock. Its
 * sites are the nearest lines of the application, outside Ruby's library and the gems.
 */
#ifndef RUBY_LOCKS_LOCK_TABLE_H
#define RUBY_LOCKS_LOCK_TABLE_H

#include "runtime/probe/counters/lockstat.h"
#include "runtime/probe/server/agent.h"

enum { LOCK_HOLD = LOCK_EXTRA };

enum lock_class { CLASS_MUTEX, CLASS_MONITOR, CLASS_GVL };

struct lock {
    count_t place; /* the number of its line in sites.h */
    enum lock_class lock_class;
    struct lock_counts counts;
    struct lock_history history;
};

struct lock_wait {
    struct lock *_Atomic lock; /* NULL when there is no wait */
    count_t site;
    uint64_t began_ns;
    unsigned generation;
};

extern struct lock gvl_lock;

/* `gvl_reader` adds to the GVL's row what only the threads know. */
void lock_table_init(struct agent *agent, void (*gvl_reader)(struct row *row));
/* Begins a wait at the calling thread's present line. It has the GVL; no Ruby lock is taken. */
void lock_wait_begin(struct lock_wait *wait, enum lock_class lock_class);
/* Both do nothing if there is no wait. A cancelled one was no collision after all. */
void lock_wait_end(struct lock_wait *wait);
void lock_wait_cancel(struct lock_wait *wait);
/* In the child of a fork. */
void lock_table_clear(void);

/* For the server. Fills in what a thread waits on, if it does. */
bool lock_wait_describe(const struct lock_wait *wait, struct row *thread);
/* Until the GVL has been measured, it has no row. */
void lock_table_show_gvl(bool shown);

#endif

/*
 * The locks table: the GVL, and a row for each line at which a Mutex or a Monitor was waited for.
 * Ruby tells where a thread blocks but not on which object, so that line stands for the lock. Its
 * sites are the nearest lines of the application, outside Ruby's library and the gems.
 */
#ifndef RUBY_TABLES_LOCK_TABLE_H
#define RUBY_TABLES_LOCK_TABLE_H

#include "runtime/probe/counters/lockstat.h"
#include "runtime/probe/server/agent.h"

enum { LOCK_HOLD = LOCK_EXTRA, LOCK_HOG_WAIT };

enum { MAX_HOLDER_BYTES = 64 };

enum lock_class { CLASS_MUTEX, CLASS_MONITOR, CLASS_GVL };

struct lock {
    count_t place; /* the number of its line in sites.h */
    enum lock_class lock_class;
    struct lock_counts counts;
    struct lock_history history;

    /* From samples, on the server's thread. */
    bool is_sampled;
    unsigned sampled_waiters;
    char holder[MAX_HOLDER_BYTES];
    count_t hog_wait_ns; /* the GVL's */
};

#define NO_RUBY_CALLER "(no Ruby caller)"

/* Numbers from sites.h, for "file:line". */
struct call_site {
    uint64_t caller;
    uint64_t application; /* the caller, if the application has no frame near the top */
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
struct lock *lock_table_line(enum lock_class lock_class, uint64_t place);
void lock_wait_begin(struct lock_wait *wait, enum lock_class lock_class, struct call_site lines);
/* Both do nothing if there is no wait. A cancelled one was no collision after all. */
void lock_wait_end(struct lock_wait *wait);
void lock_wait_cancel(struct lock_wait *wait);
/* In the child of a fork. */
void lock_table_clear(void);

/* The rest is for the server. A round of samples begins with no waiters and no holders. */
void lock_table_begin_round(void);
void lock_table_add_sample(struct lock *lock, uint64_t site, uint64_t wait_ns);
const char *lock_class_name(const struct lock *lock);
const char *lock_id(const struct lock *lock);
/* "Mutex app/store.rb:12", or "GVL". */
const char *lock_label(const struct lock *lock, char label[static MAX_TEXT_BYTES]);
/* These fill in what a thread waits on. The second does nothing if there is no wait. */
void lock_describe_waiter(const struct lock *lock, struct row *thread);
void lock_wait_describe(const struct lock_wait *wait, struct row *thread);
/* Until the GVL has been measured, it has no row. */
void lock_table_show_gvl(bool shown);

#endif

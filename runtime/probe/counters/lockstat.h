/*
 * What is counted for one lock. Nothing here blocks, allocates or holds a pointer, so these
 * structures can lie in a file that another process reads. Zeroed memory is a valid start.
 */
#ifndef PROBE_LOCKSTAT_H
#define PROBE_LOCKSTAT_H

#include "runtime/probe/base/histogram.h"
#include "runtime/probe/counters/table.h"

enum { LOCK_SITES = 6 };

struct lock_counts {
    count_t taken;      /* tries that got the lock at once; tries are these plus collisions */
    count_t collisions; /* tries that did not, whether or not they waited */
    count_t wait_ns;    /* finished waits */
    count_t max_ns;
    count_t pending;     /* waits in progress: how many, and the sum of their starts */
    count_t reported_ns; /* the reader's: the most wait that it has reported */
};

/* Needed only once a lock has collided. */
struct lock_history {
    struct histogram hist;
    struct lock_site {
        count_t site; /* any number but 0, named by the table's site_name */
        count_t count, wait_ns;
        count_t head_start_ns; /* inherited from the site it replaced; only decides who goes next */
    } sites[LOCK_SITES];
};

/* Counts a collision and returns when its wait began. `history` may be NULL and `site` 0. */
uint64_t lockstat_wait_begin(struct lock_counts *counts, struct lock_history *history,
                             uint64_t site);
/* The same, where the caller has read the clock. */
void lockstat_wait_began(struct lock_counts *counts, uint64_t began_ns);
/* Returns the length of the wait. */
uint64_t lockstat_wait_end(struct lock_counts *counts, struct lock_history *history, uint64_t site,
                           uint64_t began_ns);
/* Forgets a wait in progress that has turned out to be no contention. */
void lockstat_wait_cancel(struct lock_counts *counts, uint64_t began_ns);
/* Ends a wait that the caller has timed, where there is no history. */
void lockstat_wait_ended(struct lock_counts *counts, uint64_t began_ns, uint64_t wait_ns);
/* For a collision and wait that were timed by other means. */
void lockstat_waited(struct lock_counts *counts, struct lock_history *history, uint64_t site,
                     uint64_t wait_ns);
/* Adds waits to a site alone. */
void lockstat_charge_site(struct lock_history *history, uint64_t site, uint64_t count,
                          uint64_t wait_ns);
/* The time of all waits so far, those in progress included. Any thread may call it. */
uint64_t lockstat_total_wait_ns(const struct lock_counts *counts, uint64_t now_ns);
/* How many threads are waiting now. */
uint64_t lockstat_waiters(const struct lock_counts *counts);
/* Fills the lock's numbers into a row, waits in progress included. One reader at a time. */
void lockstat_read(struct lock_counts *counts, struct row *row);

/* Add a destroyed lock to a total. */
void lockstat_fold(struct lock_counts *into, const struct lock_counts *from);
void lockstat_fold_history(struct lock_history *into, const struct lock_history *from);
/* Fills `sorted` with the sites in use, the most waited at first, and returns how many. */
size_t lockstat_sites(const struct lock_history *history,
                      const struct lock_site *sorted[LOCK_SITES]);

#endif

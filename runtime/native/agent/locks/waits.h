/* Counts a try of a lock, times a wait for it, and notices when that wait closes a cycle. */
#ifndef NATIVE_WAITS_H
#define NATIVE_WAITS_H

#include <errno.h>

#include "runtime/native/agent/locks/slots.h"

/* When a timed wait gives up. */
struct deadline {
    const struct timespec *time;
    clockid_t clock;
    bool names_clock; /* it came through a clock function, not a timed one */
};

struct wait {
    struct region_lock *slot;
    struct lock_history *history;
    struct region_thread *thread;
    uint16_t site, top_site; /* the whole stack, and its top */
    uint64_t began_ns;
};

/* Whether the real function would look at the lock at all, so that we may try it first. */
static inline bool waits_deadline_is_valid(const struct deadline *deadline)
{
    return !deadline || (deadline->time && (unsigned long)deadline->time->tv_nsec < NS_PER_S &&
                         (deadline->clock == CLOCK_REALTIME || deadline->clock == CLOCK_MONOTONIC));
}

/* Counts the result of a call that did not wait, and returns it. `slot` may be NULL. */
static inline int waits_count_try(struct region_lock *slot, int result, bool shared)
{
    if (slot && result == EBUSY)
        count_add(&slot->counts.collisions, 1);
    else if (slot && shared && result == 0)
        count_add(&slot->counts.taken, 1);
    else if (slot && (result == 0 || result == EOWNERDEAD))
        count_add_alone(&slot->counts.taken, 1);
    return result;
}

/* `owner` is the lock's own field for its holder's tid. */
struct wait waits_begin(struct region_lock *slot, const int *owner, bool timed);
void waits_end(const struct wait *wait);

#endif

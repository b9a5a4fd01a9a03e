/* The functions that tell what a thread sleeps for, when they are on its stack. */
#ifndef OUTSIDE_LOCK_FRAMES_H
#define OUTSIDE_LOCK_FRAMES_H

#include "runtime/probe/profiles/wait_table.h"

/* How a lock is found from the futex that a thread sleeps on. */
enum lock_layout {
    LAYOUT_NONE,   /* it cannot be: the thread sleeps on something of its own */
    LAYOUT_WORD,   /* it is the futex, and records no owner */
    LAYOUT_SECOND, /* the same, but the futex is its second word */
    LAYOUT_MUTEX,  /* glibc's pthread_mutex_t */
    LAYOUT_RWLOCK  /* glibc's pthread_rwlock_t */
};

struct lock_frame {
    /* See stack_frame_matches. A space ends the name of a function. */
    const char *pattern;
    enum wait_kind kind;
    const char *what; /* a kind of lock, or what else is waited for */
    enum lock_layout layout;
    /*
     * It is the site rather than a lock function, and speaks only of the futexes slept on below it:
     * as WAIT_IDLE, that they park its thread; as WAIT_LOCK, that they are all locks.
     */
    bool is_site;
};

/* The entry for a frame's text, or NULL. */
const struct lock_frame *lock_frames_find(const char *frame);

#endif

/*
 * Under `gctop run`, the native agent counts the pthread locks of a program that links libgctop.
 * The library serves the program, and at each poll it fetches those locks, which native-server has
 * named. It finds the agent's functions with dlsym.
 */
#ifndef COMMON_OTHER_LOCKS_H
#define COMMON_OTHER_LOCKS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_OTHER_LOCKS = 512, MAX_OTHER_HOLDERS = 256, OTHER_FRAMES = 12, OTHER_TEXT_BYTES = 256 };

enum {
    OTHER_TRIES,
    OTHER_COLLISIONS,
    OTHER_WAIT,
    OTHER_MAX,
    OTHER_HOLDS,
    OTHER_HOLD_TIME,
    OTHER_NUMBERS
};

/* A lock, or a stack that has held it. A text that is unknown is empty. */
struct other_lock {
    bool is_holder;
    uint64_t serial;
    uint64_t numbers[OTHER_NUMBERS]; /* totals; a holder's wait is what it has caused */
    char lock_class[OTHER_TEXT_BYTES], id[OTHER_TEXT_BYTES], site[OTHER_TEXT_BYTES];
    char thread[OTHER_TEXT_BYTES], frames[OTHER_FRAMES][OTHER_TEXT_BYTES];
};

#pragma GCC visibility push(default)
/* The process is about to serve itself. False under `--agent native`, where it stays the agent's.
 */
bool gctop_native_share(void);
/* Leaves out a pthread lock that libgctop counts itself, or only uses. */
void gctop_native_ignore(const void *lock);
/* Calls `visit` for each lock and then each holder. It gives up after a second of silence. */
void gctop_native_other_locks(void (*visit)(const struct other_lock *other));
#pragma GCC visibility pop

#endif

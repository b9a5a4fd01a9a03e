/* The objects of threading.Lock and RLock: which one a thread sleeps on, and which ones it holds.
 */
#ifndef PYTHON_LOCKS_H
#define PYTHON_LOCKS_H

#include "runtime/outside/python/frames.h"

enum { MAX_BLOCK_OBJECTS = 48 };

struct python_lock {
    uint64_t object; /* 0 for none */
    bool is_reentrant;
};

/* The objects on which a thread has a `with` block open, and some others. */
struct python_blocks {
    size_t count;
    uint64_t objects[MAX_BLOCK_OBJECTS];
};

/* For a thread whose stack pointer is `sp`. */
struct python_lock python_lock_waited_for(struct python *python, const struct python_stack *stack,
                                          uint64_t futex, uint64_t sp);
/* The tid of an RLock's owner, or 0. A plain Lock records none. */
pid_t python_rlock_owner(struct python *python, uint64_t object);
void python_open_blocks(struct python *python, const struct python_stack *stack,
                        struct python_blocks *blocks);
/* Whether a method's `self` is of the class with this name. */
bool python_self_is(struct python *python, const struct python_frame *frame, const char *type);

#endif

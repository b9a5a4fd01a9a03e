/* The native stacks at which threads were found asleep. Each is named and explained once. */
#ifndef OUTSIDE_PLACES_H
#define OUTSIDE_PLACES_H

#include "runtime/outside/stacks/unwind.h"
#include "runtime/outside/waits/lock_frames.h"

struct place {
    uint64_t hash;  /* of its return addresses; 0 for a vacant entry */
    uint32_t stack; /* in the stack store */
    /* What its lock function and its site say of the wait. Either may be NULL. */
    const struct lock_frame *frame, *site;
    /* The system call is libc's own, and not one that the program makes through syscall(). */
    bool in_libc;
    /* How many waits on a bare futex had the value of a mutex here, and whether any had another. */
    uint8_t mutex_values;
    bool has_other_values;
};

struct places {
    struct address_space *space;
    struct stack_store *stacks;
    uint64_t naming_ns; /* CPU time spent on stacks that were new */

    struct place *table;
    size_t count;
    struct named_call *calls;
};

/* NULL if `count` is 0, or there is no room left. The place lasts until places_free. */
struct place *places_find(struct places *places, const uint64_t *returns, size_t count);
void places_free(struct places *places);

#endif

/* The Python stack of a thread. That of a running one may change as it is read, and is then cut
 * short. */
#ifndef PYTHON_FRAMES_H
#define PYTHON_FRAMES_H

#include "runtime/outside/python/code.h"

struct python_stack {
    size_t depth;
    struct python_frame {
        uint64_t slots; /* their address */
        struct python_place place;
    } frames[MAX_STACK_DEPTH];
};

/* Innermost first. False if the thread runs no Python. */
bool python_read_stack(struct python_places *places, pid_t tid, struct python_stack *stack);
/* From `first` up, the first frame of the user's; failing that, of a package's; or else `first`. */
size_t python_site(const struct python_stack *stack, size_t first);
uint32_t python_store_stack(struct python_places *places, const struct python_stack *stack,
                            size_t site);

#endif

/*
 * The calling thread's stack, at about 10 ns a frame. libgcc's unwinder, which is linked in,
 * interprets a frame's unwind table each time and takes a hundred times as long. So it is asked
 * once for each return address, and its answer is kept.
 */
#ifndef NATIVE_UNWIND_H
#define NATIVE_UNWIND_H

#include "runtime/native/agent/process/tracker.h"

struct unwound {
    uint64_t returns[SITE_FRAMES]; /* innermost first, without the agent's own */
    size_t depth;
    /* The frames through the first call that is too far into its function to be a wrapper's. */
    size_t wrapper_depth;
};

/* With `past_wrappers`, it stops at `wrapper_depth`, but not before that many frames. */
void unwind_here(struct tracker *tracker, size_t past_wrappers, struct unwound *stack);
/* The start of the function that a return address lies in, or 0. It is not cached. */
uintptr_t unwind_function(uintptr_t return_address);
bool unwind_is_agent(uintptr_t address);

#endif

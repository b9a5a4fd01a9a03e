#include "runtime/native/agent/stacks/holder_stack.h"

#include <string.h>

/* Between a holder and the unlock lie at most a guard's destructor and a few wrappers. */
enum { FRAMES_TO_REPAIR = 3, FRAMES_TO_SEARCH = 6 };

#ifdef __x86_64__
static uintptr_t add_displacement(const unsigned char *end)
{
    int32_t displacement;
    memcpy(&displacement, end - sizeof displacement, sizeof displacement);
    return (uintptr_t)end + displacement;
}

/* The function that a direct call went to, also through the PLT; or 0 for any other call. */
static uintptr_t called_function(uintptr_t return_address, uintptr_t caller)
{
    enum { CALL = 0xe8, CALL_BYTES = 5, BND = 0xf2, JUMP_BYTES = 6 };
    const unsigned char *end = (const unsigned char *)return_address;
    if (!caller || return_address - caller < CALL_BYTES || end[-CALL_BYTES] != CALL)
        return 0;
    /* The bytes may belong to another instruction, so only what has an unwind table is code. */
    uintptr_t target = add_displacement(end), function = unwind_function(target + 1);
    if (!function)
        return 0;
    const unsigned char *stub = (const unsigned char *)target;
    stub += memcmp(stub, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    stub += *stub == BND;
    if (stub[0] == 0xff && stub[1] == 0x25 && target % 8 == 0) { /* jmp *slot(%rip) */
        target = *(const uintptr_t *)add_displacement(stub + JUMP_BYTES);
        function = unwind_function(target + 1);
    }
    return function == target ? target : 0;
}
#else
#define called_function(return_address, caller) ((uintptr_t)0)
#endif

static void insert_frame(struct unwound *stack, size_t at, uintptr_t address)
{
    stack->depth += stack->depth < SITE_FRAMES;
    memmove(&stack->returns[at + 1], &stack->returns[at],
            (stack->depth - at - 1) * sizeof *stack->returns);
    stack->returns[at] = address;
    stack->wrapper_depth += stack->wrapper_depth < stack->depth;
}

/* Returns whether the innermost call is accounted for. A lost frame gets its function's first line.
 */
static bool restore_lost_frames(struct unwound *stack)
{
    bool innermost_is_known = false;
    uintptr_t inner = 0;
    for (size_t at = 0, seen = 0; seen < FRAMES_TO_REPAIR && at < stack->depth; at++, seen++) {
        uintptr_t function = unwind_function(stack->returns[at]);
        uintptr_t called = called_function(stack->returns[at], function);
        innermost_is_known |= !seen && called;
        if (called && called != inner && !unwind_is_agent(called))
            insert_frame(stack, at++, called + 1);
        inner = function;
    }
    return innermost_is_known;
}

static bool begin_at_taker(struct unwound *stack, uintptr_t taken_at)
{
    uintptr_t taker = unwind_function(taken_at);
    for (size_t at = 0; taker && at < FRAMES_TO_SEARCH && at < stack->depth; at++) {
        if (unwind_function(stack->returns[at]) != taker)
            continue;
        stack->depth -= at;
        memmove(stack->returns, &stack->returns[at], stack->depth * sizeof *stack->returns);
        stack->returns[0] = taken_at;
        stack->wrapper_depth = stack->wrapper_depth > at ? stack->wrapper_depth - at : 1;
        return true;
    }
    return false;
}

bool holder_stack(struct tracker *tracker, uintptr_t taken_at, struct unwound *stack)
{
    unwind_here(tracker, 0, stack);
    bool innermost_is_known = restore_lost_frames(stack);
    if (taken_at && begin_at_taker(stack, taken_at))
        return true;
    if (taken_at && !innermost_is_known)
        insert_frame(stack, 0, taken_at);
    return false;
}

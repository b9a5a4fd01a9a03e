/*
 * What a sleeping thread waits for, judged by its stack. The hard case is a Queue or a
 * ConditionVariable, on which both an exhausted pool and an idle worker sleep.
 */
#ifndef RUBY_SAMPLING_WAIT_KINDS_H
#define RUBY_SAMPLING_WAIT_KINDS_H

#include "runtime/probe/profiles/wait_table.h"

/* A stack as texts, innermost first. They last as long as the stack store. */
struct named_stack {
    const char *frames[MAX_STACK_DEPTH];
    size_t depth, site;
    bool has_user_code;
};

enum { MAX_LENDERS = 64 };

/* The lines at which a method was seen to yield to its caller, as a pool's `with` does. */
struct lenders {
    const char *frames[MAX_LENDERS];
    size_t added; /* the oldest give way */
};

struct wait_reason {
    enum wait_kind kind;
    const char *waiting_on;
    bool on_queue; /* its innermost frame is a method of a Queue */
};

void lenders_learn(struct lenders *lenders, const struct named_stack *stack);
/* For a thread that does not wait for a lock. The stack must have a frame. */
struct wait_reason wait_reason_of(const struct named_stack *stack, const struct lenders *lenders);

#endif

/*
 * The stack that is to blame for a hold, taken as the lock is released. A function that ends by
 * unlocking often does so with a jump, and is no longer on the stack. It is found again from the
 * call that its caller made, or from where the lock was taken.
 */
#ifndef NATIVE_HOLDER_STACK_H
#define NATIVE_HOLDER_STACK_H

#include "runtime/native/agent/stacks/unwind.h"

/*
 * `taken_at` is the return address of the call that took the lock, or 0. Returns whether the stack
 * begins there, in the function that both took and released it.
 */
bool holder_stack(struct tracker *tracker, uintptr_t taken_at, struct unwound *stack);

#endif

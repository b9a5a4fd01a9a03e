/*
 * A program that installs a seccomp filter may be killed for a system call that it did not expect.
 * From then on, the agent leaves out those that it can do without.
 */
#ifndef NATIVE_SANDBOX_H
#define NATIVE_SANDBOX_H

#include <stdbool.h>

bool sandbox_is_likely(void);

#endif

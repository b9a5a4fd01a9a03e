/* How a command that is, or that starts, Ruby comes to load the agent. */
#ifndef TARGET_RUBY_H
#define TARGET_RUBY_H

#include <stdbool.h>

void ruby_instrument(const char *agent, bool alone);

#endif

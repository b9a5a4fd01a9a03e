/* How a command that is, or that starts, Ruby comes to load the agent. */
#ifndef SRC_RUNTIMES_RUBY_RUBY_H
#define SRC_RUNTIMES_RUBY_RUBY_H

#include <stdbool.h>

void ruby_instrument(const char *agent, bool alone);

#endif

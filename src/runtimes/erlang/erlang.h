/* How a BEAM is made to load the agent as it starts. */
#ifndef SRC_RUNTIMES_ERLANG_ERLANG_H
#define SRC_RUNTIMES_ERLANG_ERLANG_H

#include <stdbool.h>

void erlang_instrument(const char *agent, bool alone);

#endif

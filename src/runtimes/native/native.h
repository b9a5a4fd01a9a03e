/* The native agent's way in: LD_PRELOAD, and a server that answers for the processes. */
#ifndef SRC_RUNTIMES_NATIVE_NATIVE_H
#define SRC_RUNTIMES_NATIVE_NATIVE_H

#include <stdbool.h>
#include <sys/types.h>

void native_instrument(const char *agent, bool alone);
const char *native_obstacle(const char *executable, bool *harmful);
/* Whether a process descends from a `gctop run`, and so may be about to have an agent. */
bool native_awaits_agent(pid_t pid);

#endif

/* The native agent's way in: LD_PRELOAD, and a server that answers for the processes. */
#ifndef TARGET_NATIVE_H
#define TARGET_NATIVE_H

#include <stdbool.h>

void native_instrument(const char *agent, bool alone);
const char *native_obstacle(const char *executable, bool *harmful);

#endif

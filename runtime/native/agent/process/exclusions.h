/* The processes that the agent stays out of. */
#ifndef NATIVE_EXCLUSIONS_H
#define NATIVE_EXCLUSIONS_H

#include "runtime/common/native_launch.h"

/* Whether this is a shell, or has a better agent. */
bool exclusions_apply(const struct launch *launch);
/* Whether it has libgctop, which will show what the agent counts. */
bool exclusions_serves_itself(const struct launch *launch);
/* Why counting locks would change what a checking tool in this process reports; or NULL. */
const char *exclusions_checker(void);
/* Whether a sanitizer tracks the heap, and so has to see every caller as it is. */
bool exclusions_checks_memory(void);

#endif

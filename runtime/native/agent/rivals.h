/* The processes that the agent stays out of: shells, and those that have a better agent. */
#ifndef NATIVE_RIVALS_H
#define NATIVE_RIVALS_H

#include "runtime/native/launch.h"

bool rivals_present(const struct launch *launch);

#endif

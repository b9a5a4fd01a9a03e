/* The processes that the agent stays out of: shells, and those that have a better agent. */
#ifndef NATIVE_EXCLUSIONS_H
#define NATIVE_EXCLUSIONS_H

#include "runtime/native/launch.h"

bool exclusions_apply(const struct launch *launch);

#endif

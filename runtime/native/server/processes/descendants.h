/* The processes that come from our command, and so may yet ask to be served. */
#ifndef NATIVE_DESCENDANTS_H
#define NATIVE_DESCENDANTS_H

#include "runtime/common/native_launch.h"

/* A pidfd of one of them, or -1. */
int descendants_find(const struct launch *launch);

#endif

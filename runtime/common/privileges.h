/* How a helper that root started gives up its rights before it handles a process's data. */
#ifndef COMMON_PRIVILEGES_H
#define COMMON_PRIVILEGES_H

#include "runtime/common/procfs.h"

/*
 * Becomes the process's user for good, with its groups and no capability that it lacks. Does
 * nothing unless we are root. Call it before any thread starts. Returns 0 or an errno value.
 */
int privileges_drop(const struct procfs_status *process);
/* Gives up every capability but these, a bit for each. Returns 0 or an errno value. */
int privileges_limit(uint64_t capabilities);

#endif

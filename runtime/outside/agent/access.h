/* The rights with which the agent reads a process, and what to say when the kernel refuses. */
#ifndef OUTSIDE_ACCESS_H
#define OUTSIDE_ACCESS_H

#include "runtime/outside/process/remote.h"

/*
 * Gives up every right that the process lacks, so that its files and memory are parsed without
 * them. If it can then no longer be read, a call reader keeps the one right that this takes.
 * Call it once its files are open, and before any thread starts. Returns 0 or an errno value.
 */
int access_reduce(struct remote *remote);
/* Why the kernel refuses to show this process's memory, and the cure. */
const char *access_explain_refusal(pid_t pid);

#endif

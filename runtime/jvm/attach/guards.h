/*
 * Decides whether a JVM may be sent SIGQUIT, which asks it to listen for an attach. Anything else
 * that gets it dies, and so does a JVM that is still starting or runs with -Xrs. One that has
 * attaching turned off, or that listens already, prints a thread dump into its own output.
 */
#ifndef JVM_GUARDS_H
#define JVM_GUARDS_H

#include "runtime/jvm/attach/perfdata.h"

/* These return NULL, or the obstacle and the way round it. */
/* Waits for a JVM that is still starting, and opens its counters if it has any. */
const char *guards_await_start(struct process *process, struct perfdata *perfdata);
const char *guards_against_loading(const struct process *process, const struct perfdata *perfdata);
const char *guards_against_no_descriptors(const struct process *process);
const char *guards_against_signal(struct process *process, struct perfdata *perfdata);

#endif

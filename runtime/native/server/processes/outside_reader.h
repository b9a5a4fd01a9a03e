/*
 * Python and Go lock through futexes of their own, and the outside agent has readers that know
 * them. For such a process the server starts that agent, which serves its socket instead.
 */
#ifndef NATIVE_OUTSIDE_READER_H
#define NATIVE_OUTSIDE_READER_H

#include <stdbool.h>
#include <sys/types.h>

/* The agent's pid; or 0 if no reader knows the process, or the kernel does not let us read it. */
pid_t outside_reader_start(pid_t pid);
/* Returns once it has given up the socket. It ends by itself if the process has `exited`. */
void outside_reader_stop(pid_t agent, bool exited);

#endif

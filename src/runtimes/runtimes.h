/*
 * The runtimes that gctop brings an agent for: how each is recognised, started and attached to.
 *
 * An attach program is libexec/gctop/attach-NAME, run as `attach-NAME [OPTION...] PID` with the
 * user's --cookie-file and --no-inject where they were given. It does one of three things:
 *   - loads the agent and exits 0 once the process serves its socket;
 *   - speaks the protocol itself on descriptor 3, a connected socket, until that closes;
 *   - prints one line, with the cause and the way in, to standard error and exits 1.
 */
#ifndef SRC_RUNTIMES_RUNTIMES_H
#define SRC_RUNTIMES_RUNTIMES_H

#include <sys/types.h>

#include "src/base/problem.h"

struct runtime {
    const char *name;
    /* Shell patterns for the base name of the executable that runs it; NULL ends them. */
    const char *executables[3];
    /* Its agent, under lib/gctop. Absent if the build left it out. */
    const char *agent;
    /*
     * Sets this process's environment so that the command that it is about to become, and that
     * command's descendants, load the agent at the absolute path given. What the user has set
     * stays, and doing it twice changes nothing. `alone` is true under --agent NAME.
     */
    void (*instrument)(const char *agent, bool alone);
    bool attachable;
    /*
     * Optional: why the agent cannot get into this executable, or NULL. It sets `harmful` if even
     * to try would disturb the program.
     */
    const char *(*obstacle)(const char *executable, bool *harmful);
    /* Optional: a library that its launchers link, whatever they are called. */
    const char *library;
    /* Optional: whether a process without an agent was started so that it may yet get one. */
    bool (*awaits_agent)(pid_t pid);
};

/* The list ends with a row that has no name. */
extern const struct runtime runtimes[];

/* The runtime that a process runs, or NULL. */
const struct runtime *runtimes_recognise(pid_t pid);
/* Why no agent can get into this executable, or NULL. */
const char *runtimes_obstacle(const char *executable);
bool runtimes_await_agent(pid_t pid);
/* Prepares this process to become an executable under one agent, or under all if `only` is NULL. */
bool runtimes_instrument(const char *only, const char *executable, struct problem *problem);
/* Adds words to the front of a variable, with a separator, unless it has them already. */
void runtimes_prepend(const char *variable, const char *words, char separator);

#endif

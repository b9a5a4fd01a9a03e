/*
 * The runtimes that gctop brings an agent for: how each is recognised, started and attached to.
 *
 * An attach program is libexec/gctop/attach-NAME, run as `attach-NAME [OPTION...] PID` with the
 * user's --cookie-file and --no-inject where they were given. It does one of three things:
 *   - loads the agent and exits 0 once the process serves its socket;
 *   - speaks the protocol itself on descriptor 3, a connected socket, until that closes;
 *   - prints one line, with the cause and the way in, to standard error and exits 1.
 */
#ifndef TARGET_RUNTIMES_H
#define TARGET_RUNTIMES_H

#include <stdbool.h>
#include <stddef.h>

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
};

extern const struct runtime runtimes[];
extern const size_t runtime_count;

#endif

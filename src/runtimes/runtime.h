/*
 * All that the monitor knows of one runtime. Each has a folder here, whose NAME.c ends in this
 * descriptor, and a line in runtimes.c.
 */
#ifndef SRC_RUNTIMES_RUNTIME_H
#define SRC_RUNTIMES_RUNTIME_H

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_PATTERNS = 3, MAX_WAYS_IN = 2, MAX_NAME_BYTES = 256 };

/* The command that this process is about to become. */
struct launch_request {
    const char *agent;      /* the absolute path of this runtime's agent */
    const char *executable; /* the file that will be run, or "" if there is none */
    char *const *command;
    bool alone; /* under --agent NAME */
    /* Patterns for the executables and libraries that an installed agent covers, ending with NULL.
     */
    const char *const *covered;
};

/*
 * A way into a running process that has no agent. It is a program under libexec/gctop, run as
 * `PROGRAM [OPTION...] PID`, which does one of three things:
 *   - loads the agent and exits 0 once the process serves its socket;
 *   - speaks the protocol itself on descriptor 3, a connected socket, until that closes;
 *   - prints one line, with the cause and the cure, to standard error and exits 1.
 */
struct way_in {
    const char *program;
    /*
     * If so, it gets the user's --no-inject and --cookie-file. If not, it may get --note TEXT: why
     * no better way was taken, for its hello's `view_note`.
     */
    bool injects;
};

/* A key of the screen that ranks a table by one of the runtime's own columns. */
struct shortcut {
    const char *key; /* a capital letter that the screen does not use */
    const char *table, *column;
    const char *hint, *help; /* for the key bar, and for the help page */
};

struct runtime {
    const char *name;

    /* Shell patterns for the base names of its executables, and of libraries that only it maps. */
    const char *executables[MAX_PATTERNS], *libraries[MAX_PATTERNS];
    /* Optional, where programs have names of their own: whether this file is one of them. */
    bool (*is_its_program)(const char *executable);
    /* Optional: a library that its launchers link, whatever they are called, and nothing else does.
     */
    const char *launcher_library;
    /* Optional: what its users call this process, such as a main class or a node's name. */
    bool (*identify)(pid_t pid, char name[static MAX_NAME_BYTES]);

    /* Its agent, under lib/gctop, or NULL. The file is absent if the build left it out. */
    const char *agent;
    /*
     * Sets this process's environment so that the command, and its descendants, load the agent.
     * What the user has set stays, and doing it twice changes nothing.
     */
    void (*instrument)(const struct launch_request *request);
    /*
     * Optional: why the agent cannot get into this executable, or NULL. It sets `harmful` if even
     * to try would disturb the program.
     */
    const char *(*obstacle)(const char *executable, bool *harmful);
    /* Optional: whether a process without an agent was started so that it may yet get one. */
    bool (*awaits_agent)(pid_t pid);

    /* Optional: its own rules of advice. */
    const struct rule_set *rules;

    /* Optional. An empty one ends them. */
    const struct shortcut *shortcuts;

    /* From best to last; an empty one ends them. The view from outside comes after them all. */
    struct way_in ways_in[MAX_WAYS_IN];
};

#endif

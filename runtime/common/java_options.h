/* The options of a `java` command, from its arguments, its environment and the files they name. */
#ifndef COMMON_JAVA_OPTIONS_H
#define COMMON_JAVA_OPTIONS_H

#include <stdbool.h>

struct java_command {
    int arguments, environment; /* its open /proc/PID/cmdline and environ */
    /* Opens a file of options as the command would, or returns -1. */
    int (*open_file)(const void *context, const char *path);
    const void *context;
};

/*
 * One text with spaces between the options, for the caller to free; or NULL. `complete` is set to
 * whether every file could be read.
 */
char *java_options_gather(const struct java_command *command, bool *complete);
/*
 * Whether the Java command on this process's command line may write an archive of classes. A JVM
 * that does so refuses to start with an agent, before the agent can stand down.
 */
bool java_options_forbid_agents(void);

#endif

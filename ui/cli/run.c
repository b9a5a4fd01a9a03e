#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/base/inherited.h"
#include "src/runtimes/runtimes.h"
#include "src/source/locate.h"
#include "ui/cli/commands.h"
#include "ui/format/text.h"

/* The file that execvp will choose; "" if there is none. */
static const char *find_executable(const char *name, char path[static PATH_MAX])
{
    if (strchr(name, '/'))
        return name;
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return path;
        folders += length + (folders[length] == ':');
    }
    return "";
}

static int run(struct options *options)
{
    char **command = options->source.command;
    const char *folder = getenv("GCTOP_DIR");
    struct problem problem;
    if (!command)
        return text_fail(EXIT_USAGE, "run needs a command: gctop run -- CMD ARGS...");
    if (folder && strlen(folder) + snprintf(NULL, 0, "/%d.sock", getpid()) > MAX_SOCKET_PATH_BYTES)
        return text_fail(options->monitor ? 126 : 1,
                         "GCTOP_DIR is too long: a socket's path is at most %d bytes",
                         MAX_SOCKET_PATH_BYTES);
    if (options->query.deep && !options->monitor)
        return text_fail(EXIT_USAGE,
                         "deep probes last while a monitor is connected: give --deep to that");
    if (options->monitor) {
        setenv("GCTOP_MONITOR", options->monitor, 1);
        setenv("GCTOP_DEEP", options->query.deep ? "1" : "0", 1);
        /* The monitor ends its command as it goes, and this covers its being killed. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    char path[PATH_MAX];
    const char *executable = find_executable(command[0], path);
    if (!runtimes_instrument(options->source.agent, executable, command, &problem))
        return text_fail(options->monitor ? 126 : EXIT_USAGE, "%s", problem.text);
    const char *obstacle = runtimes_obstacle(executable);
    /* A runtime that is compiled into the program is read from outside in any case. */
    if (obstacle && !runtimes_of_program(executable))
        text_fail(0, "%s gets no agent, and can be watched only from outside: %s", command[0],
                  obstacle);
    inherited_restore();
    execvp(command[0], command);
    return text_fail(errno == ENOENT ? 127 : 126, "cannot run %s: %s", command[0], strerror(errno));
}

const struct command run_command = {
    .name = "run",
    .usage = "-- CMD\tbecome CMD, instrumented; no screen\n",
    .options = " agent monitor deep ",
    .takes_command = true,
    .run = run,
};

#include "runtime/native/server/processes/outside_reader.h"

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/common/native_launch.h"
#include "runtime/outside/readers.h"

static bool has_reader(pid_t pid)
{
    struct remote remote;
    struct address_space space;
    if (!remote_open(&remote, pid))
        return false;
    address_space_open(&space, &remote);
    bool found = !remote.refusal && readers_recognise(&space);
    address_space_close(&space);
    remote_close(&remote);
    return found;
}

static bool find_program(char path[static PATH_MAX])
{
    static const char name[] = "attach-outside";
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof name);
    char *slash = length > 0 ? memrchr(path, '/', length) : NULL;
    if (slash)
        memcpy(slash + 1, name, sizeof name);
    return slash;
}

pid_t outside_reader_start(pid_t pid)
{
    char path[PATH_MAX], number[16];
    posix_spawn_file_actions_t actions;
    pid_t agent = 0;
    if (!has_reader(pid) || !find_program(path) || posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    snprintf(number, sizeof number, "%d", pid);
    char *arguments[] = {path, "--listen", number, NULL};
    if (posix_spawn_file_actions_addclosefrom_np(&actions, LAUNCH_LISTENER_FD) != 0 ||
        posix_spawn(&agent, path, &actions, NULL, arguments, environ) != 0)
        agent = 0;
    posix_spawn_file_actions_destroy(&actions);
    return agent;
}

void outside_reader_stop(pid_t agent, bool exited)
{
    if (!exited)
        kill(agent, SIGTERM);
    waitpid(agent, NULL, 0);
}

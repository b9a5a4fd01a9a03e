#include "runtime/native/server/processes/descendants.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/native/launch.h"

static bool has_variable(pid_t pid, const char *wanted)
{
    char path[32], *entry = NULL;
    size_t size = 0;
    bool found = false;
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *environment = fopen(path, "re");
    while (environment && !found && getdelim(&entry, &size, '\0', environment) > 0)
        found = strcmp(entry, wanted) == 0;
    if (environment)
        fclose(environment);
    free(entry);
    return found;
}

int descendants_find(void)
{
    char wanted[1024];
    snprintf(wanted, sizeof wanted, "%s=%s", LAUNCH_VARIABLE, getenv(LAUNCH_VARIABLE));
    DIR *processes = opendir("/proc");
    int pidfd = -1;
    for (struct dirent *entry; processes && pidfd < 0 && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() && has_variable(pid, wanted))
            pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    }
    if (processes)
        closedir(processes);
    return pidfd;
}

#include "runtime/native/server/processes/descendants.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/procfs.h"

struct region_search {
    char name[64];
    bool found;
};

static bool has_variable(pid_t pid, const char *wanted)
{
    char path[32], *entry = NULL;
    size_t size = 0;
    bool found = false;
    snprintf(path, sizeof path, "/proc/%d/environ", procfs_live_thread(pid));
    FILE *environment = fopen(path, "re");
    while (environment && !found && getdelim(&entry, &size, '\0', environment) > 0)
        found = strcmp(entry, wanted) == 0;
    if (environment)
        fclose(environment);
    free(entry);
    return found;
}

static bool look_for_region(void *context, const struct mapping *mapping)
{
    struct region_search *search = context;
    search->found = strstr(mapping->path, search->name);
    return !search->found;
}

/* A daemon that writes its title over its environment still has the region of its parent. */
static bool has_region(pid_t pid, const struct launch *launch, uint64_t since_ns)
{
    struct procfs_stat stat;
    struct region_search search = {.found = false};
    snprintf(search.name, sizeof search.name, "/memfd:" LAUNCH_NAME_FORMAT, launch->name);
    if (procfs_stat(pid, pid, &stat) && stat.started_ns >= since_ns)
        maps_each(procfs_live_thread(pid), look_for_region, &search);
    return search.found;
}

int descendants_find(const struct launch *launch)
{
    char wanted[sizeof LAUNCH_VARIABLE + LAUNCH_VALUE_BYTES];
    struct procfs_stat own = {.started_ns = 0};
    snprintf(wanted, sizeof wanted, "%s=%s", LAUNCH_VARIABLE, getenv(LAUNCH_VARIABLE));
    procfs_stat(getpid(), getpid(), &own);
    DIR *processes = opendir("/proc");
    int pidfd = -1;
    for (struct dirent *entry; processes && pidfd < 0 && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != getpid() &&
            (has_variable(pid, wanted) || has_region(pid, launch, own.started_ns)))
            pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    }
    if (processes)
        closedir(processes);
    return pidfd;
}

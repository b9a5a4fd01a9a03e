/* A process's CPU and memory, and the limits of its cgroup. */
#ifndef SRC_BASE_HOST_H
#define SRC_BASE_HOST_H

#include <jansson.h>
#include <sys/types.h>

struct host {
    pid_t pid;
    /* The folders of the cgroups whose limits are the tightest on it; NULL where there is none. */
    char *memory_group, *cpu_group;
};

/* `cgroup_root` is normally /sys/fs/cgroup, and `membership` the text of /proc/PID/cgroup. */
void host_find_limits(struct host *host, const char *cgroup_root, const char *membership);
void host_open(struct host *host, pid_t pid);
/* A new `host` object for a sample, or NULL if the process is gone or not on this machine. */
json_t *host_read(const struct host *host);
void host_close(struct host *host);

#endif

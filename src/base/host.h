/* The limits that a process's cgroups put on it. */
#ifndef SRC_BASE_HOST_H
#define SRC_BASE_HOST_H

#include <sys/types.h>

struct host {
    pid_t pid;
    /* The folders of the cgroups whose limits are the tightest on it; NULL where there is none. */
    char *memory_group, *cpu_group;
    /* Where OOM kills and pressure are counted: the first of those, or else its own cgroup. */
    char *events_group, *pressure_group;
};

/* NAN where there is no limit. */
struct cgroup_figures {
    double memory_bytes, memory_limit_bytes, cpu_limit_percent, throttled_ns;
    double oom_kills, memory_pressure_percent; /* NAN where the kernel does not count them */
};

/* `cgroup_root` is normally /sys/fs/cgroup, and `membership` the text of /proc/PID/cgroup. */
void host_find_limits(struct host *host, const char *cgroup_root, const char *membership);
void host_open(struct host *host, pid_t pid);
struct cgroup_figures host_read_cgroup(const struct host *host);
/* What the machine has left for new allocations, or NAN. */
double host_available_bytes(void);
void host_close(struct host *host);

#endif

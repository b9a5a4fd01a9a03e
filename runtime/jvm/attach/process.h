/* What /proc says of the process to attach to, and its /tmp as it sees it. */
#ifndef JVM_PROCESS_H
#define JVM_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct process {
    pid_t pid, inner_pid; /* the second in its own namespace */
    uid_t uid;
    /* Opened with our first rights. `folder` is /proc/PID, and stays this process's if it ends. */
    int folder, root, working_folder, maps, environment, turn;
    int tmp; /* or -1 */

    /* These change as it starts: see process_look. */
    bool has_hotspot, has_musl, has_agent, is_stopped, catches_quit;
    char counters_name[2 * NAME_MAX + 2]; /* hsperfdata_USER/PID, or "" */
};

/* Returns 0 or an errno value. */
int process_open(struct process *process, pid_t pid);
/*
 * Root becomes the process's user for good, since all that follows touches files which that user
 * controls. Returns 0 or an errno value.
 */
int process_become_owner(struct process *process);
/* Both return false if it has ended. The first reads only its status again. */
bool process_is_alive(struct process *process);
bool process_look(struct process *process);
bool process_has_thread(const struct process *process, const char *name);
bool process_serves_socket(const struct process *process);
/* How many more files it may open; INT_MAX if that is not known. */
int process_spare_descriptors(const struct process *process);
double process_age_s(const struct process *process);
/* Opens a path as the process would resolve it, within its own root. */
int process_open_path(const struct process *process, const char *path, int flags);
/* Its file of counters, or -1. */
int process_open_counters(const struct process *process);

#endif

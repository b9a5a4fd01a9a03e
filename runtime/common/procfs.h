/* Small reads of /proc. Nothing here keeps a descriptor or any state. */
#ifndef COMMON_PROCFS_H
#define COMMON_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { PROCFS_NAME_BYTES = 32, PROCFS_MAX_GROUPS = 256 };

/* /proc/PID/status. */
struct procfs_status {
    pid_t parent, leader;
    pid_t inner_pid; /* in its own pid namespace */
    /*
     * The thread through which /proc shows its memory, executable and command line. It is the pid
     * unless the main thread has exited; `state` and the sizes are then this thread's too.
     */
    pid_t live_thread;
    char state;
    uid_t real_uid, effective_uid;
    gid_t real_gid, effective_gid, groups[PROCFS_MAX_GROUPS];
    size_t group_count, thread_count;
    uint64_t caught_signals, permitted_capabilities; /* a bit for each; signal N is bit N - 1 */
    /* -1 if it has no memory. The last three are the parts of the first. */
    int64_t rss_bytes, peak_rss_bytes, swap_bytes, anonymous_bytes, file_bytes, shared_bytes;
};

/* /proc/PID/task/TID/stat. */
struct procfs_stat {
    char name[PROCFS_NAME_BYTES], state;
    pid_t parent;
    bool is_kernel_thread, is_exiting;
    uint64_t reaped_cpu_ns; /* of the children that the process has waited for */
    uint64_t started_ns;    /* by CLOCK_BOOTTIME */
};

/* Reads the start of a file, ends it with a NUL and returns its length, or 0. */
size_t procfs_read(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/*
 * Calls `visit` on each line of an open file, from its start and without the newline, until that
 * returns false. A line longer than any path is cut. Returns false if the file cannot be read.
 */
bool procfs_each_line(int fd, bool (*visit)(void *context, char *line), void *context);
/* All of an open file, up to a limit and ended with a NUL, for the caller to free; or NULL. */
char *procfs_read_whole(int fd, size_t *size);
/* Calls `visit` on each thread until that returns false. Returns false if there is no process. */
bool procfs_each_thread(pid_t pid, bool (*visit)(void *context, pid_t tid), void *context);

/* Both return false if all its threads have exited. `folder` is an open /proc/PID. */
bool procfs_status(pid_t pid, struct procfs_status *status);
bool procfs_status_at(int folder, struct procfs_status *status);
bool procfs_stat(pid_t pid, pid_t tid, struct procfs_stat *stat);

/* The pid, or another of its threads if the main one has exited: use it in /proc/PID paths. */
pid_t procfs_live_thread(pid_t pid);
pid_t procfs_parent(pid_t pid);
/* The command line with spaces between its words, in `title`; or NULL. */
const char *procfs_title(pid_t pid, char *title, size_t size);
/* A thread's name, in `name`; or "". */
const char *procfs_thread_name(pid_t pid, pid_t tid, char name[static PROCFS_NAME_BYTES]);
/* Cuts off the kernel's mark on the path of a file that was removed. Returns whether it had one. */
bool procfs_strip_deleted(char *path);

#endif

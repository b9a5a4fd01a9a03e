/* What /proc says of another process. */
#ifndef SRC_BASE_PROCESS_H
#define SRC_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "runtime/common/procfs.h"

struct process {
    pid_t pid, parent, leader;
    pid_t inner_pid; /* in its own pid namespace */
    uid_t uid;
    char state;
    int64_t rss_bytes, peak_rss_bytes, swap_bytes, anonymous_bytes;
};

/* Both are false if there is no such process, or only its zombie. */
bool process_read(pid_t pid, struct process *process);
bool process_exists(pid_t pid);
/* Whether it has gone, or has begun to. */
bool process_is_exiting(pid_t pid);
bool process_is_kernel_thread(pid_t pid);
/* Whether it is between two programs, when it shows no command line and no environment. */
bool process_is_in_exec(pid_t pid);
/* A number that changes when it calls exec; 0 if that cannot be told. */
uint64_t process_image(pid_t pid);
/* Each is -1 if it is not known. */
int64_t process_cpu_ns(pid_t pid);
int64_t process_age_ns(pid_t pid);

/* The path of its executable in `path`, or "". */
const char *process_executable(pid_t pid, char *path, size_t size);
/* The same; or, where that is hidden, the name that the kernel has for it. */
const char *process_program(pid_t pid, char *path, size_t size);
/* Its command line; if `quoted`, as a shell would read it back. The caller frees it. */
char *process_command(pid_t pid, bool quoted);
/* The words of its command line, ending with NULL. One call of free releases them all. */
char **process_arguments(pid_t pid);
/* Whether those are a title that the program has set, and so no command. */
bool process_is_title(char *const *arguments);
/* A variable of the environment that it started with, to be freed; or NULL. */
char *process_variable(pid_t pid, const char *name);
/* Offers `wanted` the path of each file that it has mapped, until that returns true. */
bool process_find_mapping(pid_t pid, bool (*wanted)(void *context, const char *path),
                          void *context);
bool process_descends_from(pid_t pid, pid_t ancestor);
/* Both end with 0, and the caller frees them. A tree has each parent before its children. */
pid_t *process_all(void);
pid_t *process_tree(pid_t root);

#endif

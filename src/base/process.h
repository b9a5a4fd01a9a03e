/* What /proc says of another process. */
#ifndef SRC_BASE_PROCESS_H
#define SRC_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid, parent, leader;
    pid_t inner_pid; /* in its own pid namespace */
    uid_t uid;
    char state;
    int64_t rss_bytes, swap_bytes;
};

/* Reads the start of a file into `text` and ends it with a NUL. Returns its length, or -1. */
ssize_t process_file(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/* The number after `label` at the start of a line of the text, or -1. */
int64_t process_figure(const char *text, const char *label);

/* False if there is no such process, or only its zombie. */
bool process_read(pid_t pid, struct process *process);
/*
 * The pid; or, once its main thread has exited, the id of a thread that still runs. Only under that
 * does /proc show the process's memory, executable, command line, root and network.
 */
pid_t process_live_thread(pid_t pid);
/* The path of its executable in `path`, or "". */
const char *process_executable(pid_t pid, char *path, size_t size);
/* Its command line; if `quoted`, as a shell would read it back. The caller frees it. */
char *process_command(pid_t pid, bool quoted);
/* The words of its command line, ending with NULL. One call of free releases them all. */
char **process_arguments(pid_t pid);
/* A variable of the environment that it started with, to be freed; or NULL. */
char *process_variable(pid_t pid, const char *name);
/* Offers `wanted` the path of each file that it has mapped, until that returns true. */
bool process_find_mapping(pid_t pid, bool (*wanted)(void *context, const char *path),
                          void *context);
bool process_descends_from(pid_t pid, pid_t ancestor);
/* Every pid on the machine, ending with 0. The caller frees them. */
pid_t *process_all(void);

#endif

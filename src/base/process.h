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
/* The path of its executable in `path`, or "". */
const char *process_executable(pid_t pid, char *path, size_t size);
/* Its command line; if `quoted`, as a shell would read it back. The caller frees it. */
char *process_command(pid_t pid, bool quoted);
bool process_descends_from(pid_t pid, pid_t ancestor);
/* Every pid on the machine, ending with 0. The caller frees them. */
pid_t *process_all(void);

#endif

/* Small reads of /proc. */
#ifndef PROBE_PROCFS_H
#define PROBE_PROCFS_H

#include <sys/types.h>

/* Reads the start of the file at a formatted path, ends it with a NUL and returns its length, or 0.
 */
size_t procfs_read(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/* The command line with spaces between its words, in `title`; or NULL. */
const char *procfs_title(pid_t pid, char *title, size_t size);
pid_t procfs_parent(pid_t pid);
/* A thread's name, in `name`; or "". */
const char *procfs_thread_name(pid_t pid, pid_t tid, char name[static 32]);

#endif

/* The lines of /proc/PID/maps, which also head the entries of smaps. */
#ifndef COMMON_MAPS_H
#define COMMON_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
    uint64_t start, end, offset;
    dev_t device;
    ino_t inode;
    bool readable, writable, executable, shared;
    bool deleted;     /* its file was removed or replaced */
    const char *path; /* within the line: a file, a name such as "[heap]", or "" */
};

/* False if the line, which has no newline, is not a mapping. */
bool maps_parse_line(char *line, struct mapping *mapping);
/*
 * Call `visit` on each mapping, lowest first, until that returns false. They return false if the
 * file cannot be read. An open file stays with one program, and is empty after an exec.
 */
bool maps_each(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
               void *context);
bool maps_each_in(int fd, bool (*visit)(void *context, const struct mapping *mapping),
                  void *context);

#endif

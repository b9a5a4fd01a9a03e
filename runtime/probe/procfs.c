#include "runtime/probe/procfs.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t procfs_read(char *text, size_t size, const char *path_format, ...)
{
    char path[128];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

const char *procfs_title(pid_t pid, char *title, size_t size)
{
    size_t length = procfs_read(title, size, "/proc/%d/cmdline", pid);
    /* A process that retitles itself pads the rest of the old line. */
    while (length && (title[length - 1] == '\0' || title[length - 1] == ' '))
        title[--length] = '\0';
    for (size_t i = 0; i < length; i++)
        if (!title[i])
            title[i] = ' ';
    return length ? title : NULL;
}

pid_t procfs_parent(pid_t pid)
{
    char stat[256];
    procfs_read(stat, sizeof stat, "/proc/%d/stat", pid);
    const char *name_end = strrchr(stat, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

const char *procfs_thread_name(pid_t pid, pid_t tid, char name[static 32])
{
    procfs_read(name, 32, "/proc/%d/task/%d/comm", pid, tid);
    name[strcspn(name, "\n")] = '\0';
    return name;
}

/* One small /proc file of each thread of a process, kept open: that more than halves a read. */
#ifndef OUTSIDE_THREAD_FILES_H
#define OUTSIDE_THREAD_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { THREAD_FILE_BYTES = 256 };

struct thread_files {
    int folder; /* /proc/PID/task, which is not closed here */
    const char *name;
    struct open_file *open;
};

/* False if the thread has ended, or the file is refused. */
bool thread_files_read(struct thread_files *files, pid_t tid, char text[static THREAD_FILE_BYTES]);
void thread_files_close(struct thread_files *files);

#endif

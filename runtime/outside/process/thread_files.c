#include "runtime/outside/process/thread_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* A thread's place is its id modulo this. Each open file holds a page of the kernel's. */
enum { PLACES = 2048 };

struct open_file {
    pid_t tid; /* 0 for none */
    int fd;
};

static bool read_text(int fd, char text[static THREAD_FILE_BYTES])
{
    ssize_t got = pread(fd, text, THREAD_FILE_BYTES - 1, 0);
    text[got > 0 ? got : 0] = '\0';
    return got > 0;
}

static void forget(struct open_file *file)
{
    if (file->tid)
        close(file->fd);
    file->tid = 0;
}

/* Half of the descriptors are left for everything else. */
static bool may_keep(int fd)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 2;
}

bool thread_files_read(struct thread_files *files, pid_t tid, char text[static THREAD_FILE_BYTES])
{
    *text = '\0';
    if (tid <= 0 || (!files->open && !(files->open = calloc(PLACES, sizeof *files->open))))
        return false;
    struct open_file *file = &files->open[tid % PLACES];
    if (file->tid == tid && read_text(file->fd, text))
        return true;
    forget(file);

    char path[48];
    snprintf(path, sizeof path, "%d/%s", tid, files->name);
    int fd = openat(files->folder, path, O_RDONLY | O_CLOEXEC);
    bool read = fd >= 0 && read_text(fd, text);
    if (read && may_keep(fd))
        *file = (struct open_file){.tid = tid, .fd = fd};
    else if (fd >= 0)
        close(fd);
    return read;
}

void thread_files_close(struct thread_files *files)
{
    for (size_t i = 0; files->open && i < PLACES; i++)
        forget(&files->open[i]);
    free(files->open);
    files->open = NULL;
}

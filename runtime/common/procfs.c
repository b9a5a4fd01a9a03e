#include "runtime/common/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of stat as proc(5) numbers them, and the kernel's PF_ flags. */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_REAPED_USER = 16,
    STAT_REAPED_SYSTEM = 17,
    STAT_STARTED = 22
};
enum { FLAG_EXITING = 0x4, FLAG_KERNEL_THREAD = 0x200000 };
enum { MAX_LINE_BYTES = PATH_MAX + 256 };

size_t procfs_read(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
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

bool procfs_each_line(int fd, bool (*visit)(void *context, char *line), void *context)
{
    char chunk[4096], line[MAX_LINE_BYTES];
    size_t length = 0;
    ssize_t got;
    for (off_t offset = 0; (got = pread(fd, chunk, sizeof chunk, offset)) > 0; offset += got) {
        for (const char *at = chunk, *end = chunk + got; at < end;) {
            const char *newline = memchr(at, '\n', end - at);
            size_t more = (newline ? newline : end) - at, room = sizeof line - 1 - length;
            memcpy(line + length, at, more < room ? more : room);
            length += more < room ? more : room;
            if (!newline)
                break;
            line[length] = '\0';
            if (!visit(context, line))
                return true;
            length = 0;
            at = newline + 1;
        }
    }
    return got == 0;
}

static bool each_thread_at(int folder, const char *path, bool (*visit)(void *context, pid_t tid),
                           void *context)
{
    int fd = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *threads = fd < 0 ? NULL : fdopendir(fd);
    if (!threads) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && !visit(context, tid))
            break;
    }
    closedir(threads);
    return true;
}

bool procfs_each_thread(pid_t pid, bool (*visit)(void *context, pid_t tid), void *context)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return each_thread_at(AT_FDCWD, path, visit, context);
}

static size_t parse_numbers(const char *text, unsigned *numbers, size_t room)
{
    size_t count = 0;
    for (char *end; count < room; text = end) {
        unsigned long number = strtoul(text, &end, 10);
        if (end == text)
            break;
        numbers[count++] = number;
    }
    return count;
}

static bool parse_status_line(void *context, char *line)
{
    struct procfs_status *status = context;
    char *value = strchr(line, ':');
    if (!value)
        return true;
    *value++ = '\0';
    unsigned numbers[32] = {0};
    size_t count = parse_numbers(value, numbers, sizeof numbers / sizeof *numbers);
    if (!strcmp(line, "State"))
        status->state = value[strspn(value, " \t")];
    else if (!strcmp(line, "Tgid"))
        status->leader = (pid_t)numbers[0];
    else if (!strcmp(line, "Pid"))
        status->live_thread = status->inner_pid = (pid_t)numbers[0];
    else if (!strcmp(line, "PPid"))
        status->parent = (pid_t)numbers[0];
    else if (!strcmp(line, "NSpid") && count)
        status->inner_pid = (pid_t)numbers[count - 1];
    else if (!strcmp(line, "Uid"))
        status->real_uid = numbers[0], status->effective_uid = numbers[1];
    else if (!strcmp(line, "Gid"))
        status->real_gid = numbers[0], status->effective_gid = numbers[1];
    else if (!strcmp(line, "Groups"))
        status->group_count = parse_numbers(value, status->groups, PROCFS_MAX_GROUPS);
    else if (!strcmp(line, "Threads"))
        status->thread_count = numbers[0];
    else if (!strcmp(line, "VmRSS"))
        status->rss_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "VmHWM"))
        status->peak_rss_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "VmSwap"))
        status->swap_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "RssAnon"))
        status->anonymous_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "RssFile"))
        status->file_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "RssShmem"))
        status->shared_bytes = strtoll(value, NULL, 10) * 1024;
    else if (!strcmp(line, "SigCgt"))
        status->caught_signals = strtoull(value, NULL, 16);
    else if (!strcmp(line, "CapPrm"))
        status->permitted_capabilities = strtoull(value, NULL, 16);
    return true;
}

static bool is_alive(char state)
{
    return state && state != 'Z' && state != 'X';
}

static bool read_status(int folder, const char *path, struct procfs_status *status)
{
    *status = (struct procfs_status){.rss_bytes = -1,
                                     .peak_rss_bytes = -1,
                                     .swap_bytes = -1,
                                     .anonymous_bytes = -1,
                                     .file_bytes = -1,
                                     .shared_bytes = -1};
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool whole = procfs_each_line(fd, parse_status_line, status);
    close(fd);
    return whole && is_alive(status->state);
}

struct survivor_search {
    int folder;
    struct procfs_status *status;
};

static bool take_survivor(void *context, pid_t tid)
{
    const struct survivor_search *search = context;
    struct procfs_status thread;
    char path[32];
    snprintf(path, sizeof path, "task/%d/status", tid);
    if (!read_status(search->folder, path, &thread) || thread.rss_bytes < 0)
        return true;
    thread.inner_pid = search->status->inner_pid;
    *search->status = thread;
    return false;
}

bool procfs_status_at(int folder, struct procfs_status *status)
{
    bool alive = read_status(folder, "status", status);
    /* A main thread that leaves by pthread_exit gives up its memory, and then is a zombie. */
    if ((alive && status->rss_bytes >= 0) || status->thread_count < 2)
        return alive;
    each_thread_at(folder, "task", take_survivor,
                   &(struct survivor_search){.folder = folder, .status = status});
    return is_alive(status->state);
}

bool procfs_status(pid_t pid, struct procfs_status *status)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool alive = procfs_status_at(folder, status);
    if (folder >= 0)
        close(folder);
    return alive;
}

bool procfs_stat(pid_t pid, pid_t tid, struct procfs_stat *stat)
{
    char text[1024];
    *stat = (struct procfs_stat){0};
    procfs_read(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid);
    /* The name can hold spaces and brackets. */
    char *name = strchr(text, '('), *at = strrchr(text, ')');
    if (!name || !at || !at[1] || !at[2])
        return false;
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(at - name - 1), name + 1);
    stat->state = at[2];
    at += 3;
    uint64_t fields[STAT_STARTED + 1];
    for (size_t i = STAT_STATE + 1; i <= STAT_STARTED; i++)
        fields[i] = strtoull(at, &at, 10);
    stat->parent = (pid_t)fields[STAT_PARENT];
    stat->is_kernel_thread = fields[STAT_FLAGS] & FLAG_KERNEL_THREAD;
    stat->is_exiting = fields[STAT_FLAGS] & FLAG_EXITING;
    uint64_t tick_ns = 1000000000 / sysconf(_SC_CLK_TCK);
    stat->reaped_cpu_ns = (fields[STAT_REAPED_USER] + fields[STAT_REAPED_SYSTEM]) * tick_ns;
    stat->started_ns = fields[STAT_STARTED] * tick_ns;
    return true;
}

pid_t procfs_live_thread(pid_t pid)
{
    struct procfs_stat stat;
    struct procfs_status status;
    bool main_has_left = procfs_stat(pid, pid, &stat) && stat.is_exiting;
    return main_has_left && procfs_status(pid, &status) ? status.live_thread : pid;
}

pid_t procfs_parent(pid_t pid)
{
    struct procfs_stat stat;
    return procfs_stat(pid, pid, &stat) ? stat.parent : 0;
}

const char *procfs_title(pid_t pid, char *title, size_t size)
{
    size_t length = procfs_read(title, size, "/proc/%d/cmdline", pid);
    if (!length)
        length = procfs_read(title, size, "/proc/%d/cmdline", procfs_live_thread(pid));
    /* A process that retitles itself pads the rest of the old line. */
    while (length && (title[length - 1] == '\0' || title[length - 1] == ' '))
        title[--length] = '\0';
    for (size_t i = 0; i < length; i++)
        if (!title[i])
            title[i] = ' ';
    return length ? title : NULL;
}

const char *procfs_thread_name(pid_t pid, pid_t tid, char name[static PROCFS_NAME_BYTES])
{
    procfs_read(name, PROCFS_NAME_BYTES, "/proc/%d/task/%d/comm", pid, tid);
    name[strcspn(name, "\n")] = '\0';
    return name;
}

bool procfs_strip_deleted(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length < strlen(mark) || strcmp(path + length - strlen(mark), mark) != 0)
        return false;
    path[length - strlen(mark)] = '\0';
    return true;
}

enum { MAX_FILE_BYTES = 64 << 20 };

char *procfs_read_whole(int fd, size_t *size)
{
    char *text = NULL, chunk[16384];
    FILE *copy = open_memstream(&text, size);
    ssize_t got = -1;
    if (!copy)
        return NULL;
    for (off_t at = 0; at < MAX_FILE_BYTES && (got = pread(fd, chunk, sizeof chunk, at)) > 0;
         at += got)
        fwrite(chunk, 1, got, copy);
    if (fclose(copy) == 0 && got == 0)
        return text;
    free(text);
    return NULL;
}

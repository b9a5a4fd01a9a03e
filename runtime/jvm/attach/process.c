#include "runtime/jvm/attach/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/probe/base/count.h"
#include "runtime/probe/procfs.h"

enum { MAX_FILE_BYTES = 64 << 20 };

char *read_whole(int fd, size_t *size)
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

static char *read_own_file(const struct process *process, const char *name)
{
    size_t size;
    int fd = openat(process->folder, name, O_RDONLY | O_CLOEXEC);
    char *text = fd < 0 ? NULL : read_whole(fd, &size);
    if (fd >= 0)
        close(fd);
    return text;
}

/* The nth number, from 0, on a line of /proc/PID/status; the last if there are fewer. */
static unsigned long long status_number(const char *status, const char *label, int nth, int base)
{
    char *at = strstr(status, label);
    unsigned long long number = 0;
    for (at = at ? at + strlen(label) : NULL; at && *at == '\t' && nth >= 0; nth--)
        number = strtoull(at, &at, base);
    return number;
}

bool process_is_alive(struct process *process)
{
    char *status = read_own_file(process, "status");
    const char *state = status ? strstr(status, "\nState:\t") : NULL;
    char letter = state ? state[strlen("\nState:\t")] : 'X';
    if (state) {
        process->uid = status_number(status, "\nUid:", 1, 10);
        process->gid = status_number(status, "\nGid:", 1, 10);
        process->inner_pid = (pid_t)status_number(status, "\nNSpid:", INT_MAX, 10);
        process->inner_pid = process->inner_pid ? process->inner_pid : process->pid;
        process->catches_quit = status_number(status, "\nSigCgt:", 0, 16) >> (SIGQUIT - 1) & 1;
        process->is_stopped = letter == 'T' || letter == 't';
    }
    free(status);
    return letter != 'X' && letter != 'Z';
}

/* An open file shows nothing after an exec, which the launcher may do. If it can, this follows. */
static void reopen(const struct process *process, const char *name, int fd)
{
    int fresh = openat(process->folder, name, O_RDONLY | O_CLOEXEC);
    if (fresh >= 0) {
        dup3(fresh, fd, O_CLOEXEC);
        close(fresh);
    }
}

bool process_look(struct process *process)
{
    size_t size;
    reopen(process, "maps", process->maps);
    reopen(process, "environ", process->environment);
    char *maps = read_whole(process->maps, &size);
    if (!maps)
        return false;
    /* OpenJ9 has a libjvm.so too, and takes SIGQUIT as a request for a dump. */
    process->has_hotspot = strstr(maps, "/libjvm.so") && !strstr(maps, "/libj9vm");
    process->has_musl = strstr(maps, "/ld-musl-");
    process->has_agent = strstr(maps, AGENT_NAME);
    const char *counters = strstr(maps, "/hsperfdata_");
    snprintf(process->counters_name, sizeof process->counters_name, "%.*s/%d",
             counters ? (int)strcspn(counters + 1, "/\n") : 0, counters ? counters + 1 : "",
             process->inner_pid);
    if (!counters)
        *process->counters_name = '\0';
    free(maps);
    return process_is_alive(process);
}

int process_open(struct process *process, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){.pid = pid, .tmp = -1};
    int folder = process->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || !process_is_alive(process))
        return ESRCH;
    if ((process->maps = openat(folder, "maps", O_RDONLY | O_CLOEXEC)) < 0 ||
        (process->environment = openat(folder, "environ", O_RDONLY | O_CLOEXEC)) < 0 ||
        (process->root = openat(folder, "root", O_PATH | O_CLOEXEC)) < 0 ||
        (process->working_folder = openat(folder, "cwd", O_PATH | O_CLOEXEC)) < 0 ||
        (process->turn = openat(folder, "fd", O_RDONLY | O_CLOEXEC)) < 0)
        return errno;
    return 0;
}

int process_become_owner(struct process *process)
{
    if (geteuid() == 0 && (process->uid || process->gid != getegid()) &&
        (setgroups(0, NULL) || setresgid(process->gid, process->gid, process->gid) ||
         setresuid(process->uid, process->uid, process->uid)))
        return errno;
    process->tmp = process_open_path(process, "/tmp", O_PATH | O_DIRECTORY);
    return 0;
}

int process_open_path(const struct process *process, const char *path, int flags)
{
    bool absolute = *path == '/';
    struct open_how how = {.flags = flags | O_CLOEXEC,
                           .resolve = absolute ? RESOLVE_IN_ROOT : RESOLVE_BENEATH};
    int from = absolute ? process->root : process->working_folder;
    int fd = (int)syscall(SYS_openat2, from, path, &how, sizeof how);
    /* Before Linux 5.6, only a name with no folder in it can be kept from leading elsewhere. */
    if (fd < 0 && (errno == ENOSYS || errno == EPERM) && !strchr(path + absolute, '/'))
        fd = openat(from, path + absolute, flags | O_CLOEXEC | O_NOFOLLOW);
    return fd;
}

int process_open_counters(const struct process *process)
{
    char folder_name[sizeof process->counters_name];
    struct stat info;
    const char *slash = strchr(process->counters_name, '/');
    if (!slash)
        return -1;
    snprintf(folder_name, sizeof folder_name, "%.*s", (int)(slash - process->counters_name),
             process->counters_name);
    int folder = openat(process->tmp, folder_name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return -1;
    int fd = openat(folder, slash + 1, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (fd < 0 || (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_uid == process->uid))
        return fd;
    close(fd);
    return -1;
}

bool process_has_thread(const struct process *process, const char *name)
{
    char path[32], found[32] = "";
    snprintf(path, sizeof path, "/proc/%d/task", process->pid);
    DIR *tasks = opendir(path);
    if (!tasks)
        return false;
    for (struct dirent *entry; strcmp(found, name) != 0 && (entry = readdir(tasks));)
        procfs_thread_name(process->pid, (pid_t)strtol(entry->d_name, NULL, 10), found);
    closedir(tasks);
    return strcmp(found, name) == 0;
}

bool process_serves_socket(const struct process *process)
{
    char ending[32];
    snprintf(ending, sizeof ending, "/%d.sock\n", process->inner_pid);
    char *sockets = read_own_file(process, "net/unix");
    bool serves = sockets && strstr(sockets, ending);
    free(sockets);
    return serves;
}

double process_age_s(const struct process *process)
{
    enum { START_TIME_FIELD = 20 }; /* counted from the end of its name */
    char *stat = read_own_file(process, "stat");
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; at && i < START_TIME_FIELD; i++)
        at = strchr(at + 1, ' ');
    double started_s = at ? strtod(at, NULL) / (double)sysconf(_SC_CLK_TCK) : 0;
    free(stat);
    return (double)clock_read_ns(CLOCK_BOOTTIME) / NS_PER_S - started_s;
}

#include "runtime/jvm/attach/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/privileges.h"
#include "runtime/probe/base/count.h"

static char *read_own_file(const struct process *process, const char *name)
{
    size_t size;
    int fd = openat(process->folder, name, O_RDONLY | O_CLOEXEC);
    char *text = fd < 0 ? NULL : procfs_read_whole(fd, &size);
    if (fd >= 0)
        close(fd);
    return text;
}

bool process_is_alive(struct process *process)
{
    struct procfs_status status;
    if (!procfs_status_at(process->folder, &status))
        return false;
    process->uid = status.effective_uid;
    process->inner_pid = status.inner_pid;
    process->catches_quit = status.caught_signals >> (SIGQUIT - 1) & 1;
    process->is_stopped = status.state == 'T' || status.state == 't';
    return true;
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

struct mapped {
    bool libjvm, openj9, musl, agent;
    char counters_folder[NAME_MAX + 1];
};

static bool note_mapping(void *context, const struct mapping *mapping)
{
    struct mapped *mapped = context;
    const char *counters = strstr(mapping->path, "/hsperfdata_");
    mapped->libjvm |= strstr(mapping->path, "/libjvm.so") != NULL;
    mapped->openj9 |= strstr(mapping->path, "/libj9vm") != NULL;
    mapped->musl |= strstr(mapping->path, "/ld-musl-") != NULL;
    mapped->agent |= strstr(mapping->path, AGENT_NAME) != NULL;
    if (counters && !*mapped->counters_folder)
        snprintf(mapped->counters_folder, sizeof mapped->counters_folder, "%.*s",
                 (int)strcspn(counters + 1, "/"), counters + 1);
    return true;
}

bool process_look(struct process *process)
{
    struct mapped mapped = {0};
    reopen(process, "maps", process->maps);
    reopen(process, "environ", process->environment);
    if (!maps_each_in(process->maps, note_mapping, &mapped))
        return false;
    /* OpenJ9 has a libjvm.so too, and takes SIGQUIT as a request for a dump. */
    process->has_hotspot = mapped.libjvm && !mapped.openj9;
    process->has_musl = mapped.musl;
    process->has_agent = mapped.agent;
    *process->counters_name = '\0';
    if (*mapped.counters_folder)
        snprintf(process->counters_name, sizeof process->counters_name, "%s/%d",
                 mapped.counters_folder, process->inner_pid);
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
    struct procfs_status status;
    int error = procfs_status_at(process->folder, &status) ? privileges_drop(&status) : ESRCH;
    if (error)
        return error;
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

struct thread_search {
    pid_t pid;
    const char *name;
    bool found;
};

static bool compare_thread_name(void *context, pid_t tid)
{
    struct thread_search *search = context;
    char name[PROCFS_NAME_BYTES];
    search->found = strcmp(procfs_thread_name(search->pid, tid, name), search->name) == 0;
    return !search->found;
}

bool process_has_thread(const struct process *process, const char *name)
{
    struct thread_search search = {.pid = process->pid, .name = name};
    procfs_each_thread(process->pid, compare_thread_name, &search);
    return search.found;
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
    struct procfs_stat stat;
    procfs_stat(process->pid, process->pid, &stat);
    return ((double)clock_read_ns(CLOCK_BOOTTIME) - (double)stat.started_ns) / NS_PER_S;
}

int process_spare_descriptors(const struct process *process)
{
    static const char label[] = "Max open files";
    char *limits = read_own_file(process, "limits");
    const char *line = limits ? strstr(limits, label) : NULL;
    long limit = line ? strtol(line + strlen(label), NULL, 10) : 0, spare = limit;
    free(limits);
    DIR *descriptors = limit > 0 ? fdopendir(dup(process->turn)) : NULL;
    if (!descriptors)
        return INT_MAX;
    rewinddir(descriptors);
    for (struct dirent *entry; (entry = readdir(descriptors));)
        spare -= *entry->d_name != '.' && strtol(entry->d_name, NULL, 10) < limit;
    closedir(descriptors);
    return spare < INT_MAX ? (int)spare : INT_MAX;
}

#include "runtime/native/server/processes/watched_process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/procfs.h"
#include "runtime/native/server/processes/outside_reader.h"
#include "runtime/native/server/tables/other_locks.h"

/* How long a process with one thread must last: the command may be a wrapper, about to exec. */
enum { COMMAND_GRACE_MS = 100, GRACE_MS = 500, YOUNG_CHECK_MS = 10, CHECK_MS = 500 };

/* A file that can shrink could kill us with SIGBUS. */
static bool map_region(struct watched_process *process, int fd, ino_t *inode)
{
    struct stat info;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &info) != 0 ||
        (size_t)info.st_size < region_bytes(1) ||
        (size_t)info.st_size > region_bytes(REGION_LOCKS + 1))
        return false;
    *inode = info.st_ino;
    process->lock_slots = region_slots(info.st_size);
    process->region =
        mmap(NULL, region_bytes(process->lock_slots), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return process->region != MAP_FAILED;
}

struct region_search {
    ino_t inode;
    bool readable, found;
};

static bool look_for_region(void *context, const struct mapping *mapping)
{
    struct region_search *search = context;
    search->readable = true;
    search->found = mapping->inode == search->inode && strstr(mapping->path, "/memfd:gctop");
    return !search->found;
}

/* An open /proc/PID/maps stays with the program that had the pid, and is empty after an exec. */
static void watch_for_exec(struct watched_process *process, ino_t inode)
{
    char path[32];
    struct region_search search = {.inode = inode};
    snprintf(path, sizeof path, "/proc/%d/maps", procfs_live_thread(process->pid));
    int maps = open(path, O_RDONLY | O_CLOEXEC);
    maps_each_in(maps, look_for_region, &search);
    process->replaced = search.readable && !search.found;
    process->maps = search.found ? maps : -1;
    if (maps >= 0 && !search.found)
        close(maps);
}

bool watched_process_open(struct watched_process *process, struct ucred sender,
                          const struct launch *launch, int region_fd)
{
    ino_t inode;
    *process = (struct watched_process){.pid = sender.pid,
                                        .uid = sender.uid,
                                        .is_command = sender.pid == launch->command,
                                        .is_chosen = launch->alone};
    if (!map_region(process, region_fd, &inode))
        return false;
    process->known_since_ns = clock_now_ns();
    process->pidfd = (int)syscall(SYS_pidfd_open, sender.pid, 0);
    process->exit_is_known = process->pidfd < 0;
    watch_for_exec(process, inode);
    return true;
}

/* An exiting process has no memory either, a moment before its pidfd says so; but no `exe`. */
static bool is_replaced(struct watched_process *process)
{
    char byte, path[32];
    snprintf(path, sizeof path, "/proc/%d/exe", process->pid);
    if (process->maps >= 0 && pread(process->maps, &byte, 1, 0) == 0)
        process->replaced |= readlink(path, &byte, 1) == 1;
    return process->replaced;
}

static bool has_something_to_show(const struct watched_process *process)
{
    return count_get(&process->region->threaded) || count_get(&process->region->collector.count);
}

/* `timeout`, `time` and the like: they take no lock, and wait for the real program. */
static bool is_wrapper(struct watched_process *process)
{
    char children[16];
    if (count_get(&process->region->locks_used))
        return false;
    process->has_had_children |= procfs_read(children, sizeof children, "/proc/%d/task/%d/children",
                                             process->pid, process->pid) > 0;
    return process->has_had_children;
}

static bool is_served(const struct watched_process *process)
{
    return process->view || process->outside_agent || count_get(&process->region->serves_itself);
}

static void serve(struct watched_process *process, bool ended)
{
    if (!ended && !process->is_chosen &&
        (process->outside_agent = outside_reader_start(process->pid)))
        return;
    struct view *view = view_open(process->region, process->lock_slots, process->pid, process->uid);
    if (!view)
        return;
    view->ended = ended;
    server_start(&process->server, &view->agent, server_options_from_environment());
    if (process->server)
        process->view = view;
    else
        view_close(view);
}

int watched_process_check(struct watched_process *process)
{
    uint64_t now_ns = clock_now_ns(), age_ms = (now_ns - process->known_since_ns) / NS_PER_MS;
    bool has_locks = count_get(&process->region->locks_used);
    uint64_t grace_ms = process->is_command && has_locks ? COMMAND_GRACE_MS : GRACE_MS;
    bool due = !is_served(process) &&
               (has_something_to_show(process) || (!is_wrapper(process) && age_ms >= grace_ms));
    if (due || now_ns - process->checked_ns >= CHECK_MS / 2 * NS_PER_MS) {
        process->checked_ns = now_ns;
        if (is_replaced(process))
            return -1;
    }
    if (due)
        serve(process, false);
    return is_served(process) || age_ms >= grace_ms ? CHECK_MS : YOUNG_CHECK_MS;
}

void watched_process_send_locks(struct watched_process *process, int connection)
{
    if (!process->view)
        process->view = view_open(process->region, process->lock_slots, process->pid, process->uid);
    if (process->view && !process->server)
        other_locks_send(process->view, connection);
}

void watched_process_stop_serving(struct watched_process *process, bool exited)
{
    if (process->outside_agent)
        outside_reader_stop(process->outside_agent, exited);
    if (process->server) {
        process->view->ended = true;
        /* Large debug information can take longer than the probe's deadline, and none waits. */
        if (!server_finish(process->server))
            server_wait(process->server);
    }
    if (process->view)
        view_close(process->view);
    process->outside_agent = 0;
    process->server = NULL;
    process->view = NULL;
}

void watched_process_close(struct watched_process *process, bool exited)
{
    bool is_finished_command =
        process->is_command && exited && !process->replaced && !is_wrapper(process);
    if (!is_served(process) && server_options_from_environment().monitor &&
        (is_finished_command || has_something_to_show(process)))
        serve(process, true);
    watched_process_stop_serving(process, exited);
    munmap(process->region, region_bytes(process->lock_slots));
    if (process->pidfd >= 0)
        close(process->pidfd);
    if (process->maps >= 0)
        close(process->maps);
}

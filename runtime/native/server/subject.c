#include "runtime/native/server/subject.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/maps.h"
#include "runtime/common/procfs.h"

/* How long a process with one thread must last: the command may be a wrapper, about to exec. */
enum { COMMAND_GRACE_MS = 100, GRACE_MS = 500, YOUNG_CHECK_MS = 10, CHECK_MS = 500 };

/* A file that can shrink could kill us with SIGBUS. */
static bool map_region(struct subject *subject, int fd, ino_t *inode)
{
    struct stat info;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &info) != 0 ||
        (size_t)info.st_size < region_bytes(1) ||
        (size_t)info.st_size > region_bytes(REGION_LOCKS + 1))
        return false;
    *inode = info.st_ino;
    subject->lock_slots = (info.st_size - region_bytes(0)) / sizeof(struct region_lock);
    subject->region =
        mmap(NULL, region_bytes(subject->lock_slots), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return subject->region != MAP_FAILED;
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
static void watch_for_exec(struct subject *subject, ino_t inode)
{
    char path[32];
    struct region_search search = {.inode = inode};
    snprintf(path, sizeof path, "/proc/%d/maps", subject->pid);
    int maps = open(path, O_RDONLY | O_CLOEXEC);
    maps_each_in(maps, look_for_region, &search);
    subject->replaced = search.readable && !search.found;
    subject->maps = search.found ? maps : -1;
    if (maps >= 0 && !search.found)
        close(maps);
}

bool subject_open(struct subject *subject, struct ucred process, bool is_command, int region_fd)
{
    ino_t inode;
    *subject = (struct subject){process.pid, process.uid, is_command};
    if (!map_region(subject, region_fd, &inode))
        return false;
    subject->known_since_ns = clock_now_ns();
    subject->pidfd = (int)syscall(SYS_pidfd_open, process.pid, 0);
    subject->exit_is_known = subject->pidfd < 0;
    watch_for_exec(subject, inode);
    return true;
}

/* A process gives up its memory a moment before it counts as having exited; it then has no `exe`.
 */
static bool is_replaced(struct subject *subject)
{
    char byte, path[32];
    snprintf(path, sizeof path, "/proc/%d/exe", subject->pid);
    if (subject->maps >= 0 && pread(subject->maps, &byte, 1, 0) == 0)
        subject->replaced |= readlink(path, &byte, 1) == 1;
    return subject->replaced;
}

static bool has_something_to_show(const struct subject *subject)
{
    return count_get(&subject->region->threaded) || count_get(&subject->region->collector.count);
}

/* `timeout`, `time` and the like: they take no lock, and wait for the real program. */
static bool is_wrapper(struct subject *subject)
{
    char children[16];
    if (count_get(&subject->region->locks_used))
        return false;
    subject->has_had_children |= procfs_read(children, sizeof children, "/proc/%d/task/%d/children",
                                             subject->pid, subject->pid) > 0;
    return subject->has_had_children;
}

static void serve(struct subject *subject, bool ended)
{
    struct view *view = view_open(subject->region, subject->lock_slots, subject->pid, subject->uid);
    if (!view)
        return;
    view->ended = ended;
    server_start(&subject->server, &view->agent, server_options_from_environment());
    if (subject->server)
        subject->view = view;
    else
        view_close(view);
}

int subject_tend(struct subject *subject)
{
    uint64_t now_ns = clock_now_ns(), age_ms = (now_ns - subject->known_since_ns) / NS_PER_MS;
    bool has_locks = count_get(&subject->region->locks_used);
    uint64_t grace_ms = subject->is_command && has_locks ? COMMAND_GRACE_MS : GRACE_MS;
    bool due = !subject->view &&
               (has_something_to_show(subject) || (!is_wrapper(subject) && age_ms >= grace_ms));
    if (due || now_ns - subject->checked_ns >= CHECK_MS / 2 * NS_PER_MS) {
        subject->checked_ns = now_ns;
        if (is_replaced(subject))
            return -1;
    }
    if (due)
        serve(subject, false);
    return subject->view || age_ms >= grace_ms ? CHECK_MS : YOUNG_CHECK_MS;
}

void subject_close(struct subject *subject, bool exited)
{
    bool is_the_job = subject->is_command && exited && !subject->replaced && !is_wrapper(subject);
    if (!subject->view && server_options_from_environment().monitor &&
        (is_the_job || has_something_to_show(subject)))
        serve(subject, true);
    if (subject->view) {
        subject->view->ended = true;
        /* Large debug information can take longer than the probe's deadline, and none waits. */
        if (!server_finish(subject->server))
            server_wait(subject->server);
        view_close(subject->view);
    }
    munmap(subject->region, region_bytes(subject->lock_slots));
    if (subject->pidfd >= 0)
        close(subject->pidfd);
    if (subject->maps >= 0)
        close(subject->maps);
}

#include "runtime/outside/agent/access.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/privileges.h"
#include "runtime/outside/process/call_reader.h"

enum { NOBODY = 65534 };
enum { YAMA_DESCENDANTS = 1, YAMA_NEVER = 3 };

static bool shares_our_root(const struct remote *remote)
{
    struct stat ours, its;
    return stat("/", &ours) == 0 && fstat(remote->root, &its) == 0 && ours.st_dev == its.st_dev &&
           ours.st_ino == its.st_ino;
}

int access_reduce(struct remote *remote)
{
    struct procfs_status ours, its;
    if (!procfs_status(getpid(), &ours) || !procfs_status(remote->pid, &its))
        return ESRCH;
    bool is_root = !its.real_uid && !its.effective_uid, is_contained = !shares_our_root(remote);
    bool has_our_capabilities = !(ours.permitted_capabilities & ~its.permitted_capabilities);
    if (ours.effective_uid ? !ours.permitted_capabilities
                           : is_root && has_our_capabilities && !is_contained)
        return 0;
    /* A container's users are not those of the same number here, and root's files are root's. */
    if (is_root || is_contained)
        its = (struct procfs_status){
            .live_thread = its.live_thread, .real_uid = NOBODY, .real_gid = NOBODY};

    char line[THREAD_FILE_BYTES];
    int reader = remote->refusal ? -1 : call_reader_start(remote->calls.folder);
    int error = privileges_drop(&its);
    if (error || (error = privileges_limit(0)))
        return error;
    /* Otherwise the process's user could trace us, and so reach the reader. */
    prctl(PR_SET_DUMPABLE, 0);
    if (!thread_files_read(&remote->calls, its.live_thread, line))
        remote->call_reader = reader;
    else if (reader >= 0)
        close(reader);
    return 0;
}

const char *access_explain_refusal(pid_t pid)
{
    struct procfs_status ours, its;
    struct stat memory;
    char path[32], yama[8];
    procfs_status(getpid(), &ours);
    procfs_status(pid, &its);
    procfs_read(yama, sizeof yama, "/proc/sys/kernel/yama/ptrace_scope");
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    long scope = strtol(yama, NULL, 10);
    if (scope == YAMA_NEVER)
        return "kernel.yama.ptrace_scope is 3, so nobody may read it: start it under `gctop run`";
    if (!ours.effective_uid && !(ours.permitted_capabilities >> CAP_SYS_PTRACE & 1))
        return "gctop lacks CAP_SYS_PTRACE: run it on the host, or give its container that "
               "capability";
    if (ours.effective_uid && ours.effective_uid != its.effective_uid)
        return "it belongs to another user: run gctop as that user, or as root";
    if (ours.effective_uid && stat(path, &memory) == 0 && memory.st_uid != ours.effective_uid)
        return "it has changed its user, or is not dumpable: run gctop as root";
    if (ours.effective_uid && scope >= YAMA_DESCENDANTS)
        return "kernel.yama.ptrace_scope forbids reading it: run gctop as root, or set that to 0";
    if (ours.effective_uid)
        return "it has a group or a capability that gctop lacks: run gctop as root";
    return "a security module forbids reading it: see the audit log, or start it under `gctop run`";
}

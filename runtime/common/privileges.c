#include "runtime/common/privileges.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * Where the two differ, the real id is that of whoever ran a set-user-id program and chose its
 * arguments. But a real root with another effective id is a daemon that has stepped down.
 */
static unsigned lesser_id(unsigned real, unsigned effective)
{
    return real ? real : effective;
}

/* A user namespace can forbid setgroups altogether, even to the same list. */
static bool has_groups_of(const struct procfs_status *process)
{
    gid_t ours[PROCFS_MAX_GROUPS];
    return getgroups(PROCFS_MAX_GROUPS, ours) == (int)process->group_count &&
           memcmp(ours, process->groups, process->group_count * sizeof *ours) == 0;
}

int privileges_limit(uint64_t capabilities)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct halves[2] = {0};
    if (syscall(SYS_capget, &header, halves) != 0)
        return errno;
    for (size_t i = 0; i < 2; i++, capabilities >>= 32) {
        halves[i].effective &= capabilities;
        halves[i].permitted &= capabilities;
        halves[i].inheritable = 0;
    }
    /* Root would get them all back at an exec. */
    if (syscall(SYS_capset, &header, halves) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return errno;
    return 0;
}

int privileges_drop(const struct procfs_status *process)
{
    if (geteuid() != 0)
        return 0;
    uid_t uid = lesser_id(process->real_uid, process->effective_uid);
    gid_t gid = lesser_id(process->real_gid, process->effective_gid);
    /* Its groups are kept: a cookie or a folder may be open to it only through one of them. */
    if ((!has_groups_of(process) && setgroups(process->group_count, process->groups) != 0) ||
        setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0)
        return errno;
    /* Root in a container has fewer capabilities than we do. */
    return privileges_limit(process->permitted_capabilities);
}

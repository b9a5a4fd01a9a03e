#include "runtime/native/server/names/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * The path may be anything. So it is not opened for reading until it is known to be a plain file,
 * and a process that has dropped privileges cannot have us read what it could not.
 */
static int open_plain(const char *path, uid_t uid)
{
    struct stat info;
    char again[32];
    int found = open(path, O_PATH | O_CLOEXEC), fd = -1;
    if (found < 0)
        return -1;
    snprintf(again, sizeof again, "/proc/self/fd/%d", found);
    if (fstat(found, &info) == 0 && S_ISREG(info.st_mode) &&
        (uid == geteuid() || uid == info.st_uid || info.st_mode & S_IROTH))
        fd = open(again, O_RDONLY | O_CLOEXEC);
    close(found);
    return fd;
}

int files_open(pid_t pid, uid_t uid, const char *path, int candidate)
{
    char name[PATH_MAX];
    if (candidate == 0)
        snprintf(name, sizeof name, "/proc/%d/root/%s", pid, path);
    else if (candidate == 1)
        snprintf(name, sizeof name, "%s", path);
    else /* This outlasts a deploy that replaces the program. */
        snprintf(name, sizeof name, "/proc/%d/exe", pid);
    return open_plain(name, uid);
}

#include "runtime/probe/server/endpoint.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

int endpoint_init(struct endpoint *endpoint, pid_t pid)
{
    *endpoint = (struct endpoint){.pid = pid};
    const char *chosen = secure_getenv("GCTOP_DIR");
    if (!chosen || !*chosen)
        return 0;
    char here[PATH_MAX] = "";
    bool relative = *chosen != '/' && getcwd(here, sizeof here);
    int length = snprintf(endpoint->chosen, sizeof endpoint->chosen, "%s%s%s", here,
                          relative ? "/" : "", chosen);
    return length + snprintf(NULL, 0, "/%d.sock", pid) < SOCKET_PATH_BYTES ? 0 : -ENAMETOOLONG;
}

static void remove_if_stale(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISSOCK(info.st_mode))
        return;
    int fd = sock_connect(path);
    if (fd >= 0)
        close(fd);
    else if (errno == ECONNREFUSED)
        unlink(path);
}

/* A process that is killed, or that calls exec, leaves its socket behind. */
static void sweep(const char *folder, pid_t own_pid)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        char *suffix, path[PATH_MAX];
        long pid = strtol(entry->d_name, &suffix, 10);
        if (pid <= 0 || pid > INT_MAX || strcmp(suffix, ".sock") != 0)
            continue;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (pid == own_pid || (kill((pid_t)pid, 0) != 0 && errno == ESRCH))
            remove_if_stale(path);
    }
    closedir(entries);
}

static int listen_in(struct endpoint *endpoint, const char *folder)
{
    struct stat info;
    sweep(folder, endpoint->pid);
    snprintf(endpoint->path, sizeof endpoint->path, "%s/%d.sock", folder, endpoint->pid);
    if (!sock_adopt(&endpoint->listener, sock_bind(endpoint->path)))
        return -errno;
    if (listen(endpoint->listener.fd, 128) != 0 || lstat(endpoint->path, &info) != 0) {
        int error = errno;
        sock_close(&endpoint->listener);
        return -error;
    }
    endpoint->path_inode = info.st_ino;
    return 0;
}

static int listen_in_private(struct endpoint *endpoint, const char *folder)
{
    struct stat info;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &info) != 0)
        return -errno;
    if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() || info.st_mode & 077)
        return -EACCES;
    return listen_in(endpoint, folder);
}

/* Whether another folder could do better. It could not for a lack of descriptors or space. */
static bool is_taken(int error)
{
    return error == -EACCES || error == -EPERM || error == -EADDRINUSE;
}

static int listen_anywhere(struct endpoint *endpoint)
{
    char usual[32];
    int error = -EACCES;
    if (*endpoint->chosen && (mkdir(endpoint->chosen, 0700) == 0 || errno == EEXIST))
        error = listen_in(endpoint, endpoint->chosen);
    else if (*endpoint->chosen)
        error = -errno;
    snprintf(usual, sizeof usual, "/tmp/gctop-%u", geteuid());
    if (is_taken(error))
        error = listen_in_private(endpoint, usual);
    if (is_taken(error) && *endpoint->spare)
        error = listen_in_private(endpoint, endpoint->spare);
    if (is_taken(error)) {
        snprintf(endpoint->spare, sizeof endpoint->spare, "%s-XXXXXX", usual);
        if (mkdtemp(endpoint->spare))
            return listen_in(endpoint, endpoint->spare);
        *endpoint->spare = '\0';
    }
    return error;
}

static bool is_in_place(const struct endpoint *endpoint)
{
    struct stat info;
    return endpoint->listener.inode && lstat(endpoint->path, &info) == 0 &&
           info.st_ino == endpoint->path_inode && S_ISSOCK(info.st_mode);
}

int endpoint_maintain(struct endpoint *endpoint)
{
    if (is_in_place(endpoint) && sock_is_ours(&endpoint->listener))
        return 0;
    sock_close(&endpoint->listener);
    return listen_anywhere(endpoint);
}

void endpoint_close(struct endpoint *endpoint)
{
    if (is_in_place(endpoint))
        unlink(endpoint->path);
    sock_close(&endpoint->listener);
    if (*endpoint->spare)
        rmdir(endpoint->spare);
}

#include "runtime/probe/server/sock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static ino_t socket_inode(int fd)
{
    struct stat info;
    return fstat(fd, &info) == 0 && S_ISSOCK(info.st_mode) ? info.st_ino : 0;
}

bool sock_adopt(struct sock *sock, int fd)
{
    /* In a host that has closed a standard stream, its output would otherwise land here. */
    if (fd >= 0 && fd <= STDERR_FILENO) {
        int low = fd;
        fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    if (fd >= 0)
        fcntl(fd, F_SETFL, O_NONBLOCK);
    *sock = (struct sock){fd, fd >= 0 ? socket_inode(fd) : 0};
    return sock->inode;
}

bool sock_is_ours(const struct sock *sock)
{
    return sock->inode && socket_inode(sock->fd) == sock->inode;
}

void sock_close(struct sock *sock)
{
    if (sock_is_ours(sock))
        close(sock->fd);
    sock->inode = 0;
}

static int open_socket(const char *path, bool binding)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    /* Linux gives the file the mode of its socket, which spares a chmod by name. */
    if (binding
            ? fchmod(fd, 0600) == 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0
            : connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int sock_bind(const char *path)
{
    return open_socket(path, true);
}

int sock_connect(const char *path)
{
    return open_socket(path, false);
}

bool sock_peer_is_trusted(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 || peer.uid == geteuid());
}

#include "runtime/native/agent/process/channel.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/region.h"

/* Once the server is gone anyone can take its name, and a region shows where our code lies. */
static bool is_our_server(int fd, const struct launch *launch)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == launch->uid || peer.uid == geteuid());
}

/* Returns the connection, or -1. */
static int send_message(const struct launch *launch, int region_fd)
{
    struct sockaddr_un address;
    socklen_t size = launch_address(launch, &address);
    struct launch_message body = {.layout = REGION_LAYOUT, .secret = launch->secret};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof region_fd)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &body, .iov_len = sizeof body},
                             .msg_iovlen = 1};
    if (region_fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        rights->cmsg_len = CMSG_LEN(sizeof region_fd);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), &region_fd, sizeof region_fd);
    }

    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (connect(fd, (struct sockaddr *)&address, size) == 0 &&
                   is_our_server(fd, launch) && sendmsg(fd, &message, MSG_NOSIGNAL) > 0))
        return fd;
    close(fd);
    return -1;
}

bool channel_announce(const struct launch *launch, int region_fd)
{
    int fd = send_message(launch, region_fd);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static bool has_socket(const struct launch *launch)
{
    char path[sizeof(struct sockaddr_un)];
    const char *folder = getenv("GCTOP_DIR");
    if (folder && *folder)
        snprintf(path, sizeof path, "%s/%d.sock", folder, getpid());
    else
        snprintf(path, sizeof path, "/tmp/gctop-%u/%d.sock", launch->uid, getpid());
    return access(path, F_OK) == 0;
}

static void withdraw(const struct launch *launch, bool waits)
{
    int fd = send_message(launch, -1);
    if (fd < 0)
        return;
    if (waits || has_socket(launch))
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 1000);
    close(fd);
}

void channel_withdraw(const struct launch *launch)
{
    withdraw(launch, true);
}

void channel_forget_predecessor(const struct launch *launch)
{
    if (getpid() == launch->command || has_socket(launch))
        withdraw(launch, false);
}

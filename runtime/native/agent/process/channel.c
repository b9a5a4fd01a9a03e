#include "runtime/native/agent/process/channel.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/region.h"

enum { PATIENCE_MS = 1000 };

/* Once the server is gone anyone can take its name, and a region shows where our code lies. */
static bool is_our_server(int fd, const struct launch *launch)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == launch->uid || peer.uid == geteuid());
}

/* Returns the connection, or -1. */
static int send_message(const struct launch *launch, enum launch_order order, int region_fd)
{
    struct sockaddr_un address;
    socklen_t size = launch_address(launch, &address);
    struct launch_message body = {
        .layout = REGION_LAYOUT, .secret = launch->secret, .order = order};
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
    int fd = send_message(launch, LAUNCH_REGISTER, region_fd);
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

static void withdraw(const struct launch *launch, enum launch_order order, bool waits)
{
    int fd = send_message(launch, order, -1);
    if (fd < 0)
        return;
    if (waits || has_socket(launch))
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, PATIENCE_MS);
    close(fd);
}

int channel_ask(const struct launch *launch)
{
    return send_message(launch, LAUNCH_SEND_LOCKS, -1);
}

bool channel_receive(int fd, void *packet, size_t size)
{
    if (fd < 0)
        return false;
    if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, PATIENCE_MS) == 1 &&
        recv(fd, packet, size, 0) == (ssize_t)size)
        return true;
    close(fd);
    return false;
}

void channel_withdraw(const struct launch *launch, enum launch_order order)
{
    withdraw(launch, order, true);
}

void channel_forget_predecessor(const struct launch *launch)
{
    if (getpid() == launch->command || has_socket(launch))
        withdraw(launch, LAUNCH_WITHDRAW, false);
}

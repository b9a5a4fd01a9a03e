#include "runtime/native/server/processes/registration.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/native/region.h"

/* Anyone can connect, so a flood must not keep us from the rest of our work. */
enum { MAX_ACCEPTS = 8192 };

size_t registration_watch(const struct registration *registration, struct pollfd *fds)
{
    for (size_t i = 0; i < registration->pending_count; i++)
        fds[i] = (struct pollfd){.fd = registration->pending[i], .events = POLLIN};
    fds[registration->pending_count] =
        (struct pollfd){.fd = registration->listener, .events = POLLIN};
    return registration->pending_count + 1;
}

/* False if the agent has not sent its message yet. Otherwise the connection is closed. */
static bool read_message(struct registration *registration, int fd)
{
    struct launch_message body;
    int region_fd = -1;
    /* Room for exactly one descriptor; the kernel closes any more. */
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof region_fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &body, .iov_len = sizeof body},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_LEN(sizeof region_fd)};
    ssize_t got = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (got < 0 && errno == EAGAIN)
        return false;
    const struct cmsghdr *rights = got >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof region_fd))
        memcpy(&region_fd, CMSG_DATA(rights), sizeof region_fd);

    struct ucred sender;
    if (got == sizeof body && body.layout == REGION_LAYOUT && body.secret == registration->secret &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender}) == 0)
        registration->receive(
            registration->context,
            &(struct agent_message){
                .sender = sender, .order = body.order, .connection = fd, .region_fd = region_fd});
    if (region_fd >= 0)
        close(region_fd);
    close(fd);
    return true;
}

static void read_messages(struct registration *registration)
{
    size_t silent = 0;
    for (size_t i = 0; i < registration->pending_count; i++)
        if (!read_message(registration, registration->pending[i]))
            registration->pending[silent++] = registration->pending[i];
    registration->pending_count = silent;
}

void registration_drain(struct registration *registration)
{
    read_messages(registration);
    for (int i = 0, fd; i < MAX_ACCEPTS; i++) {
        if ((fd = accept4(registration->listener, NULL, NULL, SOCK_CLOEXEC)) < 0) {
            /* Out of descriptors, the listener stays readable. */
            if (errno != EAGAIN)
                usleep(20000);
            return;
        }
        if (registration->pending_count == MAX_PENDING) {
            close(registration->pending[0]);
            memmove(registration->pending, registration->pending + 1,
                    --registration->pending_count * sizeof fd);
        }
        registration->pending[registration->pending_count++] = fd;
        read_messages(registration);
    }
}

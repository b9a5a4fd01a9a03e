#include "runtime/native/server/intake.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Anyone can connect, so a flood must not keep us from the rest of our work. */
enum { MAX_ACCEPTS = 8192 };

size_t intake_watch(const struct intake *intake, struct pollfd *fds)
{
    for (size_t i = 0; i < intake->caller_count; i++)
        fds[i] = (struct pollfd){intake->callers[i], POLLIN};
    fds[intake->caller_count] = (struct pollfd){intake->listener, POLLIN};
    return intake->caller_count + 1;
}

/* False if the caller has not spoken yet. Otherwise the connection is closed. */
static bool hear(struct intake *intake, int fd)
{
    struct launch_message body;
    int region_fd = -1;
    /* Room for exactly one descriptor; the kernel closes any more. */
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof region_fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){&body, sizeof body},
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
    if (got == sizeof body && body.layout == LAUNCH_LAYOUT && body.secret == intake->secret &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender}) == 0)
        intake->receive(intake->context, sender, region_fd);
    if (region_fd >= 0)
        close(region_fd);
    close(fd);
    return true;
}

static void hear_callers(struct intake *intake)
{
    size_t silent = 0;
    for (size_t i = 0; i < intake->caller_count; i++)
        if (!hear(intake, intake->callers[i]))
            intake->callers[silent++] = intake->callers[i];
    intake->caller_count = silent;
}

void intake_drain(struct intake *intake)
{
    hear_callers(intake);
    for (int i = 0, fd; i < MAX_ACCEPTS; i++) {
        if ((fd = accept4(intake->listener, NULL, NULL, SOCK_CLOEXEC)) < 0) {
            /* Out of descriptors, the listener stays readable. */
            if (errno != EAGAIN)
                usleep(20000);
            return;
        }
        if (intake->caller_count == MAX_CALLERS) {
            close(intake->callers[0]);
            memmove(intake->callers, intake->callers + 1, --intake->caller_count * sizeof fd);
        }
        intake->callers[intake->caller_count++] = fd;
        hear_callers(intake);
    }
}

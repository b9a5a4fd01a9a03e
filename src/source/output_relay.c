#include "src/source/output_relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pty.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BACKLOG_BYTES = 1 << 20 };
enum { FROM_COMMAND, BACKLOG_OLDEST, BACKLOG_NEWEST, FIRST_UNUSED };

static _Noreturn void relay_output(int terminal, const int backlog[2])
{
    char bytes[PIPE_BUF], dropped[PIPE_BUF];
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(terminal, FROM_COMMAND);
    dup2(backlog[0], BACKLOG_OLDEST);
    dup2(backlog[1], BACKLOG_NEWEST);
    closefrom(FIRST_UNUSED);
    for (ssize_t size; (size = read(FROM_COMMAND, bytes, sizeof bytes)) > 0;)
        while (write(BACKLOG_NEWEST, bytes, size) < 0 && errno == EAGAIN)
            (void)!read(BACKLOG_OLDEST, dropped, sizeof dropped);
    _exit(0);
}

/* A terminal rather than a pipe, so that the command does not hold its lines back in a buffer. */
bool output_relay_start(struct output_relay *relay)
{
    int ours, backlog[2];
    struct winsize size = {.ws_row = 50, .ws_col = 160};
    if (openpty(&ours, &relay->terminal, NULL, NULL, &size) != 0)
        return false;
    fcntl(relay->terminal, F_SETFD, FD_CLOEXEC);
    relay->pid = -1;
    if (pipe2(backlog, O_CLOEXEC | O_NONBLOCK) == 0) {
        fcntl(backlog[0], F_SETPIPE_SZ, BACKLOG_BYTES);
        if ((relay->pid = fork()) == 0)
            relay_output(ours, backlog);
        relay->output = backlog[0];
        close(backlog[1]);
    }
    close(ours);
    return relay->pid > 0;
}

void output_relay_stop(struct output_relay *relay)
{
    if (relay->pid <= 0)
        return;
    kill(relay->pid, SIGKILL);
    waitpid(relay->pid, NULL, 0);
    relay->pid = 0;
}

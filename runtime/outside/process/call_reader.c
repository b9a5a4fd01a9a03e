#include "runtime/outside/process/call_reader.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/common/privileges.h"

enum { SOCKET_FD = 0, FOLDER_FD = 1, FIRST_UNUSED_FD = 2 };

static _Noreturn void serve(int socket, int task_folder)
{
    struct thread_files files = {.folder = FOLDER_FD, .name = "syscall"};
    dup2(socket, SOCKET_FD);
    dup2(task_folder, FOLDER_FD);
    closefrom(FIRST_UNUSED_FD);
    prctl(PR_SET_NAME, "gctop-reader");
    /* The file belongs to the process's user, or to root, and only its owner may read it. */
    if (privileges_limit(1 << CAP_SYS_PTRACE | 1 << CAP_DAC_READ_SEARCH) != 0)
        _exit(1);
    for (pid_t tid; recv(SOCKET_FD, &tid, sizeof tid, 0) == sizeof tid;) {
        char line[THREAD_FILE_BYTES];
        thread_files_read(&files, tid, line);
        send(SOCKET_FD, line, strlen(line) + 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

int call_reader_start(int task_folder)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0)
        serve(pair[1], task_folder);
    close(pair[1]);
    if (child > 0)
        return pair[0];
    close(pair[0]);
    return -1;
}

bool call_reader_ask(int socket, pid_t tid, char line[static THREAD_FILE_BYTES])
{
    ssize_t got = send(socket, &tid, sizeof tid, MSG_NOSIGNAL) == sizeof tid
                      ? recv(socket, line, THREAD_FILE_BYTES - 1, 0)
                      : 0;
    line[got > 0 ? got : 0] = '\0';
    return *line;
}

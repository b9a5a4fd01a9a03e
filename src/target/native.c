/* runtime/native/launch.h describes what passes between this, the agent and the server. */
#include "src/target/native.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "src/target/prefix.h"
#include "src/target/runtimes.h"

enum { LISTENER_FD = 3, COMMAND_FD = 4 };

static int listen_for_agents(uint64_t name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "gctop-native-%" PRIx64, name);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    close(fd);
    return -1;
}

/* With no stream or other descriptor of the command's, so that nobody waits for it to close one. */
static void become_server(const char *server, int listener, int command)
{
    listener = fcntl(listener, F_DUPFD, COMMAND_FD + 1);
    command = fcntl(command, F_DUPFD, COMMAND_FD + 1);
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    dup2(listener, LISTENER_FD);
    dup2(command, COMMAND_FD);
    closefrom(COMMAND_FD + 1);
    unsetenv("LD_PRELOAD");
    execl(server, server, NULL);
}

/* Through a second fork, so that the command finds no child and no SIGCHLD that it did not cause.
 */
static bool start_server(const char *server, int listener)
{
    sigset_t child_ended, before, pending;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &before);
    sigpending(&pending);
    int command = (int)syscall(SYS_pidfd_open, getpid(), 0);
    pid_t go_between = command >= 0 ? fork() : -1;
    if (go_between == 0) {
        setsid();
        if (fork() == 0)
            become_server(server, listener, command);
        _exit(0);
    }
    int error = errno;
    if (go_between > 0)
        waitpid(go_between, NULL, 0);
    if (!sigismember(&pending, SIGCHLD))
        sigtimedwait(&child_ended, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (command >= 0)
        close(command);
    errno = error;
    return go_between > 0;
}

/* Whether this very process has been through here, with the same choice of agents. */
static bool has_server(bool alone)
{
    const char *value = getenv("GCTOP_NATIVE");
    char *ours = must_format(",%x,%x,%d,", getpid(), geteuid(), alone);
    bool found = value && strstr(value, ours);
    free(ours);
    return found;
}

static void describe_launch(const uint64_t name_and_secret[2], bool alone)
{
    char *value = must_format("%" PRIx64 ",%" PRIx64 ",%x,%x,%d,", name_and_secret[0],
                              name_and_secret[1], getpid(), geteuid(), alone);
    for (const struct runtime *runtime = runtimes; runtime->name && !alone; runtime++) {
        char *agent = prefix_path("lib/gctop", runtime->agent);
        for (size_t i = 0; i < LENGTH(runtime->executables) && runtime->executables[i]; i++) {
            char *shorter = value;
            bool has_agent = access(agent, R_OK) == 0;
            value = must_format(has_agent ? "%s%s," : "%s", shorter, runtime->executables[i]);
            free(shorter);
        }
        free(agent);
    }
    setenv("GCTOP_NATIVE", value, 1);
    free(value);
}

/* Ours goes first: a lock function of the user's that did not pass the call on would hide it. */
static void preload(const char *agent)
{
    const char *name = basename(agent);
    /* LD_PRELOAD has no way to quote a space, but the search path does not split on one. */
    bool has_space = strchr(agent, ' ');
    if (has_space) {
        char *folder = must(strndup(agent, name - 1 - agent));
        runtimes_prepend("LD_LIBRARY_PATH", folder, ':');
        free(folder);
    }
    runtimes_prepend("LD_PRELOAD", has_space ? name : agent, ':');
    /* A program built with ASan refuses to start behind any preload; ours replaces no allocator. */
    runtimes_prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
}

static const char *set_up(const char *agent, const char *server, bool alone)
{
    uint64_t name_and_secret[2];
    if (strpbrk(agent, strchr(agent, ' ') ? ":;$" : ":$"))
        return "the dynamic linker cannot load from gctop's folder; install it under a plainer "
               "name";
    if (has_server(alone))
        return NULL;
    if (access(server, X_OK) != 0)
        return "libexec/gctop/native-server is missing; install gctop again";
    int listener = getentropy(name_and_secret, sizeof name_and_secret) == 0
                       ? listen_for_agents(name_and_secret[0])
                       : -1;
    if (listener < 0)
        return strerror(errno);
    describe_launch(name_and_secret, alone);
    const char *why = start_server(server, listener) ? NULL : strerror(errno);
    close(listener);
    return why;
}

void native_instrument(const char *agent, bool alone)
{
    char *server = prefix_path("libexec/gctop", "native-server");
    const char *why = set_up(agent, server, alone);
    if (why)
        fprintf(stderr, "gctop: native programs will run unwatched: %s\n", why);
    else
        preload(agent);
    free(server);
}

struct program {
    ElfW(Ehdr) header;
    char loader[256]; /* "" if it is statically linked */
    bool has_libgctop;
};

static bool read_program(const char *path, struct program *program)
{
    *program = (struct program){0};
    ElfW(Ehdr) *header = &program->header;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_elf = pread(fd, header, sizeof *header, 0) == sizeof *header &&
                  memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
    ElfW(Phdr) segment;
    for (size_t i = 0; is_elf && i < header->e_phnum &&
                       pread(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) ==
                           sizeof segment;
         i++) {
        char contents[1024] = "";
        size_t size = segment.p_filesz < sizeof contents ? segment.p_filesz : sizeof contents - 1;
        if ((segment.p_type != PT_INTERP && segment.p_type != PT_NOTE) ||
            pread(fd, contents, size, segment.p_offset) < 0)
            continue;
        if (segment.p_type == PT_INTERP)
            snprintf(program->loader, sizeof program->loader, "%s", contents);
        else
            program->has_libgctop |= memmem(contents, size, "gctop", sizeof "gctop") != NULL;
    }
    if (fd >= 0)
        close(fd);
    return is_elf;
}

static bool gains_privileges(const char *path)
{
    struct stat info;
    struct statvfs filesystem;
    if (stat(path, &info) != 0 || statvfs(path, &filesystem) != 0 || filesystem.f_flag & ST_NOSUID)
        return false;
    return (info.st_mode & S_ISUID && info.st_uid != getuid()) ||
           (info.st_mode & S_ISGID && info.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

const char *native_obstacle(const char *executable, bool *harmful)
{
    struct program theirs, ours;
    bool is_elf = read_program(executable, &theirs) && read_program("/proc/self/exe", &ours);
    if (theirs.has_libgctop)
        return NULL;
    if (gains_privileges(executable))
        return "it is setuid, setgid or has capabilities, so the dynamic linker loads no agent "
               "into it; run it as the user that it would become";
    if (!is_elf)
        return NULL;
    if (theirs.header.e_machine != ours.header.e_machine ||
        theirs.header.e_ident[EI_CLASS] != ours.header.e_ident[EI_CLASS] ||
        strstr(theirs.loader, "ld-musl")) {
        *harmful = true;
        return "it is built for another processor or C library than the agent";
    }
    /* The dynamic linker has no loader either, and can be run as a command. */
    if (!*theirs.loader && strcmp(basename(executable), basename(ours.loader)) != 0)
        return "it is statically linked, so no agent can be loaded into it; link it dynamically, "
               "or with libgctop";
    return NULL;
}

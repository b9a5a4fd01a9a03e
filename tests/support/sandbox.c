#include "tests/support/sandbox.h"

#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"

#define MUST(call) ((call) < 0 ? err(1, "sandbox: %s", #call) : (void)0)

static bool entered;

/* Returns in the child. The parent reaps whatever ends, and exits as the child does. */
static void fork_and_follow(void)
{
    pid_t child = fork();
    int status = 0;
    MUST(child);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    while (wait(&status) != child) {
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void raise_loopback(void)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    MUST(ioctl(fd, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}));
    close(fd);
}

static void mount_on_new(const char *from, const char *to, const char *type, unsigned long flags)
{
    mkdir(to, 0755);
    MUST(mount(from, to, type, flags, NULL));
}

static void show_folder(int fd, const char *to)
{
    MUST(fchdir(fd));
    mount_on_new(".", to, NULL, MS_BIND);
    close(fd);
}

static void pivot_to_overlay(void)
{
    MUST(mkdir("/tmp/upper", 0755) | mkdir("/tmp/work", 0755) | mkdir("/tmp/root", 0755));
    MUST(mount("overlay", "/tmp/root", "overlay", 0,
               "lowerdir=/,upperdir=/tmp/upper,workdir=/tmp/work"));
    mount_on_new("/dev", "/tmp/root/dev", NULL, MS_BIND | MS_REC);
    mount_on_new("/sys", "/tmp/root/sys", NULL, MS_BIND | MS_REC);
    mount_on_new("tmpfs", "/tmp/root/tmp", "tmpfs", 0);
    mount_on_new("/tmp/source", "/tmp/root/tmp/source", NULL, MS_BIND);
    mount_on_new("/tmp/build", "/tmp/root/tmp/build", NULL, MS_BIND);
    MUST(chdir("/tmp/root"));
    MUST(syscall(SYS_pivot_root, ".", "."));
    MUST(umount2(".", MNT_DETACH));
}

static void enter(bool disposable)
{
    if (unshare(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET) != 0)
        return;
    /* Twice, so that the tests are not the init of their processes. */
    fork_and_follow();
    fork_and_follow();
    raise_loopback();
    umask(022);

    /* Either may lie under the /tmp that is about to be covered. */
    const char *chosen = getenv("GCTOP_BUILD");
    int source = open(".", O_PATH), build = open(chosen ? chosen : "build", O_PATH);
    MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    MUST(mount("tmpfs", "/tmp", "tmpfs", 0, NULL));
    show_folder(source, "/tmp/source");
    show_folder(build, "/tmp/build");
    if (disposable)
        pivot_to_overlay();
    MUST(mount("proc", "/proc", "proc", 0, NULL));
    MUST(chdir("/tmp/source"));
    setenv("GCTOP_BUILD", "/tmp/build", 1);
    unsetenv("TMPDIR");
    entered = true;
}

void sandbox_enter(void)
{
    enter(false);
}

void sandbox_enter_disposable(void)
{
    enter(true);
}

void sandbox_require(void)
{
    if (entered)
        return;
    print_message("this test needs root, to make namespaces of its own\n");
    skip();
}

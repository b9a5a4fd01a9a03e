#include "tests/support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void child_release(void *thing)
{
    struct child *child = thing;
    /* The leader is reaped only here, so its group's id cannot have passed to a stranger. */
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    if (child->input >= 0)
        close(child->input);
    free(child);
}

struct child *child_adopt(pid_t pid)
{
    assert_true(pid > 0);
    struct child *child = malloc(sizeof *child);
    *child = (struct child){.pid = pid, .input = -1, .out_path = "", .err_path = ""};
    return test_defer(child_release, child);
}

/* Returns NULL in the child. */
static struct child *fork_child(void)
{
    static int serial;
    const char *out = scratch(textf("out.%d", ++serial)), *err = scratch(textf("err.%d", serial));
    int input[2];
    assert_int_equal(pipe2(input, O_CLOEXEC), 0);
    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* A shell starts its background jobs with SIGINT and SIGQUIT ignored. */
        for (int number = 1; number < 32; number++)
            signal(number, SIG_DFL);
        dup2(input[0], 0);
        dup2(open(out, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), 1);
        dup2(open(err, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), 2);
        close(input[1]);
        return NULL;
    }
    close(input[0]);
    struct child *child = child_adopt(pid);
    child->input = input[1];
    child->out_path = out;
    child->err_path = err;
    return child;
}

struct child *child_start(const char *const *argv)
{
    struct child *child = fork_child();
    if (child)
        return child;
    execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

struct child *child_fork(void (*program)(void))
{
    struct child *child = fork_child();
    if (child)
        return child;
    program();
    exit(0);
}

void child_send(struct child *child, const char *line)
{
    assert_true(dprintf(child->input, "%s\n", line) > 0);
}

bool child_ended(struct child *child)
{
    siginfo_t info = {0};
    if (!child->ended && waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid) {
        child->ended = true;
        child->status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    }
    return child->ended;
}

static void child_fail(struct child *child, const char *what)
{
    fprintf(stderr, "pid %d: %s\n-- output:\n%.4000s\n-- errors:\n%.4000s\n", child->pid, what,
            file_text(child->out_path), file_text(child->err_path));
    fail();
}

const char *child_expect(struct child *child, const char *text)
{
    for (double deadline = test_now() + 120;; usleep(10000)) {
        bool ended = child_ended(child);
        char *output = file_text(child->out_path);
        char *found = strstr(output + child->expected, text);
        char *end = found ? strchr(found, '\n') : NULL;
        if (end) {
            child->expected = end + 1 - output;
            *end = '\0';
            return found + strlen(text);
        }
        if (ended || test_now() > deadline)
            child_fail(child, textf("never printed \"%s\"", text));
    }
}

struct result child_finish(struct child *child)
{
    if (child->input >= 0)
        close(child->input);
    child->input = -1;
    for (double deadline = test_now() + 300; !child_ended(child); usleep(5000))
        if (test_now() > deadline)
            child_fail(child, "did not end");
    return (struct result){child->status, file_text(child->out_path), file_text(child->err_path)};
}

const char *child_pid(const struct child *child)
{
    return textf("%d", child->pid);
}

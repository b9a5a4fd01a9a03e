/*
 * native-server: answers monitors for every process of one `gctop run` that the native agent
 * counts, so that none of them needs a thread or a descriptor. It ends when they all have.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "runtime/native/server/heirs.h"
#include "runtime/native/server/intake.h"
#include "runtime/native/server/subject.h"

enum { LISTENER_FD = 3, COMMAND_FD = 4, MAX_SUBJECTS = 1024, SECOND_LOOK_MS = 100 };

struct family {
    struct launch launch;
    struct intake intake;
    struct subject subjects[MAX_SUBJECTS];
    size_t count;
    int signals;
    int heir; /* a pidfd of the command, and later of any descendant; -1 if none is known */
    bool looked_in_vain;
};

static void remove_subject(struct family *family, size_t index, bool exited)
{
    subject_close(&family->subjects[index], exited);
    family->subjects[index] = family->subjects[--family->count];
}

static void receive(void *context, struct ucred sender, int region_fd)
{
    struct family *family = context;
    for (size_t i = family->count; i-- > 0;)
        if (family->subjects[i].pid == sender.pid)
            remove_subject(family, i, false);
    /* Any other process that speaks up shows the command to be a wrapper, if it has no locks. */
    for (size_t i = 0; i < family->count; i++)
        family->subjects[i].has_had_children = true;
    if (region_fd >= 0 && family->count < MAX_SUBJECTS)
        family->count += subject_open(&family->subjects[family->count], sender,
                                      sender.pid == family->launch.command, region_fd);
    family->looked_in_vain = false;
}

/* Returns the milliseconds until one of them needs tending again, or -1. */
static int tend_subjects(struct family *family)
{
    int soonest_ms = -1;
    for (size_t i = family->count; i-- > 0;) {
        struct subject *subject = &family->subjects[i];
        int next_ms = subject->exit_is_known ? -1 : subject_tend(subject);
        if (next_ms < 0)
            remove_subject(family, i, subject->exit_is_known);
        else if (soonest_ms < 0 || next_ms < soonest_ms)
            soonest_ms = next_ms;
    }
    return soonest_ms;
}

/* False once we are told to end. */
static bool await_news(struct family *family, int timeout_ms)
{
    struct pollfd fds[2 + MAX_SUBJECTS + MAX_CALLERS + 1] = {{family->signals, POLLIN},
                                                             {family->heir, POLLIN}};
    struct pollfd *exits = fds + 2;
    for (size_t i = 0; i < family->count; i++)
        exits[i] = (struct pollfd){family->subjects[i].pidfd, POLLIN};
    size_t count = 2 + family->count + intake_watch(&family->intake, exits + family->count);
    poll(fds, count, timeout_ms);
    for (size_t i = 0; i < family->count; i++)
        family->subjects[i].exit_is_known |= exits[i].revents != 0;
    if (fds[1].revents) {
        close(family->heir);
        family->heir = -1;
    }
    return !fds[0].revents;
}

/* A process in the middle of an exec shows no environment, so it takes two looks to be sure. */
static bool may_have_more_to_serve(struct family *family)
{
    if (family->count || family->heir >= 0)
        return true;
    bool last_look = family->looked_in_vain;
    family->heir = heirs_find();
    family->looked_in_vain = family->heir < 0;
    return family->heir >= 0 || !last_look;
}

static int catch_signals(void)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    sigprocmask(SIG_SETMASK, &ending, NULL);
    return signalfd(-1, &ending, SFD_CLOEXEC);
}

static void settle_in(void)
{
    /* libdw would fetch missing debug files from the network, in the middle of a poll. */
    unsetenv("DEBUGINFOD_URLS");
    /* We share the program's memory limit, and debug information can be large: kill us first. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* So as not to keep a filesystem busy; but a relative GCTOP_DIR starts from where we are. */
    const char *folder = getenv("GCTOP_DIR");
    if (!folder || !*folder || *folder == '/')
        (void)!chdir("/");
}

int main(void)
{
    static struct family family = {.heir = COMMAND_FD};
    if (!launch_read(&family.launch)) {
        fputs("native-server: this is a part of `gctop run`, which starts it\n", stderr);
        return 2;
    }
    settle_in();
    family.signals = catch_signals();
    family.intake = (struct intake){LISTENER_FD, family.launch.secret, receive, &family};
    int timeout_ms;
    do {
        /* What a process said comes before its exit, though we may learn of both at once. */
        intake_drain(&family.intake);
        timeout_ms = tend_subjects(&family);
        if (!may_have_more_to_serve(&family))
            break;
    } while (await_news(&family, family.looked_in_vain ? SECOND_LOOK_MS : timeout_ms));
    while (family.count)
        remove_subject(&family, family.count - 1, false);
    return 0;
}

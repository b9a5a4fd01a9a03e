#include "tests/support/trial.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_GROWTH_KIB = 6 << 10 };

int trial_dial(const struct trial *trial)
{
    int fd;
    UNTIL((fd = client_dial(client_path(trial->host->pid))) >= 0);
    return fd;
}

int trial_hold(struct trial *trial, int fd)
{
    return trial->fds[trial->fd_count++] = fd;
}

json_t *trial_receive(int fd)
{
    static char line[1 << 20];
    for (size_t size = 0; size < sizeof line - 1;) {
        ssize_t got = recv(fd, line + size, sizeof line - 1 - size, MSG_PEEK);
        if (got < 0 && errno == EAGAIN)
            fail_msg("the agent neither answered nor hung up");
        if (got <= 0)
            return NULL;
        const char *end = memchr(line + size, '\n', got);
        size += recv(fd, line + size, end ? end + 1 - (line + size) : got, 0);
        line[size] = '\0';
        if (end)
            return at(parse_lines(line), "0");
    }
    fail_msg("the agent sent a line of over a megabyte");
    return NULL;
}

int trial_greet(const struct trial *trial)
{
    int fd = trial_dial(trial);
    assert_int_equal(number_at(trial_receive(fd), "pid"), trial->host->pid);
    return fd;
}

json_t *trial_ask(int fd, const char *poll)
{
    assert_true(dprintf(fd, "%s", poll) > 0);
    json_t *snapshot = trial_receive(fd);
    assert_true(number_at(snapshot, "uptime_ns") > 0);
    return snapshot;
}

static size_t count_entries(pid_t pid, const char *name)
{
    DIR *folder = opendir(textf("/proc/%d/%s", pid, name));
    size_t count = 0;
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void release_descriptors(void *context)
{
    struct trial *trial = context;
    while (trial->fd_count)
        close(trial->fds[--trial->fd_count]);
}

static void find_server(struct trial *trial)
{
    struct ucred peer;
    int fd = trial_greet(trial);
    assert_int_equal(getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}), 0);
    trial->server = peer.pid;
    close(fd);
}

static long memory_kib(pid_t pid)
{
    const char *status = file_text(textf("/proc/%d/status", pid));
    assert_contains(status, "RssShmem:");
    return strtol(strstr(status, "RssAnon:") + 8, NULL, 10) +
           strtol(strstr(status, "RssShmem:") + 9, NULL, 10);
}

struct usage {
    long memory_kib;
    size_t descriptors, threads;
};

static struct usage usage_of(const struct trial *trial)
{
    struct usage usage = {0};
    for (pid_t pid = trial->host->pid;; pid = trial->server) {
        usage.memory_kib += memory_kib(pid);
        usage.descriptors += count_entries(pid, "fd");
        usage.threads += count_entries(pid, "task");
        if (pid == trial->server)
            return usage;
    }
}

/* What the agent holds once it has seen the other monitors go, and switched their probes off. */
static struct usage usage_at_rest(const struct trial *trial)
{
    int fd = trial_greet(trial);
    UNTIL(!json_is_true(at(trial_ask(fd, "{\"poll\":{\"passive\":true}}\n"), "deep/on")));
    struct usage usage = usage_of(trial);
    close(fd);
    return usage;
}

static bool is_within(struct usage usage, struct usage warm)
{
    return usage.memory_kib <= warm.memory_kib + warm.memory_kib / 4 + MAX_GROWTH_KIB &&
           usage.descriptors <= warm.descriptors && usage.threads <= warm.threads;
}

/* A runtime gives memory back in its own time. */
static void assert_flat(const struct trial *trial, struct usage warm)
{
    struct usage usage;
    for (double end = test_now() + 30; !is_within(usage = usage_at_rest(trial), warm);
         usleep(100000))
        if (test_now() > end)
            fail_msg("from %ld KiB, %zu descriptors and %zu threads to %ld, %zu and %zu",
                     warm.memory_kib, warm.descriptors, warm.threads, usage.memory_kib,
                     usage.descriptors, usage.threads);
}

void trial_run(const struct steady *steady, const struct fault *fault)
{
    static struct trial trial;
    struct usage warm = {0};
    trial = (struct trial){steady, .seed = 1};
    test_defer(release_descriptors, &trial);
    setenv("GCTOP_DIR", scratch("sockets"), 1);
    /* A sanitizer would otherwise hold on to all that is freed. */
    setenv("ASAN_OPTIONS", "quarantine_size_mb=0", 1);
    if (fault->prepare)
        fault->prepare(&trial);
    trial.host = steady_start(steady, ARGV(GCTOP, "run", "--"));
    if (!fault->prepare)
        find_server(&trial);

    for (; trial.round < fault->rounds; trial.round++) {
        fault->inflict(&trial);
        if (fault->lift)
            fault->lift(&trial);
        release_descriptors(&trial);
        find_server(&trial);
        steady_watch(steady, ARGV(GCTOP, BATCH, "--deep", child_pid(trial.host)));
        if (trial.round == 0)
            warm = usage_at_rest(&trial);
    }
    assert_flat(&trial, warm);
    fault->inflict(&trial);
    steady_finish(steady, trial.host);
}

/* Every fault against every agent. tests/support/trial.h says what each must come through. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/sandbox.h"
#include "tests/support/trial.h"

enum { CROWD = TRIAL_MAX_HELD, LEAST_SERVED = 60, ENDLESS_BYTES = 64 << 20 };

#define POLL "{\"poll\":{\"deep\":true}}\n"

static void assert_serves_another(const struct trial *trial)
{
    int fd = trial_greet(trial);
    trial_ask(fd, POLL);
    close(fd);
}

static struct child *start_monitor(const struct trial *trial)
{
    return START(GCTOP, "-b", "--format", "json", "-d", "0.01", "--deep", child_pid(trial->host));
}

/* Each is killed at some moment from its start to a few samples in. */
static void kill_monitors(struct trial *trial)
{
    enum { MONITORS = 6 };
    struct child *monitors[MONITORS];
    for (size_t i = 0; i < MONITORS; i++)
        monitors[i] = start_monitor(trial);
    for (size_t i = 0; i < MONITORS; i++) {
        if (i == MONITORS / 2)
            child_expect(monitors[i], "uptime_ns");
        usleep(rand_r(&trial->seed) % 30000);
        kill(monitors[i]->pid, SIGKILL);
        assert_int_equal(child_finish(monitors[i]).status, 128 + SIGKILL);
    }
}

/* Sends polls until the socket takes no more. */
static void stuff(int fd)
{
    while (send(fd, POLL, strlen(POLL), MSG_DONTWAIT) > 0) {
    }
    assert_int_equal(errno, EAGAIN);
}

/* An agent has stopped taking polls once its unread answers fill the socket. */
static void stop_reading(struct trial *trial)
{
    int fd = trial_hold(trial, trial_greet(trial));
    trial->monitor = start_monitor(trial);
    child_expect(trial->monitor, "uptime_ns");
    kill(trial->monitor->pid, SIGSTOP);
    for (int polls = 0; poll(&(struct pollfd){fd, POLLOUT}, 1, 300) == 1; polls++) {
        assert_true(polls < 1000);
        stuff(fd);
    }
    assert_serves_another(trial);
}

static void end_stopped_monitor(struct trial *trial)
{
    kill(trial->monitor->pid, SIGKILL);
    child_finish(trial->monitor);
}

/* Those beyond an agent's limit must be told so. */
static void crowd(struct trial *trial)
{
    int served[CROWD];
    size_t count = 0;
    while (trial->fd_count < CROWD)
        trial_hold(trial, trial_dial(trial));
    for (size_t i = 0; i < CROWD; i++) {
        json_t *hello = trial_receive(trial->fds[i]);
        if (at(hello, "error"))
            assert_contains(string_at(hello, "error"), "too many monitors");
        else
            assert_true(dprintf(served[count++] = trial->fds[i], POLL) > 0);
    }
    assert_true(count >= LEAST_SERVED);
    for (size_t i = 0; i < count; i++)
        assert_true(number_at(trial_receive(served[i]), "uptime_ns") > 0);
}

/* One monitor polls as fast as it is answered, and others come and go without a word. */
static void flood(struct trial *trial)
{
    int fd = trial_hold(trial, trial_greet(trial));
    double uptime_ns = 0;
    for (double end = test_now() + 0.4; test_now() < end;) {
        stuff(fd);
        double next_ns = number_at(trial_receive(fd), "uptime_ns");
        assert_true(next_ns >= uptime_ns);
        uptime_ns = next_ns;
    }
    for (int i = 0; i < 20; i++)
        close(trial_dial(trial));
    stuff(fd);
    assert_serves_another(trial);
}

/* Whatever it is sent, an agent answers in whole JSON lines, and hangs up once we have. */
static json_t *say(const struct trial *trial, const char *bytes, size_t size)
{
    int fd = trial_greet(trial);
    json_t *last = NULL;
    send(fd, bytes, size, 0);
    shutdown(fd, SHUT_WR);
    for (json_t *line; (line = trial_receive(fd));)
        last = line;
    close(fd);
    return last;
}

static void send_rubbish(struct trial *trial)
{
    static const char *const refused[] = {"GET / HTTP/1.1\r\n\r\n", "{\"poll\":\n", "\xff\xfe\n",
                                          "{\"poll\":{\"select\":[{\"table\":\"heaps\n"};
    static const char *const odd[] = {
        "{\"poll\":{\"select\":[{\"table\":\"locks\",\"limit\":-1e999,\"sort\":7}]}}\n",
        "{\"poll\":{\"detail\":{\"table\":\"threads\",\"id\":\"%s%n\\u0000\\ud800\"}}}\n",
        "{\"poll\":{\"detail\":{\"table\":\"heaps\",\"id\":\"<0.99999999999.0>\"}}}\n",
        "{\"poll\":{\"detail\":{\"table\":\"locks\",\"class\":\"\",\"id\":\"\"}}}\n",
        "{\"poll\":{\"since\":99999999999999999999999,\"select\":{}}}\n",
        "{\"poll\":{\"cut off"};
    static char bytes[60000];
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_true(*string_at(say(trial, refused[i], strlen(refused[i])), "error"));
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
        say(trial, odd[i], strlen(odd[i]));

    int start = sprintf(bytes, "{\"poll\":{\"x\":");
    memset(bytes + start, '[', sizeof bytes - start);
    bytes[sizeof bytes - 1] = '\n';
    assert_true(*string_at(say(trial, bytes, sizeof bytes), "error"));
    for (int turn = 0; turn < 10; turn++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)rand_r(&trial->seed);
        assert_true(*string_at(say(trial, bytes, sizeof bytes), "error"));
    }
}

static void send_endless_line(struct trial *trial)
{
    static char bytes[1 << 16];
    int fd = trial_hold(trial, trial_greet(trial));
    memset(bytes, " 1\"{"[trial->round % 4], sizeof bytes);
    for (size_t sent = 0; send(fd, bytes, sizeof bytes, 0) > 0; sent += sizeof bytes)
        assert_true(sent < ENDLESS_BYTES);
    assert_contains(string_at(trial_receive(fd), "error"), "64 KiB");
    /* And one that stays just short of the limit, for ever. */
    assert_true(send(trial_hold(trial, trial_greet(trial)), bytes, sizeof bytes - 1, 0) > 0);
}

/* A monitor that is connected stays so. */
static void remove_folder(struct trial *trial)
{
    int fd = trial_hold(trial, trial_greet(trial));
    UNTIL(RUN("rm", "-r", getenv("GCTOP_DIR")).status == 0);
    trial_ask(fd, POLL);
}

/* To a process, a limit at its first free descriptor is the same as having used them all. */
static void limit_descriptors(pid_t pid, struct rlimit files)
{
    char link;
    files.rlim_cur = 0;
    while (readlink(textf("/proc/%d/fd/%d", pid, (int)files.rlim_cur), &link, 1) == 1)
        files.rlim_cur++;
    assert_int_equal(prlimit(pid, RLIMIT_NOFILE, &files, NULL), 0);
}

/* Nobody has watched before the first time, so the probes have to start without any. */
static void exhaust_descriptors(struct trial *trial)
{
    int fd = trial_hold(trial, trial_greet(trial));
    assert_int_equal(prlimit(trial->server, RLIMIT_NOFILE, NULL, &trial->files), 0);
    limit_descriptors(trial->server, trial->files);
    if (trial->server != trial->host->pid)
        limit_descriptors(trial->host->pid, trial->files);
    trial_hold(trial, trial_dial(trial));
    for (double end = test_now() + 0.6; test_now() < end; usleep(50000))
        trial_ask(fd, POLL);
}

/* The monitor that was kept waiting gets its turn. */
static void restore_descriptors(struct trial *trial)
{
    assert_int_equal(prlimit(trial->server, RLIMIT_NOFILE, &trial->files, NULL), 0);
    assert_int_equal(prlimit(trial->host->pid, RLIMIT_NOFILE, &trial->files, NULL), 0);
    assert_int_equal(number_at(trial_receive(trial->fds[1]), "pid"), trial->host->pid);
}

static void fill(void)
{
    static const char block[4096];
    for (int i = 0, fd; (fd = creat(textf("%s/filler.%d", getenv("GCTOP_DIR"), i), 0600)) >= 0;
         i++) {
        while (write(fd, block, sizeof block) > 0) {
        }
        close(fd);
    }
    assert_int_equal(errno, ENOSPC);
}

static void unmount(void *folder)
{
    umount2(folder, MNT_DETACH);
}

/* The program starts with no room for its socket. */
static void mount_full_tmpfs(struct trial *trial UNUSED)
{
    char *folder = textf("%s", getenv("GCTOP_DIR"));
    sandbox_require();
    assert_int_equal(RUN("mkdir", folder).status, 0);
    assert_int_equal(mount("tmpfs", folder, "tmpfs", 0, "size=64k,nr_inodes=8,mode=700"), 0);
    test_defer(unmount, folder);
    fill();
}

/* A file takes the room that the socket had. The first time, the disk is full already. */
static void fill_tmpfs(struct trial *trial)
{
    const char *path = client_path(trial->host->pid);
    int fd = trial->round ? trial_hold(trial, trial_greet(trial)) : -1;
    do
        fill();
    while (unlink(path) == 0);
    /* Long enough for an agent to try to bind. */
    for (double end = test_now() + 1.1; test_now() < end; usleep(100000))
        if (fd >= 0)
            trial_ask(fd, POLL);
    assert_false(child_ended(trial->host));
}

static void empty_tmpfs(struct trial *trial UNUSED)
{
    assert_int_equal(RUN("sh", "-c", "rm \"$GCTOP_DIR\"/filler.*").status, 0);
}

#define FAULT(name, ...)                                                                           \
    static void name(void **state)                                                                 \
    {                                                                                              \
        trial_run(*state, &(struct fault){__VA_ARGS__});                                           \
    }

FAULT(monitors_killed_at_random, 4, kill_monitors)
FAULT(a_monitor_stops_reading, 2, stop_reading, .lift = end_stopped_monitor)
FAULT(a_hundred_monitors_at_once, 3, crowd)
FAULT(a_flood_of_polls, 3, flood)
FAULT(rubbish, 4, send_rubbish)
FAULT(endless_lines, 4, send_endless_line)
FAULT(the_socket_folder_removed, 2, remove_folder)
FAULT(descriptors_exhausted, 2, exhaust_descriptors, .lift = restore_descriptors)
FAULT(a_full_tmpfs, 2, fill_tmpfs, mount_full_tmpfs, empty_tmpfs)

/* Each attach is left to finish or fail by itself, beside the next one. */
static void monitors_killed_as_they_attach(void **state)
{
    sandbox_require();
    setenv("HOME", scratch(""), 1);
    struct trial trial = {*state, steady_start_attachable(*state, NULL), .seed = 1};
    for (int round = 0; round < 3; round++)
        kill_monitors(&trial);
    steady_watch(*state, ARGV(GCTOP, BATCH, "--deep", child_pid(trial.host)));
    steady_finish(*state, trial.host);
}

int main(void)
{
    sandbox_enter();
    const struct CMUnitTest tests[] = {
        STEADY_TESTS(monitors_killed_at_random),
        STEADY_TEST(monitors_killed_as_they_attach, AGENT_ERLANG, "erlang"),
        STEADY_TEST(monitors_killed_as_they_attach, AGENT_JVM, "jvm"),
        STEADY_TESTS(a_monitor_stops_reading),
        STEADY_TESTS(a_hundred_monitors_at_once),
        STEADY_TESTS(a_flood_of_polls),
        STEADY_TESTS(rubbish),
        STEADY_TESTS(endless_lines),
        STEADY_TESTS(the_socket_folder_removed),
        STEADY_TESTS(descriptors_exhausted),
        STEADY_TESTS(a_full_tmpfs),
    };
    return RUN_TESTS(tests);
}

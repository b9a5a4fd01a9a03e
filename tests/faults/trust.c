/* What one user cannot do to another's program, or to a monitor that root runs. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/probe/server/sock.h"
#include "tests/support/sandbox.h"
#include "tests/support/steady.h"

#define USUAL_FOLDER "/tmp/gctop-65534"
#define HOME "/tmp/t-home"
#define VAULT "/tmp/t-vault" /* root's alone */

static void run_as(uid_t uid, const char *script)
{
    const char *id = textf("%u", uid);
    struct result result =
        RUN("setpriv", "--reuid", id, "--regid", id, "--clear-groups", "sh", "-ec", script);
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
}

#define ROOT_DOES(script) run_as(0, script)
#define USER_DOES(script) run_as(USER_UID, script)
#define STRANGER_DOES(script) run_as(STRANGER_UID, script)

/* The sandbox's /tmp lasts from test to test. */
static void begin(void)
{
    sandbox_require();
    unsetenv("GCTOP_DIR");
    unsetenv("XDG_CONFIG_HOME");
    setenv("HOME", HOME, 1);
    ROOT_DOES("rm -rf /tmp/gctop-* /tmp/t-* /tmp/.*_pid*; mkdir -m 700 " VAULT);
    USER_DOES("mkdir -m 700 " HOME);
}

static struct child *start_as_user(const struct steady *steady)
{
    return steady_start(steady, ARGV(AS(USER_UID), GCTOP, "run", "--"));
}

static bool is_socket(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 && S_ISSOCK(info.st_mode);
}

static const char *await_socket(const char *folder, const struct child *host)
{
    const char *path = textf("%s/%d.sock", folder, host->pid);
    UNTIL(is_socket(path));
    return path;
}

/* Naming an agent rules out the view from outside. A JVM would still give its counters. */
static bool agent_answers(const struct child *host)
{
    struct result result =
        RUN(GCTOP, "-b", "-n1", "--format=json", "--no-inject", "--agent=native", child_pid(host));
    return result.status == 0 && !strstr(result.out, "Needs the agent");
}

/* By its own user and by root. */
static void assert_watched(const struct steady *steady, const struct child *host)
{
    UNTIL(agent_answers(host));
    steady_watch(steady, ARGV(AS(USER_UID), GCTOP, BATCH, "--deep", child_pid(host)));
    steady_watch(steady, ARGV(GCTOP, BATCH, "--deep", child_pid(host)));
}

static void assert_refused(struct result result, const char *why)
{
    assert_int_equal(result.status, 1);
    assert_string_equal(result.out, "");
    assert_contains(result.err, why);
}

static void close_descriptor(void *fd)
{
    close((int)(intptr_t)fd);
}

static int close_later(int fd)
{
    assert_true(fd >= 0);
    test_defer(close_descriptor, (void *)(intptr_t)fd);
    return fd;
}

/* A socket that nobody answers, listening with the rights of that user. */
static int listen_as(uid_t uid, const char *path)
{
    assert_int_equal(seteuid(uid), 0);
    int fd = sock_bind(path), error = listen(fd, 64);
    assert_int_equal(seteuid(0) | error | chmod(path, 0777), 0);
    return close_later(fd);
}

static void assert_untouched(int fd)
{
    assert_int_equal(poll(&(struct pollfd){fd, POLLIN}, 1, 0), 0);
}

static void a_stranger_cannot_read(void **state)
{
    begin();
    struct child *host = start_as_user(*state);
    const char *path = await_socket(USUAL_FOLDER, host);
    struct stat info;
    assert_int_equal(stat(USUAL_FOLDER, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0700);
    assert_refused(RUN(AS(STRANGER_UID), GCTOP, "-b", "-n1", "--agent", "native", child_pid(host)),
                   "no permission");
    assert_refused(RUN(AS(STRANGER_UID), GCTOP, "-b", "-n1", path), "no permission");

    /* The agent's own check holds when the modes do not. */
    USER_DOES(textf("chmod 777 " USUAL_FOLDER " %s", path));
    assert_refused(RUN(AS(STRANGER_UID), GCTOP, "-b", "-n1", path), "only its own user and root");
    assert_watched(*state, host);
    steady_finish(*state, host);
}

static void a_stranger_holds_the_folder_name(void **state)
{
    static const char *const ways[] = {"mkdir -m 777 " USUAL_FOLDER, "touch " USUAL_FOLDER,
                                       "ln -s " HOME " " USUAL_FOLDER};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        begin();
        STRANGER_DOES(ways[i]);
        struct child *host = start_as_user(*state);
        assert_watched(*state, host);
        assert_false(is_socket(textf(USUAL_FOLDER "/%d.sock", host->pid)));
        assert_false(is_socket(textf(HOME "/%d.sock", host->pid)));
        steady_finish(*state, host);
    }
}

/* As it can once a tmp cleaner has been by. */
static void a_stranger_takes_the_folder_name_later(void **state)
{
    begin();
    struct child *host = start_as_user(*state);
    const char *path = await_socket(USUAL_FOLDER, host);
    STRANGER_DOES("mkdir -m 777 /tmp/t-theirs");
    int impostor = listen_as(STRANGER_UID, textf("/tmp/t-theirs/%d.sock", host->pid));
    assert_int_equal(renameat2(AT_FDCWD, "/tmp/t-theirs", AT_FDCWD, USUAL_FOLDER, RENAME_EXCHANGE),
                     0);
    ROOT_DOES("rm -r /tmp/t-theirs");
    assert_watched(*state, host);
    steady_finish(*state, host);

    /* A monitor may have called, to learn who listens. It sent nothing. */
    char byte;
    for (int fd; (fd = accept(impostor, NULL, NULL)) >= 0; close(fd))
        assert_int_equal(recv(fd, &byte, 1, MSG_DONTWAIT), 0);
    assert_true(is_socket(path));
}

static void a_stranger_holds_the_chosen_folder(void **state)
{
    begin();
    STRANGER_DOES("mkdir -m 700 /tmp/t-chosen");
    setenv("GCTOP_DIR", "/tmp/t-chosen", 1);
    struct child *host = start_as_user(*state);
    assert_watched(*state, host);
    steady_finish(*state, host);
}

static void a_stranger_takes_the_socket_name_in_a_shared_folder(void **state)
{
    begin();
    ROOT_DOES("mkdir -m 1777 /tmp/t-shared");
    setenv("GCTOP_DIR", "/tmp/t-shared", 1);
    struct child *host = start_as_user(*state);
    const char *path = await_socket("/tmp/t-shared", host);
    listen_as(STRANGER_UID, "/tmp/t-shared/theirs");
    assert_int_equal(rename("/tmp/t-shared/theirs", path), 0);
    assert_watched(*state, host);
    steady_finish(*state, host);
}

/* The kernel goes on listing a socket under its old path, whatever is put there afterwards. */
static void root_follows_no_link_to_a_socket(void **state UNUSED)
{
    begin();
    struct child *host = START(AS(USER_UID), "sh", "-c", "echo ready; read -r line");
    child_expect(host, "ready");
    const char *name = textf("%d.sock", host->pid);
    /* Renamed, so that only a link leads to it. */
    int vault = listen_as(0, VAULT "/socket");
    assert_int_equal(rename(VAULT "/socket", textf(VAULT "/%s", name)), 0);
    USER_DOES("mkdir " HOME "/a " HOME "/b");
    listen_as(USER_UID, textf(HOME "/a/%s", name));
    listen_as(USER_UID, textf(HOME "/b/%s", name));
    USER_DOES(textf("cd " HOME "; ln -sf " VAULT "/%s a; rm -r b; ln -s " VAULT " b", name));

    assert_refused(RUN(GCTOP, "-b", "-n1", "--agent", "native", child_pid(host)),
                   "has no gctop agent");
    assert_int_equal(RUN(GCTOP, "list").status, 0);
    assert_untouched(vault);
}

/* Such as a deploy's `current`, or /var/run before a server that stays root. */
static void honest_links_are_followed(void **state UNUSED)
{
    const struct steady *steady = &steadies[AGENT_NATIVE];
    begin();
    USER_DOES("ln -s " HOME " /tmp/t-users");
    setenv("GCTOP_DIR", "/tmp/t-users", 1);
    assert_watched(steady, start_as_user(steady));

    ROOT_DOES("ln -s " VAULT " /tmp/t-roots");
    setenv("GCTOP_DIR", "/tmp/t-roots/./", 1);
    struct child *host = steady_start(steady, ARGV(GCTOP, "run", "--", AS(USER_UID)));
    await_socket(VAULT, host);
    UNTIL(agent_answers(host));
}

static void root_follows_no_link_to_a_cookie(void **state UNUSED)
{
    const struct steady *steady = &steadies[AGENT_ERLANG];
    begin();
    struct child *host = steady_start_attachable(steady, ARGV(AS(USER_UID)));
    const char *cookie = VAULT "/cookie";
    file_write(cookie, file_text(HOME "/.erlang.cookie"));
    USER_DOES(textf("ln -sf %s ~/.erlang.cookie", cookie));
    assert_refused(RUN(GCTOP, "-b", "-n1", "--agent", "erlang", child_pid(host)),
                   "found no cookie");
    /* It was the right one. */
    steady_watch(steady, ARGV(GCTOP, BATCH, "--cookie-file", cookie, child_pid(host)));
    steady_finish(steady, host);
}

/* Its counters are still shown, as they need no attach. */
static void root_follows_no_link_at_a_jvm(void **state UNUSED)
{
    const struct steady *steady = &steadies[AGENT_JVM];
    begin();
    struct child *host = steady_start_attachable(steady, ARGV(AS(USER_UID)));
    const char *const *monitor = ARGV(GCTOP, "-b", "-n1", "--format=json", child_pid(host));
    int vault = listen_as(0, VAULT "/socket");

    STRANGER_DOES(textf("ln -s " VAULT "/socket /tmp/.java_pid%d", host->pid));
    assert_contains(child_finish(child_start(monitor)).out, "Needs the agent");
    ROOT_DOES("rm /tmp/.java_pid*");
    USER_DOES(textf("ln -s " VAULT "/made /tmp/.attach_pid%d", host->pid));
    assert_contains(child_finish(child_start(monitor)).out, "Needs the agent");

    assert_int_equal(access(VAULT "/made", F_OK), -1);
    assert_untouched(vault);
    steady_finish(steady, host);
}

/* Plants a file under every name that gctop loads or runs, and reports any that is opened. */
static int plant_code(const char *folder)
{
    const char *script = "cd \"$0\"; find lib libexec ! -type d -printf '%p\\n%f\\n'; "
                         "ldd bin/gctop libexec/gctop/* 2>&1 | awk '/=>/ {print $1}'; "
                         "echo gctop_agent.beam";
    const char *names = RUN("sh", "-c", script, built("")).out;
    assert_contains(names, "libexec/gctop/native-server\n");
    int watcher = close_later(inotify_init1(IN_CLOEXEC));
    file_write("/tmp/t-names", names);
    STRANGER_DOES(textf("cd %s; mkdir -p bin lib/gctop/ruby libexec/gctop; "
                        "while read -r name; do echo : >$name; chmod 755 $name; done </tmp/t-names",
                        folder));
    for (char *rest = textf("%s", names), *name; *(name = strsep(&rest, "\n"));)
        assert_true(inotify_add_watch(watcher, textf("%s/%s", folder, name), IN_OPEN) >= 0);
    return watcher;
}

static void root_starts_a_program_in_a_strangers_folder(void **state)
{
    begin();
    STRANGER_DOES("mkdir /tmp/t-theirs");
    int watcher = plant_code("/tmp/t-theirs");
    struct child *host =
        steady_start(*state, ARGV("env", "-C", "/tmp/t-theirs", GCTOP, "run", "--"));
    await_socket("/tmp/gctop-0", host);
    steady_watch(*state,
                 ARGV("env", "-C", "/tmp/t-theirs", GCTOP, BATCH, "--deep", child_pid(host)));
    steady_finish(*state, host);
    assert_untouched(watcher);
}

/* Every path in the program's environment leads to the planted files. */
static void root_attaches_to_a_strangers_program(void **state)
{
    begin();
    STRANGER_DOES("mkdir /tmp/t-theirs");
    struct child *host =
        steady_start_attachable(*state, ARGV(AS(STRANGER_UID), "env", "-C", "/tmp/t-theirs",
                                             "HOME=/tmp/t-theirs", "LD_LIBRARY_PATH=/tmp/t-theirs",
                                             textf("PATH=/tmp/t-theirs:%s", getenv("PATH"))));
    int watcher = plant_code("/tmp/t-theirs");
    steady_watch(*state, ARGV(GCTOP, BATCH, "--deep", child_pid(host)));
    steady_finish(*state, host);
    assert_untouched(watcher);
}

int main(void)
{
    sandbox_enter();
    const struct CMUnitTest tests[] = {
        STEADY_TESTS(a_stranger_cannot_read),
        STEADY_TESTS(a_stranger_holds_the_folder_name),
        STEADY_TESTS(a_stranger_takes_the_folder_name_later),
        STEADY_TESTS(a_stranger_holds_the_chosen_folder),
        STEADY_TESTS(a_stranger_takes_the_socket_name_in_a_shared_folder),
        TEST(root_follows_no_link_to_a_socket),
        TEST(honest_links_are_followed),
        TEST(root_follows_no_link_to_a_cookie),
        TEST(root_follows_no_link_at_a_jvm),
        STEADY_TESTS(root_starts_a_program_in_a_strangers_folder),
        STEADY_TEST(root_attaches_to_a_strangers_program, AGENT_ERLANG, "erlang"),
        STEADY_TEST(root_attaches_to_a_strangers_program, AGENT_JVM, "jvm"),
    };
    return RUN_TESTS(tests);
}

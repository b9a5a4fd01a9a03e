/*
 * Installs the last commit in both ways, and uses what was installed. The tests run in order, on
 * an overlay that is thrown away, so the machine stays as it was.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/sandbox.h"
#include "tests/support/steady.h"

#define SPACED_PREFIX "/opt/my tools"
#define FIND_OURS "find /usr /etc /opt -maxdepth 4 -iname '*gctop*' | sort"

static char files_before[1 << 16];

/* Its output; the test fails unless every command succeeds. */
static const char *shell(const char *script)
{
    struct child *child = START("bash", "-ec", textf("exec </dev/null\n%s", script));
    /* A whole build can take longer than RUN waits. tests/run sets the limit. */
    while (!child_ended(child))
        usleep(10000);
    struct result result = child_finish(child);
    if (result.status != 0) {
        fprintf(stderr, "%s\n%s%s", script, result.out, result.err);
        fail();
    }
    return result.out;
}

/* As a user's shell would be: it knows nothing of the make that started this. */
static void begin(const char *prefix)
{
    sandbox_require();
    const char *path = textf("%s/bin:/usr/sbin:/usr/bin:/sbin:/bin", prefix);
    clearenv();
    setenv("PATH", path, 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    setenv("HOME", "/tmp/home", 1);
    setenv("GCTOP_BUILD", "/tmp/build", 1);
    setenv("installed", prefix, 1);
}

static void watch_as(const char *user, const struct steady *steady)
{
    const char *uid = textf("--reuid=%s", user), *gid = textf("--regid=%s", user);
#define AS_THEM "setpriv", uid, gid, "--clear-groups"
    shell(textf("rm -rf ~; install -d -o %s ~", user));
    struct child *host = steady_start(steady, ARGV(AS_THEM, "gctop", "run", "--"));
    UNTIL(access(textf("/tmp/gctop-%s/%d.sock", user, host->pid), F_OK) == 0);
    steady_watch(steady, ARGV(AS_THEM, "gctop", BATCH, "--deep", child_pid(host)));
    steady_finish(steady, host);
    if (steady != &steadies[AGENT_ERLANG] && steady != &steadies[AGENT_JVM])
        return;
    host = steady_start_attachable(steady, ARGV(AS_THEM));
    steady_watch(steady, ARGV(AS_THEM, "gctop", BATCH, "--deep", child_pid(host)));
    steady_finish(steady, host);
}

static void assert_demo_runs(struct result demo)
{
    json_t *sample = at(parse_lines(demo.out), "-1");
    assert_int_equal(demo.status, 0);
    assert_string_equal(string_at(sample, "target/runtime"), "example");
    assert_true(number_at(sample, "heaps/0/heap_bytes") > 0);
}

static void it_watches_every_runtime(void **state)
{
    begin(*state);
    assert_string_equal(shell("command -v gctop"), textf("%s/bin/gctop\n", (char *)*state));
    assert_demo_runs(RUN("gctop", "demo", BATCH, "-n", "2"));
    assert_demo_runs(RUN(AS(USER_UID), "gctop", "demo", BATCH, "-n", "2"));
    for (enum agent_id id = AGENT_ERLANG; id < AGENT_COUNT; id++) {
        watch_as("0", &steadies[id]);
        watch_as(textf("%d", USER_UID), &steadies[id]);
    }
}

static void it_exports(void **state)
{
    begin(*state);
    START("gctop", "export", "--listen", "127.0.0.1:9479");
    steady_start(&steadies[AGENT_RUBY], ARGV("gctop", "run", "--"));
    UNTIL(strstr(RUN("curl", "-s", "http://127.0.0.1:9479/metrics").out, "runtime=\"ruby\""));
}

static void a_program_links_the_library(void **state)
{
    begin(*state);
    setenv("PKG_CONFIG_PATH", textf("%s/lib/pkgconfig", (char *)*state), 1);
    assert_string_equal(shell("pkg-config --modversion gctop"), GCTOP_VERSION "\n");
    shell("cc='cc tests/workloads/probe/steady.c -o'\n"
          "eval \"$cc /tmp/shared $(pkg-config --cflags --libs gctop)\"\n"
          "eval \"$cc /tmp/static -static $(pkg-config --static --cflags --libs gctop)\"");
    assert_contains(shell("ldd /tmp/shared"), "libgctop.so.0 => /");
    assert_lacks(shell("readelf -d /tmp/static"), "NEEDED");
    shell("sed -n '/^#include <gctop.h>/,/^}/p' man/libgctop.3 >/tmp/toy.c\n"
          "eval \"cc /tmp/toy.c -o /tmp/toy $(pkg-config --cflags --libs gctop)\"");
    assert_contains(RUN("gctop", BATCH, "--", "/tmp/toy").out, "symbol table");

    for (const char *const *path = ARGV("/tmp/shared", "/tmp/static"); *path; path++) {
        struct child *host = START(*path);
        child_expect(host, "ready");
        steady_watch(&steadies[AGENT_PROBE], ARGV("gctop", BATCH, child_pid(host)));
        assert_int_equal(child_finish(host).status, 7);
    }
}

static void the_manual_is_found(void **state)
{
    begin(*state);
    const char *pages = shell("man -w 1 gctop; man -w 3 libgctop; man -w 7 gctop-protocol");
    assert_contains(pages, textf("%s/share/man/man1/gctop.1", (char *)*state));
    assert_contains(pages, textf("%s/share/man/man3/libgctop.3", (char *)*state));
    assert_contains(pages, textf("%s/share/man/man7/gctop-protocol.7", (char *)*state));
}

/* Each is typed, with a Tab after it, at a real prompt. The shell must make it the second text. */
static void completion_works(void **state)
{
    static const char *const shells[] = {"bash", "zsh"};
    begin(*state);
    struct child *host = steady_start(&steadies[AGENT_NATIVE], ARGV("gctop", "run", "--"));
    UNTIL(access(textf("/tmp/gctop-0/%d.sock", host->pid), F_OK) == 0);
    const char *const cases[][2] = {
        {"dem", "demo"},
        {"--no-inj", "--no-inject"},
        {"demo --proc", "demo --processes"},
        {"list --proc", "list --proc"},
        {"-b --format j", "-b --format json"},
        {"-b --format=c", "-b --format=csv"},
        {"--group ow", "--group owner"},
        {"--pane thr", "--pane threads"},
        {"run --agent nat", "run --agent native"},
        {"-o LICE", "-o LICENSE"},
        {"-d 2 LICE", "-d 2 LICENSE"},
        {"run -- pkg-conf", "run -- pkg-config"},
        {textf("-b %d", host->pid / 10), textf("-b %d", host->pid)},
    };
    file_write("/tmp/bashrc", ". /usr/share/bash-completion/bash_completion\n");
    file_write("/tmp/.zshrc", "fpath+=(\"$installed/share/zsh/site-functions\")\n"
                              "autoload compinit; compinit -D; bindkey -e\n");
    setenv("XDG_DATA_DIRS", textf("%s/share", (char *)*state), 1);
    setenv("ZDOTDIR", "/tmp", 1);
    setenv("TERM", "dumb", 1);
    for (size_t i = 0; i < sizeof shells / sizeof *shells; i++) {
        struct child *terminal =
            START("script", "-qefc", i ? "zsh" : "bash --rcfile /tmp/bashrc", "/dev/null");
        child_send(terminal, "show() { echo \"<$*>\"; }; show started");
        child_expect(terminal, "<started>");
        for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
            /* Ctrl-A goes to the start of the line. */
            child_send(terminal, textf("gctop %s\t\001show ", cases[k][0]));
            assert_string_equal(child_expect(terminal, "<gctop "), textf("%s>\r", cases[k][1]));
        }
    }
}

static void the_release_builds_into_clean_packages(void **state UNUSED)
{
    begin("/usr");
    /* Without that file, dpkg does not wait for the index of every manual page. */
    shell("rm -f /var/lib/man-db/auto-update; dpkg --purge gctop libgctop-dev libgctop0");
    /* Under sudo, the checkout is another user's. */
    shell("git config --system --add safe.directory '*'");
    snprintf(files_before, sizeof files_before, "%s", shell(FIND_OURS));
    shell("make dist BUILD=/tmp/dist; cd /tmp/dist; tar xf gctop-" GCTOP_VERSION ".tar.gz\n"
          "make -C gctop-" GCTOP_VERSION " deb CC=gcc WERROR=1\n"
          "mkdir /tmp/packages; mv gctop-*/build/deb/* /tmp/packages; rm -r /tmp/dist");
    assert_string_equal(
        shell(
            "for package in $(sed -n 's/^\\(demo\\|all\\): //p' {scripts,runtime/*}/packages); do\n"
            "    grep -q \"^ $package[ ,]\" packaging/debian/control || echo -n \"$package \"\n"
            "done"),
        "gcc libc6-dev binutils "); /* what Build-Depends may take for granted */
    shell("lintian --fail-on error,warning /tmp/packages/*.deb");
    shell("dpkg -i /tmp/packages/*.deb");
    assert_string_equal(shell("dpkg-query -W -f 'gctop ${Version}\\n' gctop"),
                        shell("gctop --version"));
}

static void purging_leaves_nothing(void **state UNUSED)
{
    begin("/usr");
    shell("dpkg --purge gctop libgctop-dev libgctop0");
    assert_string_equal(shell(FIND_OURS), files_before);
}

#define MAKE "make -s -C /tmp/clone -j $(nproc) CC=clang CFLAGS=-O0 WERROR=1 "

static void a_clone_builds_without_the_toolchains(void **state UNUSED)
{
    begin("/tmp/clone/build");
    shell("git clone -q file:///tmp/source /tmp/clone");
    const char *said =
        shell("unshare -m sh -ec '"
              "for folder in /usr/lib/erlang /usr/lib/jvm /usr/include/elfutils; do\n"
              "    mount -t tmpfs none $folder\n"
              "done\n"
              "for file in $(pkg-config --path libdw libmicrohttpd); do\n"
              "    mount --bind /dev/null $file\n"
              "done\n" MAKE "' 2>&1 | "
              "cut -d : -f 1");
    assert_string_equal(
        said,
        "The outside agent is left out\nThe Prometheus exporter is left out\n"
        "The Erlang agent is left out\nThe JVM agent is left out\nThe native agent is left out\n");
    assert_demo_runs(RUN("gctop", "demo", BATCH, "-n", "2"));
    watch_as("0", &steadies[AGENT_RUBY]);
    assert_contains(RUN("gctop", "run", "--agent", "jvm", "--", "true").err, "is not installed");
}

static void it_installs_where_it_is_told(void **state UNUSED)
{
    begin("/nowhere");
    assert_contains(RUN("sh", "-c", MAKE "install 'PREFIX=~/here'").err, "must be absolute");
    shell(MAKE "install 'DESTDIR=/tmp/the stage' PREFIX=/usr LIBDIR=/usr/lib64");
    assert_contains(file_text("/tmp/the stage/usr/lib64/pkgconfig/gctop.pc"),
                    "libdir=/usr/lib64\n");
    assert_string_equal(shell(FIND_OURS), files_before);
    shell(MAKE "uninstall 'DESTDIR=/tmp/the stage' PREFIX=/usr LIBDIR=/usr/lib64");
    assert_string_equal(shell("find '/tmp/the stage' ! -type d -o -name '*gctop*'"), "");

    /* Root's umask must not keep other users out. */
    shell("umask 077; " MAKE "install 'PREFIX=" SPACED_PREFIX "'; rm -rf /tmp/clone");
}

static void uninstalling_leaves_nothing(void **state UNUSED)
{
    begin("/nowhere");
    shell("git clone -q file:///tmp/source /tmp/clone\n" MAKE "uninstall 'PREFIX=" SPACED_PREFIX
          "'");
    assert_string_equal(shell("find '" SPACED_PREFIX "' ! -type d"), "");
    assert_string_equal(shell(FIND_OURS), files_before);
}

#define USE(function, prefix)                                                                      \
    {                                                                                              \
#function " in " prefix, function, test_setup, test_teardown, prefix                       \
    }
#define USES(prefix)                                                                               \
    USE(it_watches_every_runtime, prefix), USE(a_program_links_the_library, prefix),               \
        USE(it_exports, prefix), USE(the_manual_is_found, prefix), USE(completion_works, prefix)

int main(void)
{
    sandbox_enter_disposable();
    const struct CMUnitTest tests[] = {
        TEST(the_release_builds_into_clean_packages),
        USES("/usr"),
        TEST(purging_leaves_nothing),
        TEST(a_clone_builds_without_the_toolchains),
        TEST(it_installs_where_it_is_told),
        USES(SPACED_PREFIX),
        TEST(uninstalling_leaves_nothing),
    };
    return RUN_TESTS(tests);
}

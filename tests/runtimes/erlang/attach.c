/* Getting into a running node, being refused by one, and leaving nothing behind. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/runtimes/erlang/node.h"

#define NOBODY "65534"

static void assert_refused(struct result attach, const char *cause, const char *cure)
{
    assert_int_equal(attach.status, 1);
    assert_contains(attach.err, cause);
    assert_contains(attach.err, cure);
    assert_lacks(attach.err, COOKIE);
    assert_string_equal(strchr(attach.err, '\n'), "\n");
}

static void write_cookie(const char *name, const char *text)
{
    file_write(scratch(name), text);
    chmod(scratch(name), 0400);
}

static void a_killed_monitor_leaves_nothing(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "lab:spinner(spinner), lab:traces()");
    const char *before = node_eval(node, "lab:traces()");

    struct child *monitor =
        START(GCTOP, "-b", "--deep", "-d", "0.1", "--format", "json", child_pid(node));
    child_expect(monitor, "\"reason\":\"heap full\"");
    assert_string_not_equal(node_eval(node, "lab:traces()"), before);
    kill(monitor->pid, SIGKILL);

    UNTIL(node_says(node, "[M || {M, \"gctop\"} <- code:all_loaded()] =:= []"));
    UNTIL(strcmp(node_eval(node, "lab:traces()"), before) == 0);
    assert_false(node_says(node, "erlang:check_old_code(gctop_root)"));
    assert_int_equal(access(client_path(node->pid), F_OK), -1);
    assert_log_empty(node);
    assert_non_null(at(client_poll(node_attach(node), "{}"), "heaps/0"));
}

static void the_users_accounting_stays_on(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "erlang:system_flag(microstate_accounting, true)");
    struct client *client = node_attach(node);
    client_poll(client, "{}");
    client_close(client);
    UNTIL(node_says(node, "whereis(gctop_root) =:= undefined"));
    assert_true(node_says(node, "erlang:system_flag(microstate_accounting, true)"));
}

static void a_large_node_keeps_only_the_code(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *before = node_eval(node, "lab:crowd(12000), lab:traces(), lab:traces()");
    for (int visit = 0; visit < 2; visit++) {
        struct client *client = node_attach(node);
        client_poll(client, "{'deep':true}");
        client_close(client);
        UNTIL(node_says(node, "whereis(gctop_root) =:= undefined"));
        UNTIL(strcmp(node_eval(node, "lab:traces()"), before) == 0);
    }
    assert_log_empty(node);
}

static void several_attach_at_once(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL), *attachers[4];
    for (int i = 0; i < 4; i++)
        attachers[i] = START(ATTACH, child_pid(node));
    for (int i = 0; i < 4; i++)
        assert_string_equal(child_finish(attachers[i]).err, "");
    assert_non_null(at(client_poll(client_connect(node->pid), "{}"), "heaps/0"));
    assert_log_empty(node);
}

static void the_applications_ports_are_left_alone(void **state UNUSED)
{
    const char *listen = "Ls = [element(2, gen_tcp:listen(0, [{ip, loopback}])) || _ <- [1, 2, 3]]";
    const char *untouched = "lists:usort([gen_tcp:accept(L, 0) || L <- Ls]) =:= [{error, timeout}]";
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "%s", listen);
    assert_string_equal(string_at(node_attach(node)->hello, "name"), "lab@127.0.0.1");
    assert_true(node_says(node, untouched));

    struct child *alone = node_start(NULL, NULL);
    node_eval(alone, "%s", listen);
    assert_refused(RUN(ATTACH, child_pid(alone)), "without distribution", "gctop run");
    assert_true(node_says(alone, untouched));
    assert_log_empty(alone);
}

static void a_node_without_epmd(void **state UNUSED)
{
    setenv("ERL_EPMD_PORT", free_port(), 1);
    struct child *node =
        node_start(NULL, ARGV(DISTRIBUTED, "-setcookie", COOKIE, "-erl_epmd_port", free_port()));
    node_eval(node, "gen_tcp:listen(0, [{ip, loopback}])");
    node_attach(node);
}

static void distribution_over_ipv6(void **state UNUSED)
{
    if (!strstr(file_text("/proc/net/if_inet6"), " lo"))
        skip();
    setenv("ERL_EPMD_PORT", free_port(), 1);
    node_attach(node_start(NULL, ARGV("-name", "lab@::1", "-proto_dist", "inet6_tcp", "-setcookie",
                                      COOKIE, "-start_epmd", "false", "-erl_epmd_port", free_port(),
                                      "-kernel", "inet_dist_use_interface", "{0,0,0,0,0,0,0,1}")));
}

static void the_cookie_in_the_home_folder(void **state UNUSED)
{
    epmd_start();
    write_cookie(".erlang.cookie", COOKIE "\n");
    struct child *node = node_start(NULL, ARGV(DISTRIBUTED, "-setcookie", "other@host", "theirs"));
    node_attach(node);
    assert_log_empty(node);
}

/* The node logs a wrong cookie, so the first one tried must be the one that it uses. */
static void the_cookie_is_the_one_that_the_node_uses(void **state UNUSED)
{
    epmd_start();
    write_cookie(".erlang.cookie", COOKIE "\n");
    setenv("RELEASE_COOKIE", "inherited", 1);
    setenv("RABBITMQ_ERLANG_COOKIE", "of-the-broker", 1);
    struct child *node =
        node_start(NULL, ARGV(DISTRIBUTED, "-setcookie", "one", "-setcookie", "two"));
    node_attach(node);
    assert_log_empty(node);
    child_finish(node);

    UNTIL(!strstr(RUN(otp_program("epmd"), "-names").out, "lab"));
    node = node_start(NULL, ARGV(DISTRIBUTED, "-setcookie", "one", "-s", "rabbit", "boot"));
    node_attach(node);
    assert_log_empty(node);
}

/* On a large node, any version leaves its modules loaded. Its gctop_agent then loads ours. */
static void the_modules_of_another_version_are_replaced(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(
        node,
        "{ok, B} = file:read_file(code:which(reasons)), code:load_binary(reasons, \"gctop\", B), "
        "{ok, A} = file:read_file(\"%s\"), code:load_binary(gctop_agent, \"gctop\", A)",
        built("tests/workloads/erlang/released/gctop_agent.beam"));
    struct client *client = node_attach(node);
    assert_non_null(at(client->hello, "groupings"));
    client_close(client);
    UNTIL(node_says(node, "[M || {M, \"gctop\"} <- code:all_loaded()] =:= []"));
    assert_log_empty(node);
}

static void a_changed_cookie_needs_a_file(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *pid = child_pid(node);
    node_eval(node, "erlang:set_cookie(changed)");
    assert_refused(RUN(ATTACH, pid), "refused the cookie from its -setcookie", "--cookie-file");
    assert_refused(RUN(ATTACH, "--cookie-file", scratch("none"), pid), "cookie file", "No such");
    write_cookie("two", COOKIE "\n" COOKIE "\n");
    assert_refused(RUN(ATTACH, "--cookie-file", scratch("two"), pid), "cookie alone", "one line");

    write_cookie("edited", "\xef\xbb\xbf\r\nchanged \r\n\r\n");
    struct result batch = RUN(GCTOP, "-b", "-n", "1", "--cookie-file", scratch("edited"), pid);
    assert_int_equal(batch.status, 0);
    assert_contains(batch.out, "code_server");
}

static void what_cannot_be_attached_says_why(void **state UNUSED)
{
    /* Only the flag counts, so this node need not be named, and needs no certificate. */
    struct child *tls = node_start(NULL, ARGV("-proto_dist", "inet_tls"));
    assert_refused(RUN(GCTOP, "-b", "-n", "1", "--agent", "erlang", child_pid(tls)), "TLS",
                   "gctop run");

    struct child *node = NODE_DISTRIBUTED(NULL);
    assert_refused(RUN(ATTACH, "--no-inject", child_pid(node)), "an agent inside", "--no-inject");
    setenv("GCTOP_ERLANG_SWEEP_PERCENT", "lots", 1);
    assert_refused(RUN(ATTACH, child_pid(node)), "GCTOP_ERLANG_SWEEP_PERCENT", "from 1 to 100");
    setenv("GCTOP_ERLANG_SWEEP_PERCENT", "20", 1);
    json_t *hello = node_attach(node)->hello;
    assert_string_equal(string_at(hello, "settings/GCTOP_ERLANG_SWEEP_PERCENT"), "20");
    assert_log_empty(node);
}

/* The node is another user's, and so gets a copy of lab in a folder that it can use. */
static struct child *start_as_nobody(void)
{
    const char *prefix = getenv("ERLANG_PREFIX");
    unsetenv("ERLANG_PREFIX");
    epmd_start();
    assert_int_equal(RUN("cp", built("tests/workloads/erlang/lab.beam"), scratch("")).status, 0);
    assert_int_equal(chown(scratch(""), 65534, 65534), 0);
    struct child *node = node_start(ARGV("setpriv", "--reuid", NOBODY, "--regid", NOBODY,
                                         "--clear-groups", "env", "-C", scratch("")),
                                    ARGV(DISTRIBUTED));
    if (prefix)
        setenv("ERLANG_PREFIX", prefix, 1);
    return node;
}

static void root_reads_a_cookie_as_the_nodes_user(void **state UNUSED)
{
    if (geteuid() != 0)
        skip();
    struct child *node = start_as_nobody();
    client_poll(node_attach(node), "{}");

    /* The right cookie, but in a file of root's that the user's link leads to. */
    write_cookie("roots", file_text(scratch(".erlang.cookie")));
    assert_int_equal(unlink(scratch(".erlang.cookie")), 0);
    assert_int_equal(symlink(scratch("roots"), scratch(".erlang.cookie")), 0);
    assert_refused(RUN(ATTACH, child_pid(node)), "found no cookie", "--cookie-file");
    assert_int_equal(RUN(ATTACH, "--cookie-file", scratch("roots"), child_pid(node)).status, 0);
}

/* With a network, pids and a /tmp of its own. The shell that is pid 1 there waits for it. */
static void root_attaches_into_a_container(void **state UNUSED)
{
    if (geteuid() != 0)
        skip();
    const char *script = "ip link set lo up && exec 3<\"$0\" && mount -t tmpfs none /tmp && "
                         "cat <&3 >/tmp/lab.beam && cd /tmp && \"$@\"; exit";
    unsetenv("GCTOP_DIR");
    struct child *outer =
        node_start(ARGV("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child",
                        "sh", "-c", script, built("tests/workloads/erlang/lab.beam")),
                   ARGV(DISTRIBUTED, "-setcookie", COOKIE, "-erl_epmd_port", "4370"));
    pid_t pid = outer->pid;
    for (int depth = 0; depth < 2; depth++)
        pid = (pid_t)strtol(file_text(textf("/proc/%d/task/%d/children", pid, pid)), NULL, 10);
    assert_string_not_equal(node_eval(outer, "os:getpid()"), textf("\"%d\"", pid));
    node_eval(outer, "lab:fat(planted)");

    struct result batch = RUN(GCTOP, "-b", "-n", "2", "-d", "0.2", textf("%d", pid));
    assert_string_equal(batch.err, "");
    assert_contains(batch.out, "planted");
    assert_log_empty(outer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_killed_monitor_leaves_nothing),
        TEST(the_users_accounting_stays_on),
        TEST(a_large_node_keeps_only_the_code),
        TEST(several_attach_at_once),
        TEST(the_applications_ports_are_left_alone),
        TEST(a_node_without_epmd),
        TEST(distribution_over_ipv6),
        TEST(the_cookie_in_the_home_folder),
        TEST(the_cookie_is_the_one_that_the_node_uses),
        TEST(the_modules_of_another_version_are_replaced),
        TEST(a_changed_cookie_needs_a_file),
        TEST(what_cannot_be_attached_says_why),
        TEST(root_reads_a_cookie_as_the_nodes_user),
        TEST(root_attaches_into_a_container),
    };
    return RUN_TESTS(tests);
}

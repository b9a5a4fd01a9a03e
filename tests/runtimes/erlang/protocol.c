/* The agent's side of the wire: its socket, its limits and its poll parser. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/runtimes/erlang/node.h"

#define EIGHT "{},{},{},{},{},{},{},{}"

static void assert_turned_away(struct client *client, const char *why)
{
    assert_contains(string_at(client_read(client), "error"), why);
    assert_null(client_read(client));
    client_close(client);
}

static void seeded_properties_of_the_parser(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    client_poll(client_connect(node->pid), "{}");
    node_eval(node, "poll_properties:shapes(0, 200), poll_properties:mutations(0, 200), ok");
    assert_string_equal(node_eval(node, "poll_properties:round_trip(1, 3000)"), "ok");
    assert_string_equal(node_eval(node, "poll_properties:mutations(2, 10000)"), "ok");
    assert_string_equal(node_eval(node, "poll_properties:shapes(3, 3000)"), "ok");
}

static void bad_polls_are_refused_with_the_cause(void **state UNUSED)
{
    static const char *const cases[][2] = {
        {"GET / HTTP/1.0", "not JSON"},
        {"[1]", "expected {\"poll\""},
        {"{\"poll\":{\"deep\":1}}", "deep must be of the type boolean"},
        {"{\"poll\":{\"select\":[" EIGHT "," EIGHT "," EIGHT "," EIGHT ",{}]}}", "most 32"},
        {"{\"poll\":{\"select\":[{\"table\":\"locks\",\"by\":\"x\"}]}}", "total, growth"},
    };
    struct child *node = NODE_RUN(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct client *client = client_connect(node->pid);
        dprintf(client->fd, "%s\n", cases[i][0]);
        assert_turned_away(client, cases[i][1]);
    }
    struct client *client = client_connect(node->pid);
    dprintf(client->fd, "%65537s", "");
    assert_turned_away(client, "64 KiB");

    /* Blank lines, CRLF, unknown keys, tables and groupings, and two polls in one write are all
     * fine. */
    client = client_connect(node->pid);
    dprintf(client->fd, "\r\n{\"poll\":{\"new\":[1e3]}}\r\n"
                        "{\"poll\":{\"select\":[{\"table\":\"later\"},"
                        "{\"table\":\"heaps\",\"group\":\"later\"}]}}\n");
    assert_non_null(at(client_read(client), "heaps/0"));
    assert_null(at(client_read(client), "heaps/0"));
    assert_log_empty(node);
}

static void monitors_are_limited(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    struct client *first = client_connect(node->pid);
    for (int i = 1; i < 64; i++)
        assert_null(at(client_connect(node->pid)->hello, "error"));
    assert_contains(string_at(client_connect(node->pid)->hello, "error"), "too many");
    assert_non_null(at(client_poll(first, "{}"), "heaps/0"));
    client_close(first);
    UNTIL(!at(client_connect(node->pid)->hello, "error"));
}

static void a_monitor_that_never_reads_holds_up_nothing(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node, "lab:crowd(1500)");
    struct client *deaf = client_connect(node->pid);
    const char *poll = "{\"poll\":{\"select\":[{\"table\":\"heaps\",\"limit\":10000}]}}\n";
    while (send(deaf->fd, poll, strlen(poll), MSG_DONTWAIT) > 0)
        continue;
    assert_non_null(at(poll_fresh(client_connect(node->pid), "heaps", "{}"), "heaps/0"));
    struct result result = child_finish(node);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
}

static void the_socket_returns_after_a_cleaner(void **state UNUSED)
{
    setenv("GCTOP_DIR", scratch("sockets"), 1);
    struct child *node = NODE_RUN(NULL);
    struct client *early = client_connect(node->pid);
    assert_int_equal(RUN("rm", "-r", scratch("sockets")).status, 0);
    client_poll(client_connect(node->pid), "{}");
    client_poll(early, "{}");

    struct stat folder;
    assert_int_equal(stat(scratch("sockets"), &folder), 0);
    assert_int_equal(folder.st_mode & 0777, 0700);
    assert_log_empty(node);
}

static void another_user_is_refused(void **state UNUSED)
{
    if (geteuid() != 0)
        skip();
    struct child *node = NODE_RUN(NULL);
    chmod(scratch(""), 0755);
    chmod(client_path(node->pid), 0777);
    assert_int_equal(seteuid(65534), 0);
    int fd = client_dial(client_path(node->pid));
    assert_int_equal(seteuid(0), 0);
    struct client stranger = {.fd = fd, .stream = fdopen(fd, "r")};
    assert_turned_away(&stranger, "own user and root");
}

static void a_socket_that_cannot_be_made_is_explained(void **state UNUSED)
{
    setenv("GCTOP_DIR", scratch("missing/deeper"), 1);
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct result attach = RUN(ATTACH, child_pid(node));
    assert_int_equal(attach.status, 1);
    assert_contains(attach.err, "no such file or directory");
    assert_contains(attach.err, "GCTOP_DIR");
    UNTIL(node_says(node, "whereis(gctop_root) =:= undefined"));
    assert_log_empty(node);
}

/* A node that is out of descriptors would log an error for each module that it cannot load. */
static void nothing_is_loaded_after_the_start(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    const char *loaded = "[M || {M, _} <- code:all_loaded()]";
    const char *pid = node_eval(node, "proc_lib:spawn(fun() -> put('$process_label', {'A b', "
                                      "<<255>>, \"c\", #{1 => 0.5}}), lab:idle() end)");
    struct client *client = client_connect(node->pid);
    node_eval(node, "Before = %s, ok", loaded);
    const char *poll = textf("{'deep':true,'detail':{'table':'heaps','id':'%s'}}", pid);
    UNTIL(ROW(client_poll(client, "%s", poll), "heaps", "name",
              "{'A b',<<\"ÿ\">>,\"c\",#{1 => 0.5}}"));
    node_eval(node, "garbage_collect()");
    UNTIL(at(client_poll(client, "%s", poll), "gc/pause_hist_fine/0"));
    assert_int_equal(
        RUN(GCTOP, "-b", "-n", "2", "-d", "0.1", "--filter", "a", child_pid(node)).status, 0);
    assert_string_equal(node_eval(node, "%s -- Before", loaded), "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(seeded_properties_of_the_parser),
        TEST(bad_polls_are_refused_with_the_cause),
        TEST(nothing_is_loaded_after_the_start),
        TEST(monitors_are_limited),
        TEST(a_monitor_that_never_reads_holds_up_nothing),
        TEST(the_socket_returns_after_a_cleaner),
        TEST(another_user_is_refused),
        TEST(a_socket_that_cannot_be_made_is_explained),
    };
    return RUN_TESTS(tests);
}

/* libgctop's server through its host's life: monitors, fork, exit, and what a daemon does. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/host.h"
#include "tests/support/test.h"

static void idle(void)
{
    gctop_offer_deep("more", "some");
    for (int i = 0; i < 5000; i++)
        gctop_heap_set(gctop_heap_add(textf("%d", i), "a heap with a fairly long name"),
                       GCTOP_HEAP_BYTES, i);
    host_serve();
    while (host_pause(gctop_deep() ? "probes deep" : "probes shallow")) {
    }
}

static bool host_is_deep(struct child *host)
{
    child_send(host, "tell");
    return strcmp(child_expect(host, "probes "), "deep") == 0;
}

static void deep_lasts_while_a_monitor_that_wants_it_is_connected(void **state UNUSED)
{
    struct child *host = child_fork(idle);
    struct client *shallow = client_connect(host->pid), *deep = client_connect(host->pid);
    child_expect(host, "probes shallow");
    assert_true(json_is_false(at(client_poll(deep, "{'deep':true,'passive':true}"), "deep/on")));
    assert_true(json_is_true(at(client_poll(deep, "{'deep':true}"), "deep/on")));
    assert_true(json_is_true(at(client_poll(shallow, "{}"), "deep/on")));
    assert_true(host_is_deep(host));
    client_close(deep);
    UNTIL(!host_is_deep(host));
}

static void a_bad_poll_gets_a_reason_and_spoils_no_other(void **state UNUSED)
{
    static const char *const bad[] = {"hello\n", "{\"poll\":\n", "[1]\n", "{\"poll\":{}} x\n"};
    struct child *host = child_fork(idle);
    struct client *good = client_connect(host->pid);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        struct client *client = client_connect(host->pid);
        dprintf(client->fd, "%s", bad[i]);
        assert_contains(string_at(client_read(client), "error"), "one JSON object");
        assert_null(client_read(client));
    }
    struct client *endless = client_connect(host->pid);
    dprintf(endless->fd, "%070000d", 0);
    assert_contains(string_at(client_read(endless), "error"), "64 KiB");

    dprintf(good->fd, "\r\n{\"poll\":{\"later\":[{\"a\":null}],\"select\":7},\"more\":1.5e3}\r\n");
    assert_int_equal(json_array_size(at(client_read(good), "heaps")), 100);
    assert_string_equal(string_at(client_read(good), "heaps/0/id"), "4999");
}

static void exit_sends_a_final_snapshot_past_a_stalled_monitor(void **state UNUSED)
{
    struct child *host = child_fork(idle);
    struct client *stalled = client_connect(host->pid), *reader = client_connect(host->pid);
    for (int i = 0; i < 20; i++)
        dprintf(stalled->fd, "{\"poll\":{\"select\":[{\"table\":\"heaps\",\"limit\":5000}]}}\n");
    client_poll(reader, "{'select':[{'table':'heaps','limit':2}]}");
    assert_int_equal(child_finish(host).status, 0);
    json_t *final = client_read(reader);
    assert_true(json_is_true(at(final, "final")));
    assert_int_equal(json_array_size(at(final, "heaps")), 2);
    assert_null(client_read(reader));
    assert_int_equal(access(client_path(host->pid), F_OK), -1);
}

static void monitors_past_the_limit_are_told_so(void **state UNUSED)
{
    struct child *host = child_fork(idle);
    struct client *first = client_connect(host->pid);
    for (int i = 1; i < 128; i++)
        assert_null(at(client_connect(host->pid)->hello, "error"));
    assert_contains(string_at(client_connect(host->pid)->hello, "error"), "too many");
    assert_non_null(at(client_poll(first, "{}"), "heaps/0"));
}

static void the_socket_is_private_and_comes_back_after_a_cleaner(void **state UNUSED)
{
    struct stat info;
    setenv("GCTOP_DIR", scratch("sockets"), 1);
    struct child *host = child_fork(idle);
    struct client *before = client_connect(host->pid);
    assert_int_equal(stat(client_path(host->pid), &info), 0);
    assert_int_equal(info.st_mode & 0077, 0);
    assert_int_equal(RUN("rm", "-r", scratch("sockets")).status, 0);
    assert_true(json_equal(client_connect(host->pid)->hello, before->hello));
    assert_int_equal(stat(scratch("sockets"), &info), 0);
    assert_int_equal(info.st_mode & 0777, 0700);
}

static void a_dead_process_s_socket_is_cleared(void **state UNUSED)
{
    const char *stale = client_path(INT32_MAX);
    struct child *killed = child_fork(idle);
    client_connect(killed->pid);
    kill(killed->pid, SIGKILL);
    child_finish(killed);
    assert_int_equal(rename(client_path(killed->pid), stale), 0);
    client_connect(child_fork(idle)->pid);
    assert_int_equal(access(stale, F_OK), -1);
}

static void serve_in_too_long_a_folder(void)
{
    setenv("GCTOP_DIR", scratch(textf("%0100d", 0)), 1);
    puts(strerror(-gctop_serve("test", NULL, NULL)));
}

static void too_long_a_folder_is_an_error(void **state UNUSED)
{
    assert_contains(child_finish(child_fork(serve_in_too_long_a_folder)).out,
                    strerror(ENAMETOOLONG));
}

/* ThreadSanitizer forbids closing another thread's descriptor, and a new thread after a fork. */
#ifndef __SANITIZE_THREAD__
static void close_every_descriptor(void)
{
    int pairs[8][2];
    char bytes[8];
    host_serve();
    host_pause("serving");
    close_range(3, ~0u, 0);
    for (int i = 0; i < 8; i++)
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]) != 0 ||
            write(pairs[i][0], "\n", 1) + write(pairs[i][1], "\n", 1) != 2)
            abort();
    host_pause("reused");
    gctop_stop();
    for (int i = 0; i < 16; i++)
        if (recv(pairs[i / 2][i % 2], bytes, sizeof bytes, MSG_DONTWAIT) != 1)
            abort();
}

static void a_host_that_closes_our_descriptors_keeps_its_own(void **state UNUSED)
{
    struct child *host = child_fork(close_every_descriptor);
    struct client *before = client_connect(host->pid);
    client_poll(before, "{}");
    child_send(host, "go");
    child_expect(host, "reused");
    assert_null(client_read(before));
    assert_non_null(at(client_poll(client_connect(host->pid), "{}"), "uptime_ns"));
    assert_int_equal(child_finish(host).status, 0);
}

static void fork_two_children(void)
{
    gctop_lock *lock = gctop_lock_add("l", NULL, NULL);
    gctop_gc gc;
    gctop_gc_begin(&gc, NULL, "minor");
    gctop_gc_end(&gc, 1);
    for (int i = 0; i < 5; i++)
        gctop_lock_taken(lock);
    host_serve();
    host_pause("serving");
    if (fork() == 0)
        exit(0);
    wait(NULL);
    if (fork() == 0) {
        host_serve();
        gctop_lock_taken(lock);
        host_pause(textf("worker %d", getpid()));
        exit(0);
    }
    wait(NULL);
}

static void a_forked_child_is_silent_until_it_serves_and_then_counts_from_zero(void **state UNUSED)
{
    struct child *host = child_fork(fork_two_children);
    struct client *parent = client_connect(host->pid);
    child_send(host, "go");
    struct client *worker = client_connect((pid_t)strtol(child_expect(host, "worker "), NULL, 10));
    json_t *ours = client_poll(parent, "{}"), *theirs = client_poll(worker, "{}");
    assert_null(at(ours, "final"));
    assert_int_equal(access(client_path(host->pid), F_OK), 0);
    assert_int_equal(number_at(ours, "locks/0/tries"), 5);
    assert_int_equal(number_at(theirs, "locks/0/tries"), 1);
    assert_int_equal(number_at(theirs, "gc/count"), 0);
    assert_int_equal(number_at(worker->hello, "ppid"), host->pid);
    assert_false(json_equal(at(worker->hello, "instance"), at(parent->hello, "instance")));
    assert_int_equal(child_finish(host).status, 0);
}
#endif

static void only_the_public_names_are_exported(void **state UNUSED)
{
    const char *lists =
        textf("%s%s", RUN("nm", "-gj", "--defined-only", built("lib/libgctop.a")).out,
              RUN("nm", "-Dj", "--defined-only", built("lib/libgctop.so")).out);
    const char *header = file_text("runtime/include/gctop.h");
    assert_contains(lists, "gctop_serve\n");
    for (char *rest = textf("%s", lists), *name; (name = strsep(&rest, "\n"));)
        if (*name && *name != '_' && !strchr(name, ':'))
            assert_contains(header, textf("%s(", name));
    const char *needs = RUN("sh", "-c", "readelf -d \"$0\" | grep NEEDED | grep -v ld-linux",
                            built("lib/libgctop.so"))
                            .out;
    assert_contains(needs, "libc.so");
    assert_string_equal(strchr(needs, '\n'), "\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(deep_lasts_while_a_monitor_that_wants_it_is_connected),
        TEST(a_bad_poll_gets_a_reason_and_spoils_no_other),
        TEST(exit_sends_a_final_snapshot_past_a_stalled_monitor),
        TEST(monitors_past_the_limit_are_told_so),
        TEST(the_socket_is_private_and_comes_back_after_a_cleaner),
        TEST(a_dead_process_s_socket_is_cleared),
        TEST(too_long_a_folder_is_an_error),
        TEST(only_the_public_names_are_exported),
#ifndef __SANITIZE_THREAD__
        TEST(a_host_that_closes_our_descriptors_keeps_its_own),
        TEST(a_forked_child_is_silent_until_it_serves_and_then_counts_from_zero),
#endif
    };
    return RUN_TESTS(tests);
}

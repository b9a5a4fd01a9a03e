/* CPython read from outside, with its own counters and clock as the oracle. $PYTHON picks one. */
#include "tests/runtimes/native/support.h"

#define PYTHON (getenv("PYTHON") ? getenv("PYTHON") : "/usr/bin/python3")
#define LAB "tests/workloads/python/lab.py"
#define ALL                                                                                        \
    "{'select':[{'table':'locks'},{'table':'holders'},{'table':'waits'},{'table':'threads'},"      \
    "{'table':'heaps'}]}"

static struct client *attach(struct child *child)
{
    child_expect(child, "ready");
    START(built("libexec/gctop/attach-outside"), "--listen", child_pid(child));
    return client_connect(child->pid);
}

static json_t *own_figures(struct child *child)
{
    child_send(child, "");
    return parse("%s", child_expect(child, "figures "));
}

/* The place of the only line of the workload that has this text after that one. */
static const char *place_of(const char *after, const char *text)
{
    const char *source = file_text(LAB), *found = strstr(strstr(source, after), text);
    int line = 1;
    for (const char *at = source; at < found; at++)
        line += *at == '\n';
    return textf("(lab.py:%d)", line);
}

static void counts_equal_those_of_gc_get_stats(void **state UNUSED)
{
    struct child *child = START(PYTHON, LAB, "collect");
    struct client *client = attach(child);
    json_t *own = own_figures(child), *snapshot = client_poll(client, ALL);
    double total = 0;
    assert_string_equal(string_at(client->hello, "runtime"), "python");
    assert_string_equal(string_at(client->hello, "version"), string_at(own, "version"));
    for (int i = 0; i < 3; i++) {
        const char *name = textf("generation %d", i);
        json_t *heap = ROW(snapshot, "heaps", "id", name), *stats = at(own, textf("stats/%d", i));
        assert_int_equal(number_at(heap, "gc_count"), number_at(stats, "collections"));
        assert_int_equal(number_at(heap, "python.collected"), number_at(stats, "collected"));
        total += number_at(stats, "collections");
    }
    assert_true(total > 10);
    assert_int_equal(number_at(snapshot, "gc/count"), total);
    assert_null(at(snapshot, "gc/max_ns"));

    json_t *arenas = ROW(snapshot, "heaps", "id", "pymalloc");
    assert_int_equal(arenas != NULL, !starts_with(own, "version", "3.11."));
    if (arenas)
        assert_in_range(number_at(arenas, "used_bytes"), 500000, number_at(arenas, "heap_bytes"));
}

static void check_contended(const char *scene)
{
    struct child *child = START(PYTHON, LAB, scene);
    struct client *client = attach(child);
    json_t *snapshot;
    UNTIL(sum_from(snapshot = client_poll(client, ALL), "holders", "Ledger.réconcilier",
                   "caused_wait_ns") > 5e8);
    assert_string_equal(string_at(snapshot, "locks/0/site"),
                        textf("Ledger.balance %s", place_of("def balance", "with")));
    assert_string_equal(string_at(snapshot, "holders/0/site"),
                        textf("Ledger.réconcilier %s", place_of("def réconcilier", "time.sleep")));
    assert_contains(stack_text(at(snapshot, "holders/0")), "Thread.run (threading.py:");

    size_t index, locks = 0;
    json_t *row;
    json_array_foreach (at(snapshot, "locks"), index, row)
        locks += !at(row, "kind");
    assert_int_equal(locks, 1);
    assert_string_equal(
        string_at(ROW(snapshot, "waits", "waiting_on", "a job from a queue"), "kind"), "idle");
    assert_string_equal(string_at(ROW(snapshot, "waits", "waiting_on", "an event"), "kind"),
                        "idle");
    assert_null(ROW(snapshot, "waits", "kind", "pool"));
}

static void a_lock_and_its_holder_are_named_apart_from_idle_waits(void **state UNUSED)
{
    check_contended("lock");
}

static void so_are_an_rlock_and_its_owner(void **state UNUSED)
{
    check_contended("rlock");
}

static void a_deadlock_names_both_functions(void **state UNUSED)
{
    struct client *client = attach(START(PYTHON, LAB, "deadlock"));
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, ALL), "deadlocks"));
    assert_int_equal(json_array_size(at(snapshot, "deadlocks/0/cycle")), 2);
    row_from(snapshot, "deadlocks/0/cycle", "site", "deadlock.<locals>.deposit (lab.py:");
    row_from(snapshot, "deadlocks/0/cycle", "site", "deadlock.<locals>.withdraw (lab.py:");
}

static void a_semaphore_entered_by_with_is_a_pool(void **state UNUSED)
{
    struct client *client = attach(START(PYTHON, LAB, "pool"));
    json_t *pool;
    UNTIL((pool = ROW(client_poll(client, ALL), "waits", "kind", "pool")));
    assert_contains(string_at(pool, "site"), "pool.<locals>.query (lab.py:");
}

static void the_gil_has_its_holder_and_a_running_thread_its_stack(void **state UNUSED)
{
    struct client *client = attach(START(PYTHON, LAB, "hog"));
    json_t *snapshot;
    UNTIL(sum_from(snapshot = client_poll(client, ALL), "holders",
                   "crunch (lab.py:", "caused_wait_ns") > 0 &&
          starts_with(ROW(snapshot, "threads", "state", "running"), "site", "crunch (lab.py:"));
    assert_string_equal(string_at(CLASS(snapshot, "GIL"), "kind"), "global");
}

static void time_goes_to_the_generation_that_is_collected(void **state UNUSED)
{
    struct client *client = attach(START(PYTHON, LAB, "explicit"));
    json_t *snapshot;
    UNTIL(number_at(snapshot = client_poll(client, ALL), "gc/time_ns") > 2e8);
    assert_near(number_at(ROW(snapshot, "heaps", "id", "generation 2"), "gc_time_ns"),
                number_at(snapshot, "gc/time_ns"), 0.1);
}

static void gctop_run_gives_the_same_view_of_it_and_of_its_children(void **state UNUSED)
{
    const char *script = "import os, sys\n"
                         "if os.fork() == 0: print('child', os.getpid(), flush=True)\n"
                         "sys.stdin.read()";
    struct child *parent = WATCHED(PYTHON, "-c", script);
    const pid_t pids[] = {parent->pid, expect_pid(parent, "child ")};
    pid_t agents[2];
    for (size_t i = 0; i < 2; i++) {
        struct client *client = client_connect(pids[i]);
        agents[i] = server_pid(client);
        assert_string_equal(string_at(client->hello, "runtime"), "python");
        UNTIL(starts_with(at(client_poll(client, ALL), "threads/0"), "site",
                          "<module> (<string>:3)"));
    }
    child_finish(parent);
    UNTIL(!is_running(agents[0]) && !is_running(agents[1]));
}

static void a_version_with_no_table_gets_the_plain_view_and_says_why(void **state UNUSED)
{
    struct client *client = attach(START(built("tests/workloads/python/future")));
    assert_string_equal(string_at(client->hello, "runtime"), "native");
    assert_contains(string_at(client->hello, "view_note"), "Python 3.99.0");
    assert_null(at(client_poll(client, ALL), "gc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counts_equal_those_of_gc_get_stats),
        TEST(a_lock_and_its_holder_are_named_apart_from_idle_waits),
        TEST(so_are_an_rlock_and_its_owner),
        TEST(a_deadlock_names_both_functions),
        TEST(a_semaphore_entered_by_with_is_a_pool),
        TEST(the_gil_has_its_holder_and_a_running_thread_its_stack),
        TEST(time_goes_to_the_generation_that_is_collected),
        TEST(gctop_run_gives_the_same_view_of_it_and_of_its_children),
        TEST(a_version_with_no_table_gets_the_plain_view_and_says_why),
    };
    return RUN_TESTS(tests);
}

/* Processes, ETS tables and the node's gauges, against what the VM itself reports. */
#include <stdlib.h>

#include "tests/runtimes/erlang/node.h"

#define HEAPS(selection) "{'deep':true,'select':[{'table':'heaps'," selection "}]}"

/* A large node's ranking always lags, so this waits for the row. Returns the snapshot. */
static json_t *await_row(struct client *client, const char *poll, const char *name)
{
    json_t *snapshot;
    UNTIL(ROW(snapshot = client_poll(client, "%s", poll), "heaps", "name", name));
    return snapshot;
}

static double info(struct child *node, const char *name, const char *item)
{
    return node_number(node, textf("element(2, process_info(whereis(%s), %s))", name, item));
}

static void the_monitor_finds_what_was_planted_among_100000(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "lab:crowd(50000), lab:fat(fat), lab:old_fat(old), lab:backlog(slow, 30000), "
                    "lab:crowd(50000)");
    assert_true(info(node, "old", "heap_size") < info(node, "fat", "heap_size"));

    const char *pid = child_pid(node);
    struct child *by_heap = START(GCTOP, "-b", "-d", "0.2", "--format", "json", pid);
    json_t *sample;
    UNTIL(at(sample = at(parse_lines(file_text(by_heap->out_path)), "-1"), "about/heaps/sums") &&
          at(sample, "heaps/0/name") && at(sample, "heaps/1/name"));
    assert_string_equal(string_at(sample, "heaps/0/name"), "old");
    assert_int_equal(number_at(sample, "heaps/0/heap_bytes"),
                     8 * info(node, "old", "total_heap_size"));
    assert_string_equal(string_at(sample, "heaps/1/name"), "fat");
    assert_near(number_at(sample, "about/heaps/population"), 100050, 0.001);

    struct result by_mailbox =
        RUN(GCTOP, "-b", "-n", "1", "--format", "json", "--sort", "heaps.beam.mailbox", pid);
    sample = at(parse_lines(by_mailbox.out), "0");
    assert_string_equal(string_at(sample, "heaps/0/id"), node_eval(node, "whereis(slow)"));
    assert_int_equal(number_at(sample, "heaps/0/beam.mailbox"), 30000);
}

static void every_ranking_reaches_the_whole_of_a_large_node(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "lab:crowd(10000), lab:named(tiny_needle, fun() -> ok end), "
                    "lab:named(hoarder, fun() -> binary:copy(<<1>>, 30000000) end), "
                    "lab:spinner(spinner), lab:crowd(10000)");
    struct client *client = node_attach(node);

    /* This starts no sweep, and what is known without one must not pass for the whole node. */
    json_t *snapshot = client_poll(client, "{'passive':true,'select':[]}");
    assert_true(number_at(snapshot, "about/heaps/population") > 20000);
    assert_null(at(snapshot, "about/heaps/sums"));

    snapshot =
        await_row(client, HEAPS("'limit':1,'sort':'beam.reductions','by':'growth'"), "spinner");
    assert_contains(test_defer(free, json_dumps(at(snapshot, "about/heaps/shown_only"), 0)),
                    "beam.function");
    UNTIL(at(ROW(client_poll(client, HEAPS("'limit':1,'sort':'gc_count','by':'growth'")), "heaps",
                 "name", "spinner"),
             "growth/gc_count"));
    await_row(client, HEAPS("'limit':1,'sort':'beam.vheap_bytes'"), "hoarder");
    snapshot = await_row(client, HEAPS("'filter':'Y_NEED'"), "tiny_needle");
    assert_int_equal(number_at(snapshot, "about/heaps/matched"), 1);

    /* One that grows after a sweep has found it idle, and one that dies. */
    node_eval(node, "tiny_needle ! {run, fun() -> lists:seq(1, 500000) end}");
    await_row(client, HEAPS("'limit':1"), "tiny_needle");
    node_eval(node, "exit(whereis(tiny_needle), kill), lab:fat(heir)");
    await_row(client, HEAPS("'limit':1"), "heir");
}

static void a_ranking_equals_the_vms_own(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = node_attach(node);
    for (int round = 1; round <= 3; round++) {
        node_eval(node,
                  "rand:seed(exsss, %d), [exit(P, kill) || P <- processes(), "
                  "process_info(P, initial_call) =:= {initial_call, {lab, idle, 0}}, "
                  "rand:uniform(3) =:= 1], [[P ! N || N <- lists:seq(1, rand:uniform(90))] "
                  "|| _ <- lists:seq(1, 1500), P <- [spawn(lab, idle, [])]], ok",
                  round);
        json_t *expected = parse(
            "%s",
            node_eval(node,
                      "[N + 1000 || N <- lists:sublist(lists:reverse(lists:sort([L || P <- "
                      "processes(), {_, L} <- [process_info(P, message_queue_len)]])), 150)]"));
        json_t *rows = at(poll_fresh(client, "heaps",
                                     "{'select':[{'table':'heaps','limit':150,"
                                     "'sort':'beam.mailbox'}]}"),
                          "heaps");
        assert_int_equal(json_array_size(rows), 150);
        for (size_t i = 0; i < 150; i++)
            assert_int_equal(number_at(json_array_get(rows, i), "beam.mailbox") + 1000,
                             json_number_value(json_array_get(expected, i)));
    }
}

static void a_row_and_its_detail_equal_process_info(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *id = node_eval(
        node, "P = spawn_opt(lab, init, [lists:seq(1, 9000)], [{min_heap_size, 1598}, "
              "{fullsweep_after, 7}, {max_heap_size, 9000000}]), register(cart, P), lab:sync(P), "
              "P ! unread, P");
    struct client *client = node_attach(node);
    const char *poll = textf("{'detail':{'table':'heaps','id':'%s'},'select':[{'table':'heaps',"
                             "'limit':0,'keep':[{'id':'%s'},{'id':'rubbish'}]}]}",
                             id, id);
    json_t *snapshot = poll_fresh(client, "heaps", poll), *row = at(snapshot, "heaps/0");
    assert_int_equal(json_array_size(at(snapshot, "heaps")), 1);
    assert_string_equal(string_at(row, "name"), "cart");
    assert_int_equal(number_at(row, "heap_bytes"), 8 * info(node, "cart", "total_heap_size"));
    assert_int_equal(number_at(row, "beam.young_bytes"), 8 * info(node, "cart", "heap_size"));
    assert_int_equal(number_at(row, "beam.memory_bytes"), info(node, "cart", "memory"));
    assert_int_equal(number_at(row, "beam.mailbox"), 1);
    assert_int_equal(number_at(row, "beam.min_heap_size"), 1598);
    assert_int_equal(number_at(row, "limit_bytes"), 72000000);
    assert_string_equal(string_at(row, "beam.function"), "lab:hold/1");
    assert_string_equal(string_at(row, "beam.status"), "waiting");
    assert_string_equal(string_at(snapshot, "detail/fields/fullsweep_after"), "7");
    assert_contains(string_at(snapshot, "detail/stack/0"), "lab:hold/1 (lab.erl:");

    /* An idle process is not woken for each poll. */
    const char *plain = "{'select':[{'table':'heaps','filter':'cart'}]}";
    double reductions;
    UNTIL((reductions = info(node, "cart", "reductions"), poll_fresh(client, "heaps", plain),
           poll_fresh(client, "heaps", plain), info(node, "cart", "reductions") == reductions));

    node_eval(node, "exit(P, kill)");
    UNTIL(!at(snapshot = client_poll(client, "%s", poll), "detail") && !at(snapshot, "heaps/0"));
}

static void names_are_real_and_stay_text(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "proc_lib:spawn(lab, init, [x]), spawn(lab, idle, []), "
                    "proc_lib:spawn(fun() -> put('$process_label', {order, 7}), lab:idle() end), "
                    "lab:named(list_to_atom([$\", 10, 27, 0, 233, 16#1f600]), fun() -> ok end)");
    struct client *client = node_attach(node);
    json_t *snapshot = poll_fresh(client, "heaps", "{}");
    const char *names[] = {"lab:init/1", "lab:idle/0", "{order,7}", "\"\n\033\\0é😀"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_non_null(ROW(snapshot, "heaps", "name", names[i]));
    assert_null(ROW(snapshot, "heaps", "name", "gctop_root"));

    /* On a small node any text filters, and any column ranks. */
    snapshot = poll_fresh(client, "heaps", "{'select':[{'table':'heaps','filter':'ORDER,'}]}");
    assert_string_equal(string_at(snapshot, "heaps/0/name"), "{order,7}");
    node_eval(node, "register(deep, spawn(fun() -> (fun F(0) -> lab:idle(); F(N) -> [F(N - 1)] "
                    "end)(2000) end))");
    await_row(client, HEAPS("'limit':1,'sort':'beam.stack_bytes'"), "deep");
}

static void ets_tables_rank_by_memory(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "register(owner, self()), ets:new(sessions, [named_table, "
                    "{write_concurrency, true}]), ets:insert(sessions, [{N, N} || N <- "
                    "lists:seq(1, 50000)])");
    json_t *snapshot =
        poll_fresh(node_attach(node), "stores", "{'select':[{'table':'stores','limit':1}]}");
    json_t *row = at(snapshot, "stores/0");
    assert_string_equal(string_at(row, "name"), "sessions");
    assert_int_equal(number_at(row, "size_bytes"),
                     node_number(node, "8 * ets:info(sessions, memory)"));
    assert_int_equal(number_at(row, "entries"), 50000);
    assert_string_equal(string_at(row, "owner"), "owner");
    assert_string_equal(string_at(row, "beam.write_concurrency"), "true");
}

static double gauge(json_t *snapshot, const char *name)
{
    return json_number_value(at(ROW(snapshot, "gauges", "name", name), "value"));
}

static void gauges_follow_the_node(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED("+hms", "376");
    node_eval(node, "lab:named(blob, fun() -> binary:copy(<<1>>, 50000000) end)");
    struct client *client = node_attach(node);
    assert_string_equal(string_at(client->hello, "settings/+hms"), "376");

    json_t *snapshot = poll_fresh(client, "gc", "{'passive':true,'select':[]}");
    assert_near(gauge(snapshot, "beam.memory.binary"), 50e6, 0.05);
    assert_null(at(snapshot, "gc/time_ns"));
    assert_null(ROW(snapshot, "gauges", "name", "beam.scheduler_utilisation"));
    assert_true(node_says(node, "erlang:statistics(scheduler_wall_time) =:= undefined"));
    assert_contains(string_at(snapshot, "about/locks/note"),
                    getenv("ERLANG_PREFIX") ? "built for lock counting"
                                            : built("libexec/gctop/erlang-lcnt-vm"));
    assert_lacks(string_at(snapshot, "about/locks/note"), "-emu_type");
    assert_string_equal(string_at(client->hello, "pause_scope"), "heap");

    node_eval(node, "[spawn(lab, garbage, [1 bsl 50]) || _ <- lists:seq(1, 6)]");
    UNTIL(gauge(snapshot = client_poll(client, "{'select':[{'table':'threads'}]}"),
                "beam.scheduler_utilisation") > 90 &&
          gauge(snapshot, "beam.run_queue") >= 2);
    assert_true(number_at(snapshot, "gc/time_ns") > 0);
    assert_true(number_at(ROW(snapshot, "threads", "name", "scheduler 1"), "beam.busy") > 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_monitor_finds_what_was_planted_among_100000),
        TEST(every_ranking_reaches_the_whole_of_a_large_node),
        TEST(a_ranking_equals_the_vms_own),
        TEST(a_row_and_its_detail_equal_process_info),
        TEST(names_are_real_and_stay_text),
        TEST(ets_tables_rank_by_memory),
        TEST(gauges_follow_the_node),
    };
    return RUN_TESTS(tests);
}

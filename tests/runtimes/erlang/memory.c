/* ETS tables added up, the binaries that they hold, the allocators, and an application's tables. */
#include <stdlib.h>

#include "tests/runtimes/erlang/node.h"

static double gauge(json_t *snapshot, const char *name)
{
    return json_number_value(at(ROW(snapshot, "gauges", "name", name), "value"));
}

static void small_tables_add_up_by_name_and_by_owner(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(
        node,
        "register(leaker, self()), Ts = [ets:new(scratch, [private]) || _ <- lists:seq(1, 3000)], "
        "[ets:insert(T, {key, value}) || T <- Ts], ok");
    json_t *snapshot = poll_fresh(client_connect(node->pid), "stores",
                                  "{'select':[{'table':'stores','group':'name','limit':1},"
                                  "{'table':'stores','group':'owner','limit':1}]}");
    json_t *group = at(snapshot, "stores_by_name/0");
    assert_string_equal(string_at(group, "id"), "scratch");
    assert_int_equal(number_at(group, "members"), 3000);
    assert_int_equal(number_at(group, "entries"), 3000);
    assert_int_equal(number_at(group, "size_bytes"),
                     node_number(node, "8 * lists:sum([ets:info(T, memory) || T <- Ts])"));
    assert_string_equal(string_at(group, "owner"), "leaker");
    assert_string_equal(string_at(snapshot, "stores_by_owner/0/id"), "leaker");
    assert_string_equal(string_at(snapshot, "stores_by_owner/0/beam.largest"), "scratch");
}

static void binaries_in_tables_are_counted_once(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node,
              "[ets:new(T, [named_table, private]) || T <- [distinct, shared]], "
              "[ets:insert(distinct, {N, binary:copy(<<N:80>>, 400)}) || N <- lists:seq(1, 5000)], "
              "(fun(B) -> [ets:insert(shared, {N, B}) || N <- lists:seq(1, 5000)] "
              "end)(binary:copy(<<1>>, 1000000)), "
              "ok");
    node_eval(node, "garbage_collect()");
    struct client *client = client_connect(node->pid);
    const char *poll = "{'select':[{'table':'stores'}]}";
    json_t *snapshot = poll_fresh(client, "stores", poll);
    assert_near(number_at(ROW(snapshot, "stores", "name", "distinct"), "beam.binary_bytes"), 20e6,
                0.02);
    assert_near(number_at(ROW(snapshot, "stores", "name", "shared"), "beam.binary_bytes"), 1e6,
                0.02);
    snapshot = poll_fresh(client, "gc", poll);
    assert_near(gauge(snapshot, "beam.memory.ets_binaries"), 21e6, 0.05);
    assert_string_equal(
        string_at(ROW(snapshot, "gauges", "name", "beam.memory.ets_binaries"), "pane"), "memory");

    json_t *allocator = ROW(snapshot, "beam_allocators", "id", "binary_alloc");
    assert_near(number_at(allocator, "beam.block_bytes"),
                node_number(node, "erlang:memory(binary)"), 0.05);
    assert_true(number_at(allocator, "beam.carrier_bytes") >
                number_at(allocator, "beam.block_bytes"));
    assert_near(gauge(snapshot, "beam.memory.carriers") - gauge(snapshot, "beam.memory.unused"),
                gauge(snapshot, "beam.memory.total"), 0.25);
}

static void an_application_declares_a_table_of_its_own(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node,
              "application:set_env(gctop, gctop_tables, [rubbish, #{name => heaps, rows => none}, "
              "#{name => shop_broken, rows => {erlang, error, [no_database]}}, "
              "#{name => shop_queues, title => \"Shop queues\", pane => heaps, "
              "columns => [#{key => 'shop.depth', label => \"DEPTH\"}], "
              "rows => fun() -> [#{id => N, 'shop.depth' => 7 * N, password => x} || N <- [1, 3, "
              "2]] end}])");
    struct result batch = RUN(GCTOP, "-b", "-n", "1", "--pane", "shop_queues", "--sort",
                              "shop_queues.shop.depth", "--format", "json", child_pid(node));
    json_t *sample = at(parse_lines(batch.out), "0");
    assert_string_equal(string_at(sample, "shop_queues/0/id"), "3");
    assert_int_equal(number_at(sample, "shop_queues/0/shop.depth"), 21);
    assert_lacks(batch.out, "password");

    json_t *snapshot;
    struct client *client = client_connect(node->pid);
    UNTIL(at(snapshot = client_poll(client, "{'select':[{'table':'shop_broken'},{'table':'ok'}]}"),
             "about/shop_broken/note"));
    assert_contains(string_at(snapshot, "about/shop_broken/note"), "no_database");
    assert_log_empty(node);
}

static void an_idle_nodes_garbage_is_said_to_be_the_agents(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    struct client *client = client_connect(node->pid);
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, "{}"), "about/gc/covers/reclaimed_bytes"));
    assert_contains(string_at(snapshot, "about/gc/covers/reclaimed_bytes"), "gctop's own");
    node_eval(node, "spawn(lab, garbage, [1 bsl 50]), lab:backlog(slow, 700)");
    UNTIL(!at(snapshot = client_poll(client, "{}"), "about/gc/covers/reclaimed_bytes") &&
          gauge(snapshot, "beam.longest_mailbox") == 700);
    assert_true(gauge(snapshot, "beam.reductions") <=
                node_number(node, "element(1, statistics(reductions))"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(small_tables_add_up_by_name_and_by_owner),
        TEST(binaries_in_tables_are_counted_once),
        TEST(an_application_declares_a_table_of_its_own),
        TEST(an_idle_nodes_garbage_is_said_to_be_the_agents),
    };
    return RUN_TESTS(tests);
}

/* Who waits for whom: called servers as locks, chains, deadlocks, and the table of waits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtimes/erlang/node.h"

#define WAITS "{'select':[{'table':'locks'},{'table':'holders'},{'table':'waits'}]}"

/* The first snapshot in which so many wait for the server, give or take a tenth. */
static json_t *await_waiters(struct client *client, const char *server, double count)
{
    json_t *snapshot;
    UNTIL(
        fabs(json_number_value(at(
                 ROW(snapshot = client_poll(client, WAITS), "locks", "class", server), "waiters")) -
             count) <= count / 10);
    return snapshot;
}

static bool sleeps_through_samples(struct child *node, struct client *client)
{
    const char *reductions = "element(2, process_info(whereis(disk), reductions))";
    double before = node_number(node, reductions);
    double counted = number_at(client_poll(client, WAITS), "about/locks/counted_ns");
    UNTIL(number_at(client_poll(client, WAITS), "about/locks/counted_ns") > counted + 3e8);
    return node_number(node, reductions) == before;
}

static void a_called_server_is_a_lock_held_by_the_end_of_its_chain(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node, "servers:start(front), servers:start(disk), "
                    "servers:callers(30, front, {forward, disk, {sleep, 600000}})");
    struct client *client = client_connect(node->pid);
    await_waiters(client, "front", 30);
    json_t *first = await_waiters(client, "disk", 1), *later;
    json_t *lock = ROW(first, "locks", "class", "front");
    assert_string_equal(string_at(lock, "kind"), "server");
    assert_string_equal(string_at(lock, "id"), node_eval(node, "whereis(front)"));
    assert_string_equal(string_at(lock, "holder"),
                        textf("disk %s", node_eval(node, "whereis(disk)")));
    assert_string_equal(string_at(lock, "beam.calls"), "disk");
    assert_contains(string_at(lock, "site"), "servers:ask/2 (servers.erl:");

    json_t *holder = ROW(first, "holders", "lock_class", "front");
    assert_contains(string_at(holder, "stack/0"), "timer:sleep/1");
    assert_contains(string_at(holder, "site"), "servers:handle_call/3 (servers.erl:");
    json_t *wait = ROW(first, "waits", "lock_class", "front");
    assert_string_equal(string_at(wait, "kind"), "lock");
    assert_string_equal(string_at(wait, "lock_id"), string_at(lock, "id"));
    assert_contains(string_at(wait, "stack/0"), "gen:do_call/4");

    /* Thirty callers wait thirty times as long as has been counted. */
    first = await_waiters(client, "front", 30);
    double counted = number_at(first, "about/locks/counted_ns");
    UNTIL(number_at(later = client_poll(client, WAITS), "about/locks/counted_ns") > counted + 3e8);
    assert_near(number_at(ROW(later, "lock_classes", "class", "front"), "wait_ns") -
                    number_at(ROW(first, "lock_classes", "class", "front"), "wait_ns"),
                30 * (number_at(later, "about/locks/counted_ns") - counted), 0.4);
    assert_int_equal(json_array_size(at(later, "deadlocks")), 0);

    /* Those that have not run are not woken again. */
    UNTIL(sleeps_through_samples(node, client));
}

static void an_answer_that_is_put_off_is_no_lock(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node, "servers:start(jobs), servers:callers(8, jobs, later), servers:borrowers(5)");
    struct client *client = client_connect(node->pid);
    json_t *snapshot, *row;
    UNTIL(json_number_value(at(row = ROW(snapshot = client_poll(client, WAITS), "waits",
                                         "waiting_on", "jobs", "kind", "other"),
                               "threads")) == 8 &&
          json_number_value(at(ROW(snapshot, "waits", "kind", "pool"), "threads")) == 5);
    assert_int_equal(json_number_value(at(ROW(snapshot, "locks", "class", "jobs"), "waiters")), 0);
    row = ROW(snapshot, "waits", "kind", "pool");
    assert_contains(string_at(row, "site"), "servers:borrow/1");
    assert_string_equal(string_at(row, "waiting_on"), "worker_pool");
    assert_non_null(ROW(snapshot, "waits", "kind", "idle"));
}

static void a_large_node_is_sampled_and_its_deadlock_is_found(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(
        node,
        "lab:crowd(10000), servers:start(slow), servers:callers(2000, slow, {sleep, 600000}), "
        "servers:ring([servers:start(N) || N <- [a, b, c]], []), lab:crowd(10000)");
    struct client *client = client_connect(node->pid);
    json_t *snapshot = await_waiters(client, "slow", 2000);
    assert_contains(string_at(snapshot, "about/waits/note"), "sample of");
    assert_near(number_at(ROW(snapshot, "waits", "name", "lab:idle/0"), "threads"), 20000, 0.1);

    UNTIL(at(snapshot = client_poll(client, WAITS), "deadlocks/0"));
    json_t *cycle = at(snapshot, "deadlocks/0/cycle");
    assert_int_equal(json_array_size(cycle), 3);
    for (int i = 0; i < 3; i++) {
        assert_string_equal(string_at(cycle, textf("%d/waiting_on", i)),
                            string_at(cycle, textf("%d/thread", (i + 1) % 3)));
        assert_contains(string_at(cycle, textf("%d/site", i)), "servers:handle_call/3");
    }
    node_eval(node, "logger:set_primary_config(level, none), exit(whereis(a), kill)");
    UNTIL(!at(client_poll(client, WAITS), "deadlocks/0"));
}

static void the_callee_is_told_from_other_monitored_processes(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    node_eval(node, "servers:ring([servers:start(N) || N <- [a, b]], "
                    "[servers:start(bystander), spawn(lab, idle, [])])");
    json_t *snapshot = await_waiters(client_connect(node->pid), "a", 1);
    assert_null(ROW(snapshot, "locks", "class", "bystander"));
}

static void restarts_are_counted_with_their_site_and_without_their_data(void **state UNUSED)
{
    const char *poll = "{'select':[{'table':'beam_restarts'}]}";
    const char *crash =
        "(fun() -> M = monitor(process, cart), gen_server:cast(cart, {divide, secret, 0}), "
        "receive {'DOWN', M, _, _, _} -> ok end end)()";
    struct child *node = NODE_RUN(NULL);
    const char *filters =
        node_eval(node, "logger:remove_handler(default), servers:supervise(cart, permanent), "
                        "lab:backlog(by_hand, 0), logger:get_primary_config()");
    struct client *client = client_connect(node->pid);
    poll_fresh(client, "gc", poll);
    for (int i = 0; i < 5; i++) {
        const char *old = node_eval(node, "whereis(cart)");
        node_eval(node, "%s", crash);
        UNTIL(node_says(node, "is_pid(whereis(cart))") &&
              strcmp(node_eval(node, "whereis(cart)"), old) != 0);
    }
    node_eval(node, "(fun(P) -> unregister(by_hand), exit(P, kill), false = is_process_alive(P) "
                    "end)(whereis(by_hand)), lab:backlog(by_hand, 0)");
    json_t *snapshot;
    UNTIL(ROW(snapshot = client_poll(client, "%s", poll), "beam_restarts", "name", "by_hand"));
    json_t *row = ROW(snapshot, "beam_restarts", "name", "cart");
    assert_int_equal(json_array_size(at(snapshot, "beam_restarts")), 2);
    assert_int_equal(number_at(row, "beam.restarts"), 5);
    assert_string_equal(string_at(row, "beam.supervisor"), "shop_sup");
    assert_string_equal(string_at(row, "beam.exit_reason"), "badarith");
    assert_contains(string_at(row, "beam.crash_site"), "servers:handle_cast/2 (servers.erl:");
    assert_lacks(test_defer(free, json_dumps(snapshot, 0)), "secret");

    client_close(client);
    UNTIL(strcmp(node_eval(node, "logger:get_primary_config()"), filters) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_called_server_is_a_lock_held_by_the_end_of_its_chain),
        TEST(an_answer_that_is_put_off_is_no_lock),
        TEST(a_large_node_is_sampled_and_its_deadlock_is_found),
        TEST(the_callee_is_told_from_other_monitored_processes),
        TEST(restarts_are_counted_with_their_site_and_without_their_data),
    };
    return RUN_TESTS(tests);
}

/* Locks, against lcnt. Needs the lock-counting VM, so only `make test-matrix` runs it. */
#include <stdlib.h>

#include "tests/runtimes/erlang/node.h"

#define CLASSES "{'select':[{'table':'locks','group':'class'}]}"

static json_t *class_of(json_t *snapshot, const char *class)
{
    json_t *row = ROW(snapshot, "lock_classes", "class", class);
    assert_non_null(row);
    return row;
}

/* A busy node answers with its last collect. The second new one surely began after this call. */
static json_t *poll_locks(struct client *client, const char *poll)
{
    json_t *snapshot = client_poll(client, "%s", poll);
    for (int collects = 0; collects < 2; collects++) {
        double last = json_number_value(at(snapshot, "about/locks/counted_ns"));
        UNTIL(json_number_value(
                  at(snapshot = client_poll(client, "%s", poll), "about/locks/counted_ns")) > last);
    }
    return snapshot;
}

static json_t *lcnt_report(struct child *node, const char *class)
{
    return parse("%s", node_eval(node, "[N + 0.0 || N <- contention:report(%s)]", class));
}

/* lcnt rounds each place's time to microseconds, so that one gets a little slack. */
static void assert_between_reports(struct child *node, struct client *client, const char *class)
{
    json_t *before = lcnt_report(node, class);
    json_t *row = class_of(poll_locks(client, CLASSES), class);
    json_t *after = lcnt_report(node, class);
    double ours[] = {number_at(row, "tries"), number_at(row, "collisions"),
                     number_at(row, "wait_ns") / 1000};
    for (size_t i = 0; i < 3; i++) {
        double least = json_number_value(json_array_get(before, i));
        double most = json_number_value(json_array_get(after, i)), slack = i == 2 ? 100 : 0;
        print_message("%s: %.0f <= %.0f <= %.0f\n", class, least, ours[i], most);
        assert_true(least - slack <= ours[i] && ours[i] <= most + slack);
    }
}

static void await_contention(struct client *client, const char *class)
{
    UNTIL(number_at(class_of(poll_locks(client, CLASSES), class), "wait_ns") > 1e4);
}

static void pings_agree_with_lcnt(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = node_attach(node);
    node_eval(node, "contention:ping(40)");
    await_contention(client, "run_queue");
    assert_between_reports(node, client, "run_queue");
    assert_between_reports(node, client, "pix_lock");
}

static void mnesia_transactions_agree_with_lcnt(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED("-mnesia", "schema_location", "ram");
    struct client *client = node_attach(node);
    node_eval(node, "contention:mnesia()");
    await_contention(client, "run_queue");
    assert_between_reports(node, client, "run_queue");
    assert_between_reports(node, client, "meta_name_tab");
}

static void a_contended_table_is_named(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = node_attach(node);
    node_eval(node, "Load = contention:table(orders, [])");
    await_contention(client, "db_tab");
    json_t *snapshot =
        poll_locks(client, "{'detail':{'table':'locks','class':'db_tab'},'select':[{'table':"
                           "'locks','class':'db_tab','by':'growth','limit':1}]}");
    json_t *class = class_of(snapshot, "db_tab"), *row = at(snapshot, "locks/0");
    assert_string_equal(string_at(class, "beam.hottest"), "orders");
    assert_string_equal(string_at(class, "beam.write_concurrency"), "false");
    assert_string_equal(string_at(row, "id"), "orders");
    assert_non_null(at(row, "growth/wait_ns"));
    assert_contains(string_at(snapshot, "detail/sites/0/site"), "erl_db.c:");

    /* The histogram is of nanoseconds, whatever lcnt's heading says. */
    double least_ns = 0;
    for (size_t i = 0; i < json_array_size(at(row, "hist")); i++)
        least_ns += number_at(row, textf("hist/%zu", i)) * (double)(1ULL << i);
    assert_in_range(number_at(row, "wait_ns"), least_ns * 0.9, least_ns * 2.2);

    node_eval(node, "contention:stop(Load), contention:table(carts, [{write_concurrency, true}])");
    await_contention(client, "db_hash_slot");
    class = class_of(poll_locks(client, CLASSES), "db_hash_slot");
    assert_string_equal(string_at(class, "beam.hottest"), "carts");
    assert_string_equal(string_at(class, "beam.write_concurrency"), "true");
}

static void locks_group_by_process(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *owner = textf("inbox %s", node_eval(node, "lab:backlog(inbox, 50000)"));
    struct result batch = RUN(GCTOP, "-b", "-n", "1", "--format", "json", "--group", "owner",
                              "--sort", "locks.tries", "--filter", "inbox", child_pid(node));
    assert_contains(batch.out, owner);

    struct client *client = node_attach(node);
    json_t *snapshot =
        poll_locks(client, textf("{'select':[{'table':'locks','group':'owner','filter':'inbox'},"
                                 "{'table':'locks','owner':'%s','sort':'tries'}]}",
                                 owner));
    assert_string_equal(string_at(snapshot, "lock_owners/0/owner"), owner);
    assert_int_equal(number_at(snapshot, "lock_owners/0/instances"),
                     json_array_size(at(snapshot, "locks")));
    assert_string_equal(string_at(snapshot, "locks/0/class"), "proc_msgq");
    assert_true(number_at(snapshot, "locks/0/tries") >= 50000);

    /* The VM now calls the same locks by another name. */
    double tries = number_at(class_of(snapshot, "proc_msgq"), "tries");
    node_eval(node, "unregister(inbox)");
    assert_true(number_at(class_of(poll_locks(client, CLASSES), "proc_msgq"), "tries") <
                tries + 25000);
}

static void totals_outlast_destroyed_locks_and_a_clear(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = node_attach(node);
    node_eval(node, "ets:new(brief, [named_table]), "
                    "[ets:insert(brief, {N}) || N <- lists:seq(1, 50000)], ok");
    json_t *snapshot = poll_locks(client, CLASSES);
    double tries = number_at(class_of(snapshot, "db_tab"), "tries");
    assert_true(json_is_true(at(snapshot, "about/locks/lower_bound")));
    assert_true(number_at(lcnt_report(node, "db_tab"), "0") >= 50000);

    const char *steps[] = {"ets:delete(brief)", "erts_debug:lcnt_clear()"};
    for (size_t i = 0; i < 2; i++) {
        node_eval(node, "%s", steps[i]);
        snapshot = poll_locks(client, CLASSES);
        assert_in_range(number_at(class_of(snapshot, "db_tab"), "tries"), tries, tries + 25000);
    }
    assert_false(node_says(node, "erts_debug:lcnt_control(copy_save)"));
}

static void a_large_node_needs_deep_and_gets_its_mask_back(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *mask = "erts_debug:lcnt_control(mask)";
    const char *before = node_eval(node, "lab:crowd(6000), %s", mask);
    struct client *client = node_attach(node);
    json_t *snapshot = client_poll(client, CLASSES);
    assert_null(ROW(snapshot, "lock_classes", "class", "run_queue"));
    assert_true(json_is_true(at(snapshot, "about/locks/needs_deep")));
    assert_true(json_is_true(at(snapshot, "deep/permanent")));
    assert_contains(string_at(snapshot, "about/locks/note"), "mask");
    assert_string_equal(node_eval(node, "%s", mask), before);

    snapshot = poll_locks(client, "{'deep':true,'select':[{'table':'locks'}]}");
    assert_true(number_at(class_of(snapshot, "run_queue"), "tries") > 0);
    assert_contains(string_at(snapshot, "about/locks/note"), "process locks");
    assert_lacks(node_eval(node, "%s", mask), "process");

    client_close(client);
    UNTIL(node_says(node, textf("%s =:= %s", mask, before)));
    assert_log_empty(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pings_agree_with_lcnt),
        TEST(mnesia_transactions_agree_with_lcnt),
        TEST(a_contended_table_is_named),
        TEST(locks_group_by_process),
        TEST(totals_outlast_destroyed_locks_and_a_clear),
        TEST(a_large_node_needs_deep_and_gets_its_mask_back),
    };
    return RUN_TESTS(tests);
}

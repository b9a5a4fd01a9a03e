/* Traced collections: each reason, the VM's own counts, the budget and the user's tracing. */
#include <stdlib.h>
#include <string.h>

#include "tests/runtimes/erlang/node.h"

#define DEEP "{'deep':true,'select':[]}"

static struct client *attach_unlimited(struct child *node)
{
    setenv("GCTOP_ERLANG_TRACE_RATE", "100000", 1);
    struct client *client = node_attach(node);
    client_poll(client, DEEP);
    return client;
}

/* Of a kind, or of both if that is NULL; and of every reason if that is NULL. */
static double count(json_t *snapshot, const char *kind, const char *reason)
{
    double sum = 0;
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, "reasons"), index, row)
        if ((!kind || strcmp(string_at(row, "kind"), kind) == 0) &&
            (!reason || strcmp(string_at(row, "reason"), reason) == 0))
            sum += number_at(row, "count");
    return sum;
}

static json_t *settled(struct child *node, struct client *client, const char *filter)
{
    node_eval(node, "(fun(R) -> receive {trace_delivered, _, R} -> ok end end)"
                    "(erlang:trace_delivered(all))");
    const char *poll = textf("{'deep':true,'select':[{'table':'heaps','filter':'%s'}]}", filter);
    poll_fresh(client, "heaps", poll);
    return poll_fresh(client, "heaps", poll);
}

static void each_reason_is_told_apart(void **state UNUSED)
{
    /* The least share of the provoking process's collections that must have that reason. */
    static const struct {
        const char *name, *kind, *reason;
        double share;
    } cases[] = {
        {"heap_full", NULL, "heap full", 0.95},
        {"heap_fragments", NULL, "heap fragments", 0.9},
        {"binary_vheap", NULL, "binary vheap", 0.6},
        {"old_heap_full", "major", "old heap full", 0.1},
        {"old_vheap_full", "major", "old vheap full", 0.1},
        {"fullsweep_after", "major", "fullsweep_after", 1},
        {"forced", "major", "forced", 1},
    };
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = attach_unlimited(node);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *before = settled(node, client, cases[i].name);
        node_eval(node, "reasons:provoke(%s)", cases[i].name);
        json_t *after = settled(node, client, cases[i].name);
        double own = number_at(ROW(after, "heaps", "name", cases[i].name), "gc_count");
        double found = count(after, cases[i].kind, cases[i].reason) -
                       count(before, cases[i].kind, cases[i].reason);
        print_message("%s: %g of %g\n", cases[i].reason, found, own);
        assert_true(found >= own * cases[i].share && found > 0);
        assert_non_null(at(client->hello, textf("glossary/%s", cases[i].reason)));
    }
}

static void counts_agree_with_the_vms(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = attach_unlimited(node);
    const char *vm_count = "element(1, erlang:statistics(garbage_collection))";
    double least = node_number(node, vm_count);
    assert_in_range(number_at(poll_fresh(client, "gc", DEEP), "gc/count"), least,
                    node_number(node, vm_count) + 100);

    /* For one process the VM counts the minors since the last major, which here is its first. */
    node_eval(node, "reasons:provoke(heap_full)");
    json_t *snapshot = settled(node, client, "heap_full"), *row = at(snapshot, "heaps/0");
    assert_int_equal(number_at(row, "beam.major_gcs"), 1);
    assert_int_equal(number_at(row, "gc_count") - 1, number_at(row, "beam.minor_gcs"));
    /* Each round makes a tuple of four words, and put/2 one of three. */
    assert_near(number_at(row, "allocated_bytes"), 10000 * 56, 0.05);
    assert_near(number_at(row, "reclaimed_bytes"), 10000 * 56, 0.05);
    assert_true(number_at(row, "gc_time_ns") > 0);

    /* Each of these aborts minor collections, which the VM does not count. */
    double vm = node_number(node, "lists:sum([begin N = reasons:counted(old_heap_full), "
                                  "unregister(old_heap_full), N end || _ <- lists:seq(1, 20)])");
    json_t *after = settled(node, client, "heap_full");
    double traced = count(after, NULL, NULL) - count(snapshot, NULL, NULL);
    print_message("traced %g; the VM counted %g within that time\n", traced, vm);
    assert_true(traced >= vm * 0.98);
    assert_true(traced <= number_at(poll_fresh(client, "gc", DEEP), "gc/count") -
                              number_at(snapshot, "gc/count") + 5);
    assert_int_equal(number_at(ROW(after, "phases", "name", "major"), "count"),
                     count(after, "major", NULL));
    assert_string_equal(string_at(after, "phases/0/group"), "compact");
    assert_contains(string_at(after, "about/phases/note"), "no mark or sweep");
}

static void the_fine_histogram_places_each_pause(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = attach_unlimited(node);
    node_eval(node, "reasons:provoke(forced), garbage_collect(lab:fat(fat))");
    json_t *gc = at(settled(node, client, "forced"), "gc"), *bucket;
    double coarse[40] = {0};
    size_t i, last = 0;
    json_array_foreach (at(gc, "pause_hist_fine"), i, bucket) {
        last = (size_t)number_at(bucket, "0");
        coarse[last / 8] += number_at(bucket, "1");
    }
    json_array_foreach (at(gc, "pause_hist"), i, bucket)
        assert_int_equal(coarse[i], json_number_value(bucket));
    uint64_t width = (UINT64_C(1) << last / 8) / 8;
    assert_in_range(number_at(gc, "max_ns"), width * (8 + last % 8), width * (9 + last % 8));
}

static void recent_collections_follow_on(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    struct client *client = attach_unlimited(node);
    node_eval(node, "reasons:provoke(forced)");
    json_t *snapshot = settled(node, client, "forced");
    assert_int_equal(json_array_size(at(snapshot, "recent")), 64);
    json_t *one = ROW(snapshot, "recent", "heap", string_at(snapshot, "heaps/0/id"));
    assert_string_equal(string_at(one, "reason"), "forced");
    assert_in_range(number_at(one, "at_ns"), 1, number_at(snapshot, "uptime_ns"));
    double since = number_at(snapshot, "recent/-2/seq");
    assert_int_equal(
        number_at(client_poll(client, "{'deep':true,'since':%.0f}", since), "recent/0/seq"),
        number_at(snapshot, "recent/-1/seq"));
}

static void a_storm_keeps_to_the_budget(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "register(storm, spawn(lab, garbage, [1 bsl 50]))");
    setenv("GCTOP_ERLANG_TRACE_RATE", "500", 1);
    struct client *client = node_attach(node);
    json_t *snapshot;
    UNTIL(number_at(snapshot = client_poll(client, DEEP), "about/reasons/counted_ns") > 2e9);

    /* Beyond the budget is only what came while the tracer waited for a core. */
    double traced = count(snapshot, NULL, NULL);
    print_message("traced %g of %g\n", traced, number_at(snapshot, "gc/count"));
    assert_true(traced >= 500 && traced < number_at(snapshot, "gc/count") / 10);
    UNTIL(strstr(string_at(snapshot = client_poll(client, DEEP), "about/reasons/note"), "covers") &&
          number_at(ROW(snapshot, "gauges", "name", "beam.trace_coverage"), "value") < 20);
    assert_contains(string_at(snapshot, "about/reasons/note"), "inferred");
    assert_contains(string_at(snapshot, "about/heaps/note"), "sampled");
    UNTIL(count(client_poll(client, DEEP), NULL, NULL) > traced + 100);
}

static void tracing_is_deep(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    node_eval(node, "lab:spinner(spinner)");
    struct client *client = node_attach(node);
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "about/reasons/counted_ns"), 0);
    assert_true(json_is_true(at(snapshot, "about/reasons/needs_deep")));
    assert_true(json_is_false(at(snapshot, "deep/on")));
    assert_contains(string_at(snapshot, "deep/cost"), "erlang:trace");

    UNTIL(ROW(client_poll(client, DEEP), "reasons", "reason", "heap full"));
    client_poll(client, "{}");
    assert_int_equal(node_number(node, "erlang:trace(whereis(spinner), true, [exiting])"), 1);
    assert_log_empty(node);
}

/* From OTP 27. Two sessions that trace the collections of one process would crash the VM. */
static void the_tracer_gives_way_to_a_session(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *open = "trace:session_create(mine, spawn(fun F() -> receive _ -> F() end end), [])";
    node_eval(node,
              "lab:spinner(spinner), S = %s, "
              "trace:process(S, all, true, [garbage_collection])",
              open);
    struct client *client = node_attach(node);
    json_t *snapshot = client_poll(client, DEEP);
    assert_contains(string_at(snapshot, "about/reasons/note"), "another trace session");
    assert_int_equal(count(snapshot, NULL, NULL), 0);

    node_eval(node, "trace:session_destroy(S)");
    UNTIL(count(client_poll(client, DEEP), NULL, "heap full") > 0);
    node_eval(node, "S2 = %s", open);
    UNTIL(node_says(node, "erlang:trace_info(new, flags) =:= {flags, []}"));
    node_eval(node, "trace:process(S2, all, true, [garbage_collection]), reasons:provoke(forced)");
    assert_contains(string_at(client_poll(client, DEEP), "about/reasons/note"), "another trace");
    UNTIL(node_says(node, "erlang:trace_info({trace, session_create, 3}, all) =:= {all, false}"));
    assert_log_empty(node);
}

static void the_users_tracing_is_left_alone(void **state UNUSED)
{
    struct child *node = NODE_DISTRIBUTED(NULL);
    const char *before = node_eval(
        node,
        "lab:spinner(ours), S = lab:spinner(theirs), T = spawn(fun F() -> receive _ -> F() end "
        "end), [erlang:trace(W, true, [garbage_collection, {tracer, T}]) || W <- [S, new]], "
        "Look = fun() -> [erlang:trace_info(W, I) || W <- [S, new], I <- [flags, tracer]] end, "
        "Look()");
    struct client *client = node_attach(node);
    UNTIL(count(client_poll(client, DEEP), NULL, "heap full") > 1500);
    assert_string_equal(node_eval(node, "Look()"), before);
    client_close(client);
    UNTIL(node_says(node, "whereis(gctop_root) =:= undefined"));
    assert_string_equal(node_eval(node, "Look()"), before);
    assert_log_empty(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_reason_is_told_apart),
        TEST(counts_agree_with_the_vms),
        TEST(the_fine_histogram_places_each_pause),
        TEST(recent_collections_follow_on),
        TEST(a_storm_keeps_to_the_budget),
        TEST(tracing_is_deep),
        TEST(the_users_tracing_is_left_alone),
    };
    const struct CMUnitTest with_sessions[] = {TEST(the_tracer_gives_way_to_a_session)};
    return RUN_TESTS(tests) + (getenv("ERLANG_HAS_SESSIONS") ? RUN_TESTS(with_sessions) : 0);
}

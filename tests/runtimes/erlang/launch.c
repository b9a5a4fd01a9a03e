/* Nodes that gctop starts: erl and escript, with the user's own flags, to their last figures. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/runtimes/erlang/node.h"

#define STEADY "tests/workloads/erlang/steady.escript"

static void an_escript_runs_as_it_does_bare(void **state UNUSED)
{
    struct child *script = START(GCTOP, "run", "--", otp_program("escript"), STEADY);
    child_expect(script, "ready");
    struct client *client = client_connect(script->pid);
    assert_string_equal(string_at(client->hello, "name"), "steady.escript");
    assert_int_equal(number_at(client->hello, "ppid"), getpid());
    UNTIL(ROW(client_poll(client, "{'deep':true}"), "stores", "name", "orders"));

    struct result result = child_finish(script);
    assert_int_equal(result.status, 7);
    assert_string_equal(result.out, "ready\ndone\n");
    assert_string_equal(result.err, "");
}

static void the_users_flags_and_arguments_stay(void **state UNUSED)
{
    const char *show = "io:format(\"~p ~p~n\", [init:get_argument(mine), "
                       "init:get_plain_arguments()]), halt().";
    const char *flags[] = {"-mine 'a b'", "plain -mine 1 -extra last"};
    for (size_t i = 0; i < 2; i++) {
        setenv("ERL_AFLAGS", flags[i], 1);
        const char *erl = otp_program("erl");
        struct result bare = RUN(erl, "word", "-noshell", "-eval", show);
        struct result twice =
            RUN(GCTOP, "run", "--", GCTOP, "run", "--", erl, "word", "-noshell", "-eval", show);
        assert_contains(bare.out, "word");
        assert_string_equal(twice.out, bare.out);
        assert_string_equal(twice.err, "");
    }
}

static void an_unwatched_agent_switches_nothing_on_and_stays(void **state UNUSED)
{
    struct child *node = NODE_RUN(NULL);
    const char *off = "begin #{accounting := A, wall_time := W, traced := T} = lab:traces(), "
                      "{A, W, T} =:= {false, undefined, []} end";
    const char *is_off = textf("(fun() -> %s end)()", off);
    assert_true(node_says(node, is_off));
    struct client *client = client_connect(node->pid);
    UNTIL(at(client_poll(client, "{'deep':true}"), "gc/time_ns"));
    assert_false(node_says(node, is_off));
    double time_ns = number_at(client_poll(client, "{'deep':true}"), "gc/time_ns");
    client_close(client);
    UNTIL(node_says(node, is_off));

    struct client *again = client_connect(node->pid);
    assert_string_equal(string_at(again->hello, "instance"), string_at(client->hello, "instance"));
    assert_true(number_at(client_poll(again, "{'passive':true}"), "gc/time_ns") >= time_ns);
}

static void a_short_job_is_counted_to_an_orderly_stop(void **state UNUSED)
{
    struct result batch =
        RUN(GCTOP, "-b", "--deep", "--format", "json", "--", otp_program("erl"), "-noshell", "-pa",
            built("tests/workloads/erlang"), "-eval", "reasons:provoke(forced), init:stop(3).");
    assert_int_equal(batch.status, 3);
    json_t *last = at(parse_lines(batch.out), "-1");
    assert_true(json_is_true(at(last, "final")));
    assert_in_range(number_at(ROW(last, "reasons", "kind", "major", "reason", "forced"), "count"),
                    100, 130);
    assert_int_equal(access(client_path(number_at(last, "target/pid")), F_OK), -1);
}

static void halt_leaves_the_figures_incomplete(void **state UNUSED)
{
    struct result batch = RUN(GCTOP, "-b", "--format", "json", "--", otp_program("erl"), "-noshell",
                              "-eval", "halt(4).");
    assert_int_equal(batch.status, 4);
    assert_non_null(at(parse_lines(batch.out), "0/gc/count"));
    assert_contains(batch.err, "incomplete");
}

static void a_prefix_may_have_a_space_and_a_quote(void **state UNUSED)
{
    const char *prefix = scratch("it's my prefix");
    assert_int_equal(RUN("mkdir", prefix).status, 0);
    assert_int_equal(RUN("cp", "-r", built("bin"), built("lib"), built("libexec"), prefix).status,
                     0);
    const char *gctop = textf("%s/bin/gctop", prefix);
    client_connect(node_start(ARGV(gctop, "run", "--"), NULL)->pid);
    assert_int_equal(RUN(gctop, "-b", "-n", "1", child_pid(NODE_DISTRIBUTED(NULL))).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_escript_runs_as_it_does_bare),
        TEST(the_users_flags_and_arguments_stay),
        TEST(an_unwatched_agent_switches_nothing_on_and_stays),
        TEST(a_short_job_is_counted_to_an_orderly_stop),
        TEST(halt_leaves_the_figures_incomplete),
        TEST(a_prefix_may_have_a_space_and_a_quote),
    };
    return RUN_TESTS(tests);
}

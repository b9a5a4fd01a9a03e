/*
 * Each Erlang rule is raised by a real node, and each printed setting halves what the VM itself
 * counts. With $ERLANG_LCNT_PREFIX, it tests the rule that needs the lock-counting VM instead.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/advice.h"

static const char *trouble(const char *arguments)
{
    const char *prefix = getenv("ERLANG_LCNT_PREFIX");
    return textf("'%s%serl' -noinput +S 2:2 +sbwt none -pa '%s' -run trouble main %s",
                 prefix ? prefix : "", prefix ? "/bin/" : "", built("tests/workloads/erlang"),
                 arguments);
}

/* What a node with no agent counts over some rounds of its work. */
static double counted(const char *arguments)
{
    struct child *node = START("sh", "-c", textf("exec %s 2>&1", trouble(arguments)));
    double count = 0;
    for (int round = 0; round < 3; round++)
        count += strtod(child_expect(node, "counted "), NULL);
    kill(node->pid, SIGKILL);
    return count;
}

static void cure(const char *options, const char *name, const char *rule, const char *subject)
{
    struct child *monitor = advice_watch(options, trouble(name));
    json_t *piece = advice_await(monitor, rule);
    const char *remedy = string_at(piece, "remedy");
    kill(-monitor->pid, SIGKILL);
    assert_contains(string_at(piece, "evidence"), subject);
    advice_halved(remedy, counted(name), counted(textf("%s '%s'", name, remedy)));
}

static void min_heap_size_cures_constant_collection(void **state UNUSED)
{
    cure("", "min_heap", "erlang_min_heap", "worker (<0.");
}

static void a_larger_vheap_cures_binary_pressure(void **state UNUSED)
{
    cure("", "binary_gc", "erlang_binary_gc", "worker (<0.");
}

static void tracing_tells_the_same_from_the_reasons(void **state UNUSED)
{
    struct child *monitor = advice_watch("--deep", trouble("binary_gc"));
    UNTIL(strstr(string_at(advice_await(monitor, "erlang_binary_gc"), "evidence"),
                 "most collections are for a full binary vheap"));
}

static void explicit_collections_are_noticed(void **state UNUSED)
{
    json_t *piece = advice_await(advice_watch("--deep", trouble("explicit")), "explicit_gc");
    assert_contains(string_at(piece, "evidence"), "asked for by garbage_collect");
}

/* Side by side, as they are mostly waiting. */
static void what_grows_is_named_and_a_healthy_node_is_left_alone(void **state UNUSED)
{
    static const struct {
        const char *name, *rule, *process;
    } cases[] = {{"mailbox", "erlang_mailbox", "slow_logger"},
                 {"binary_memory", "erlang_binary_memory", "header_cache"},
                 {"leak", "live_growth", "audit_log"}};
    struct child *monitors[3];
    for (size_t i = 0; i < 3; i++)
        monitors[i] = advice_watch("", trouble(cases[i].name));
    advice_expect_none("-d 0.4", trouble("healthy"));
    for (size_t i = 0; i < 3; i++) {
        UNTIL(strstr(string_at(advice_await(monitors[i], cases[i].rule), "evidence"),
                     cases[i].process));
        kill(-monitors[i]->pid, SIGKILL);
    }
}

/* Side by side too. The first advice names the cause, and none offers a larger heap. */
static void each_incident_is_named_first(void **state UNUSED)
{
    static const struct {
        const char *name, *options, *rule, *evidence;
    } cases[] = {
        {.name = "chain", .rule = "erlang_bottleneck", .evidence = "goes to ledger <"},
        {.name = "ring", .rule = "deadlock", .evidence = "calls shipping <"},
        {.name = "crash_loop",
         .rule = "erlang_restarts",
         .evidence = "badarith, in servers:handle_cast/2"},
        {.name = "full +P 1024", .rule = "erlang_limit", .evidence = "began in lab:idle/0"},
        {.name = "fragments", .rule = "erlang_fragmentation", .evidence = "binary_alloc"},
        {.name = "unmatched", .rule = "erlang_backlog", .evidence = "picky (<"},
        {.name = "processes", .rule = "erlang_process_growth", .evidence = "trouble:await_reply/0"},
        {.name = "tables", .rule = "erlang_ets_growth", .evidence = "The owner is indexer"},
        {.name = "workers", .rule = "erlang_heap_growth", .evidence = "trouble:hoard/1"},
        {.name = "atoms",
         .options = "--deep",
         .rule = "erlang_atom_growth",
         .evidence = "trouble:make_key/0"},
    };
    enum { COUNT = sizeof cases / sizeof *cases };
    struct child *monitors[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        monitors[i] = advice_watch(textf("-d 0.5 %s", cases[i].options ? cases[i].options : ""),
                                   trouble(cases[i].name));
    for (size_t i = 0; i < COUNT; i++) {
        json_t *first;
        UNTIL((first = at(parse_lines(file_text(monitors[i]->out_path)), "-1/advice/0")) &&
              strcmp(string_at(first, "rule"), cases[i].rule) == 0 &&
              strstr(string_at(first, "evidence"), cases[i].evidence));
        assert_lacks(file_text(monitors[i]->out_path), "process_flag(");
        kill(-monitors[i]->pid, SIGKILL);
    }
}

static void write_concurrency_cures_a_contended_table(void **state UNUSED)
{
    cure("", "ets", "erlang_ets", "ETS table sessions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(min_heap_size_cures_constant_collection),
        TEST(a_larger_vheap_cures_binary_pressure),
        TEST(tracing_tells_the_same_from_the_reasons),
        TEST(explicit_collections_are_noticed),
        TEST(each_incident_is_named_first),
        TEST(what_grows_is_named_and_a_healthy_node_is_left_alone),
    };
    const struct CMUnitTest counting_locks[] = {TEST(write_concurrency_cures_a_contended_table)};
    return getenv("ERLANG_LCNT_PREFIX") ? RUN_TESTS(counting_locks) : RUN_TESTS(tests);
}

/* What is left of an incident afterwards: the report's story, the diff, stacks and evidence. */
#include <string.h>

#include "tests/support/mock.h"
#include "tests/support/test.h"

#define MIB 1048576

/* A plain recording with a sample a second, whose members `sample` writes. */
static const char *written(const char *name, int seconds, const char *(*sample)(int second))
{
    FILE *plain = fopen(scratch(name), "we");
    fputs("{\"gctop_recording\":1}\n{\"target\":1,\"hello\":{\"gctop\":1,\"pid\":9}}\n", plain);
    for (int second = 1; second <= seconds; second++) {
        json_dumpf(parse("{'target':1,'time':'2024-01-01T00:%02d:%02d.000Z','uptime_ns':%de9,%s}",
                         second / 60, second % 60, second, sample(second)),
                   plain, JSON_COMPACT);
        fputc('\n', plain);
    }
    fclose(plain);
    return scratch(name);
}

static const char *spike(int second)
{
    bool bad = second >= 600 && second < 660;
    return textf("'host':{'rss_bytes':%d},'gauges':[{'name':'calm','value':3}],"
                 "'heaps':[{'id':'importer','heap_bytes':%d}],'advice':[%s]",
                 (bad ? 900 : 100) * MIB, (bad ? 800 : 1) * MIB,
                 bad ? "{'rule':'big','summary':'s','evidence':'e','meaning':'m','remedy':'r',"
                       "'culprit':{'table':'heaps','row':{'id':'importer'},"
                       "'detail':{'stack':['load_all (import.c:9)']}}}"
                     : "");
}

static void a_report_tells_of_an_incident_that_has_passed(void **state UNUSED)
{
    const char *path = written("r", 1200, spike), *page = RUN(GCTOP, "report", path).out;
    assert_true(strstr(page, "[big]") < strstr(page, "Host "));
    assert_contains(page, "from 2024-01-01T00:10:00.000Z to 2024-01-01T00:10:59.000Z");
    assert_contains(page, "load_all (import.c:9)");
    assert_contains(page, "    100M    900M    100M  00:10:00Z");
    assert_contains(page, "Heaps (at its worst, 00:10:00Z)");
    assert_contains(page, "importer   800M");
    assert_lacks(page, "calm");

    json_t *report = at(parse_lines(RUN(GCTOP, "report", "--format", "json", path).out), "0");
    assert_int_equal(number_at(report, "period/samples"), 1200);
    assert_int_equal(number_at(report, "host/peak_rss_bytes"), 900 * MIB);
    assert_int_equal(number_at(report, "period/worst/heaps/rows/0/heap_bytes"), 800 * MIB);
}

static const char *collecting(int second)
{
    return textf("'gc':{'time_ns':%de8,'count':%d},'host':{'rss_bytes':%d}", 4 * second,
                 10 * second, 300 * MIB);
}

static const char *roomy(int second)
{
    return textf("'gc':{'time_ns':%de8,'count':%d},'host':{'rss_bytes':%d}", second, 10 * second,
                 (second == 5 ? 480 : 300) * MIB);
}

static void a_diff_has_the_cost_beside_the_gain_and_nothing_that_stayed(void **state UNUSED)
{
    const char *page =
        RUN(GCTOP, "diff", written("a", 10, collecting), written("b", 10, roomy)).out;
    assert_contains(page, "Gains    GC time -75%\n");
    assert_contains(page, "Costs    resident memory, peak +60%\n");
    assert_lacks(page, "collections");
    assert_lacks(page, "last seen");
}

static void the_culprit_s_detail_is_fetched_once_and_stays_with_the_advice(void **state UNUSED)
{
    struct mock *mock = mock_start(
        NULL, "{'uptime_ns':@1000000000,'locks':[{'class':'db','id':'1','collisions':@50,"
              "'wait_ns':@3000000000}],'detail':{'table':'locks','class':'db','id':'1',"
              "'stack':['flush (db.c:4)'],'fields':{'held by':'writer'}}}");
    RUN(GCTOP, "record", "-o", scratch("r"), "-n5", "-d0.01", mock->pid);
    json_t *samples = parse_lines(RUN(GCTOP, "-b", "--format", "json", scratch("r")).out);
    assert_string_equal(string_at(samples, "-1/advice/0/culprit/detail/stack/0"), "flush (db.c:4)");

    mock = mock_start(NULL, "{'uptime_ns':@1000000000,'locks':[{'class':'db','id':'1',"
                            "'collisions':@50,'wait_ns':@3000000000}]}");
    RUN(GCTOP, "-b", "-n2", "-d0.01", mock->pid);
    assert_null(at(parse_lines(mock_polls(mock)), "0/poll/detail"));
    assert_string_equal(string_at(parse_lines(mock_polls(mock)), "1/poll/detail/class"), "db");
}

static void folded_stacks_add_up_to_the_counter(void **state UNUSED)
{
    struct mock *mock = mock_start("{'gctop':1,'pid':$,'selectable':['holders']}",
                                   "{'uptime_ns':@1000000000,'holders':[{'id':'1','lock':'db',"
                                   "'stack':['sweep;all','main'],'caused_wait_ns':@7000000}]}");
    assert_string_equal(
        RUN(GCTOP, "-b", "-n2", "-d0.01", "--format", "folded", "--pane", "holders", mock->pid).out,
        "main;sweep,all;[db] 7000\nmain;sweep,all;[db] 7000\n");
    assert_string_equal(
        RUN(GCTOP, "report", "-n4", "-d0.01", "--format", "folded", "--pane", "holders", mock->pid)
            .out,
        "main;sweep,all;[db] 21000\n");
    struct result run = RUN(GCTOP, "-b", "--format", "folded", mock->pid);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "--pane holders, waits or allocations");
}

static void no_output_has_a_character_that_steers_a_terminal(void **state UNUSED)
{
    static const char *const formats[] = {"text", "json", "csv", "folded"};
    struct mock *mock = mock_start(NULL, "{'waits':[{'id':'a\\u009b\\u202e\\u007fz','threads':1,"
                                         "'wait_ns':5000}]}");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const char *out =
            RUN(GCTOP, "-b", "-n1", "--pane", "waits", "--format", formats[i], mock->pid).out;
        assert_contains(out, i == 1 ? "a\\u009B\\u202E\\u007Fz" : "a???z");
    }
}

static void an_appended_part_is_partial_by_its_own_selections(void **state UNUSED)
{
    struct mock *mock =
        mock_start("{'gctop':1,'pid':$,'instance':'a'}",
                   "{'heaps':[{'id':'a','used_bytes':2}],'about':{'heaps':{'population':50}}}");
    RUN(GCTOP, "record", "-o", scratch("r"), "-n1", "--sort", "used_bytes", mock->pid);
    RUN(GCTOP, "record", "-o", scratch("r"), "-n1", mock->pid);
    json_t *samples =
        parse_lines(RUN(GCTOP, "-b", "--format", "json", "--sort", "used_bytes", scratch("r")).out);
    assert_null(at(samples, "0/about/heaps/partial_ranking"));
    assert_true(json_is_true(at(samples, "1/about/heaps/partial_ranking")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_report_tells_of_an_incident_that_has_passed),
        TEST(a_diff_has_the_cost_beside_the_gain_and_nothing_that_stayed),
        TEST(the_culprit_s_detail_is_fetched_once_and_stays_with_the_advice),
        TEST(folded_stacks_add_up_to_the_counter),
        TEST(no_output_has_a_character_that_steers_a_terminal),
        TEST(an_appended_part_is_partial_by_its_own_selections),
    };
    return RUN_TESTS(tests);
}

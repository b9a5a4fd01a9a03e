/* report and diff, and advice in batch output. */
#include <signal.h>
#include <string.h>

#include "tests/support/mock.h"
#include "tests/support/test.h"

#define HELLO(size)                                                                                \
    "{'gctop':1,'runtime':'mock','pid':$,'name':'toy','settings':{'SIZE':'" size "','SAME':'1'}}"
#define SLOW                                                                                       \
    "{'uptime_ns':@1000000000,'gc':{'count':@100,'pause_ns':@400000000,'pause_hist':[0,@99,@1]},"  \
    "'reasons':[{'kind':'minor','reason':'full','count':@98},"                                     \
    "{'kind':'major','reason':'=rare\\u001b[2J','count':@2}],"                                     \
    "'phases':[{'name':'marking','time_ns':@300000000}],'heaps':[{'id':'h','heap_bytes':4096}],"   \
    "'locks':[{'class':'db','id':'1','collisions':@5,'wait_ns':@1000000}]}"
#define FAST                                                                                       \
    "{'uptime_ns':@1000000000,'gc':{'count':@25,'pause_ns':@40000000},"                            \
    "'reasons':[{'kind':'minor','reason':'full','count':@25}],"                                    \
    "'locks':[{'class':'db','id':'1','collisions':@5,'wait_ns':@1000000}]}"

static const char *recorded(const char *name, const char *hello, const char *snapshot,
                            const char *count)
{
    struct mock *mock = mock_start(hello, snapshot);
    assert_int_equal(
        RUN(GCTOP, "record", "-o", scratch(name), "-d", "0.01", "-n", count, mock->pid).status, 0);
    return scratch(name);
}

static void a_report_covers_the_period_and_not_what_came_before(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, SLOW);
    json_t *whole = parse_lines(RUN(GCTOP, "report", "--format", "json", "-n", "1", mock->pid).out);
    assert_true(json_is_true(at(whole, "0/period/from_start")));
    assert_int_equal(number_at(whole, "0/gc/count"), 100);

    json_t *reports = parse_lines(
        RUN(GCTOP, "report", "--format", "json", "-d", "0.01", "-n", "5", mock->pid).out);
    assert_int_equal(json_array_size(reports), 1);
    assert_int_equal(number_at(reports, "0/period/duration_ns"), 4e9);
    assert_int_equal(number_at(reports, "0/period/stopped_percent"), 40);
    assert_int_equal(number_at(reports, "0/gc/count"), 400);
    assert_int_equal(number_at(reports, "0/gc/count_per_s"), 100);
    assert_int_equal(number_at(reports, "0/reasons/0/count"), 392);
    assert_int_equal(number_at(reports, "0/locks/0/collisions"), 20);
    assert_contains(string_at(reports, "0/advice/0/evidence"), "400 collections in 4 s");
}

static void the_page_has_every_part_and_no_escape(void **state UNUSED)
{
    static const char *const parts[] = {
        "40.0% of the time", "p50 4ns", "p99.9 8ns", "minor full", "marking", "4.0K", "\ndb ",
        "[gc_time]",         "Remedy"};
    const char *page = RUN(GCTOP, "report", recorded("r", NULL, SLOW, "3")).out;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_contains(page, parts[i]);
    assert_lacks(page, "\033");
}

static void advice_that_has_passed_is_reported_with_its_time(void **state UNUSED)
{
    FILE *plain = fopen(scratch("r"), "we");
    fputs("{\"gctop_recording\":1}\n{\"target\":1,\"hello\":{\"gctop\":1}}\n", plain);
    for (int second = 1; second <= 3000; second++)
        fprintf(plain,
                "{\"target\":1,\"time\":\"2024-01-01T00:%02d:%02d.000Z\",\"gc\":{\"count\":%d},"
                "\"advice\":[%s]}\n",
                second / 60, second % 60, second,
                second != 1202 ? ""
                               : "{\"rule\":\"deadlock\",\"summary\":\"s\",\"evidence\":\"e\","
                                 "\"meaning\":\"m\",\"remedy\":\"r\"}");
    fclose(plain);
    json_t *reports = parse_lines(RUN(GCTOP, "report", "--format", "json", scratch("r")).out);
    assert_int_equal(number_at(reports, "0/gc/count"), 2999);
    assert_string_equal(string_at(reports, "0/advice/0/last_seen"), "2024-01-01T00:20:02.000Z");
}

static void a_job_is_counted_whole_live_and_recorded_and_keeps_its_status(void **state UNUSED)
{
    const char *job = "ruby -e '7.times { GC.start }; puts :hello'; exit 3";
    struct result live = RUN(GCTOP, "report", "--format", "json", "--", "sh", "-c", job);
    assert_int_equal(RUN(GCTOP, "record", "-o", scratch("r"), "--", "sh", "-c", job).status, 3);
    const char *outputs[] = {live.out, RUN(GCTOP, "report", "--format", "json", scratch("r")).out};
    assert_int_equal(live.status, 3);
    assert_contains(live.err, "hello");
    for (size_t i = 0; i < 2; i++) {
        json_t *reports = parse_lines(outputs[i]);
        assert_int_equal(json_array_size(reports), 1);
        assert_true(json_is_true(at(reports, "0/period/from_start")));
        assert_int_equal(number_at(ROW(reports, "0/reasons", "reason", "explicit"), "count"), 7);
    }
}

static void an_interrupt_reports_at_once(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, SLOW);
    struct child *report = START(GCTOP, "report", "-n", "9999", "-d", "0.02", mock->pid);
    UNTIL(json_array_size(parse_lines(mock_polls(mock))) > 2);
    kill(report->pid, SIGINT);
    assert_contains(child_finish(report).out, "40.0% of the time");
}

static void a_diff_compares_rates_with_the_largest_change_first(void **state UNUSED)
{
    const char *before = recorded("a", HELLO("1"), SLOW, "3");
    const char *after = recorded("b", HELLO("8"), FAST, "9");
    json_t *diff = at(parse_lines(RUN(GCTOP, "diff", "--format", "json", before, after).out), "0");
    json_t *count = ROW(diff, "changes", "table", "gc", "field", "count");
    assert_string_equal(string_at(diff, "changes/0/field"), "pause_ns");
    assert_int_equal(number_at(count, "before"), number_at(count, "after"));
    assert_near(number_at(count, "rate_change_percent"), -75, 0);
    assert_int_equal(number_at(ROW(diff, "changes", "row", "major =rare\033[2J"), "after"), 0);
    assert_true(json_is_null(at(ROW(diff, "changes", "row", "marking"), "after")));
    assert_string_equal(string_at(diff, "advice/gone/0/rule"), "gc_time");

    const char *page = RUN(GCTOP, "diff", before, after).out;
    assert_contains(page, "SIZE: 1 -> 8");
    assert_contains(page, "   40.0%    4.0%    -90%");
    assert_true(strstr(page, "GCs: minor full") < strstr(page, "GCs: major"));
    assert_lacks(page, "SAME");
    assert_lacks(page, "\033");
}

static void a_diff_refuses_what_is_no_recording(void **state UNUSED)
{
    const char *path = recorded("a", NULL, FAST, "1");
    assert_int_equal(RUN(GCTOP, "diff", path).status, 2);
    assert_contains(RUN(GCTOP, "diff", path, scratch("none")).err, "no such recording");
    struct result run = RUN(GCTOP, "diff", path, "Makefile");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "Makefile is not a gctop recording");
}

static void batch_output_has_the_advice_in_each_format(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, SLOW);
    assert_contains(RUN(GCTOP, "-b", "-n", "1", mock->pid).out, "! 40% of the time goes to");
    assert_lacks(RUN(GCTOP, "-b", "-n", "1", "--pane", "advice", mock->pid).out, "marking");
    assert_contains(
        RUN(GCTOP, "-b", "-n", "1", "--pane", "advice", "--format", "csv", mock->pid).out,
        ",toy,gc_time,40% of the time goes to garbage collection,\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_report_covers_the_period_and_not_what_came_before),
        TEST(the_page_has_every_part_and_no_escape),
        TEST(advice_that_has_passed_is_reported_with_its_time),
        TEST(a_job_is_counted_whole_live_and_recorded_and_keeps_its_status),
        TEST(an_interrupt_reports_at_once),
        TEST(a_diff_compares_rates_with_the_largest_change_first),
        TEST(a_diff_refuses_what_is_no_recording),
        TEST(batch_output_has_the_advice_in_each_format),
    };
    return RUN_TESTS(tests);
}

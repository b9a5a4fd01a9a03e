/* gctop -b, run, list and demo, as a script meets them. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/host.h"
#include "tests/support/mock.h"
#include "tests/support/test.h"

#define HELLO                                                                                      \
    "{'gctop':1,'runtime':'mock','pid':$,'name':'toy','columns':[{'table':'heaps','key':'mock."    \
    "work','label':'WORK','type':'counter'}]}"
#define SNAPSHOT                                                                                   \
    "{'uptime_ns':@1000000000,'gc':{'count':@7},"                                                  \
    "'heaps':[{'id':'a','name':'small','heap_bytes':10,'mock.work':@50},{'id':'b','name':'big','"  \
    "heap_bytes':2048,'mock.work':@2},{'id':'c'}],"                                                \
    "'locks':[{'class':'db','id':'1','owner':'p','wait_ns':@100000000},{'class':'db','id':'2','"   \
    "owner':'q','wait_ns':@300000000},"                                                            \
    "{'class':'once','id':'1','owner':'p','wait_ns':9000000000}]}"

#define BATCH(mock, ...) RUN(GCTOP, "-b", "-d", "0.01", __VA_ARGS__, (mock)->pid).out
#define JSON(mock, ...) parse_lines(BATCH(mock, "--format", "json", __VA_ARGS__))

static void json_has_a_line_a_sample_with_rates_from_the_second(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    json_t *lines = JSON(mock, "-n", "2");
    assert_int_equal(json_array_size(lines), 2);
    assert_true(json_is_null(at(lines, "0/gc/count_per_s")));
    assert_int_equal(number_at(lines, "1/gc/count_per_s"), 7);
    assert_true(json_is_null(at(lines, "1/gc/time_ns")));
    assert_int_equal(number_at(lines, "1/target/pid"), mock->child->pid);
    assert_int_equal(strlen(string_at(lines, "1/time")), strlen("2000-01-01T00:00:00.000Z"));
    assert_true(json_is_array(at(lines, "1/advice")));
    assert_true(number_at(lines, "1/host/rss_bytes") > 0);
    assert_string_equal(string_at(lines, "1/heaps/0/name"), "big");
    assert_true(json_is_null(at(lines, "1/heaps/2/heap_bytes")));
    assert_int_equal(number_at(lines, "1/heaps/1/mock.work_per_s"), 50);
    /* By total until there is a rate to go by. */
    assert_string_equal(string_at(lines, "0/locks/0/class"), "once");
    assert_string_equal(string_at(lines, "1/locks/0/class"), "db");
    assert_int_equal(number_at(lines, "1/locks/0/instances"), 2);
    assert_int_equal(number_at(lines, "1/locks/0/wait_ns_per_s"), 400000000);
}

static void sort_group_filter_and_limit_shape_the_rows_and_the_poll(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    assert_string_equal(string_at(JSON(mock, "-n1", "--sort", "mock.work"), "0/heaps/0/id"), "a");
    assert_string_equal(string_at(JSON(mock, "-n1", "--sort", "heaps.WORK"), "0/heaps/0/id"), "a");
    assert_string_equal(string_at(JSON(mock, "-n2", "--sort", "locks.wait_ns"), "1/locks/0/class"),
                        "once");
    assert_string_equal(string_at(JSON(mock, "-n2", "--group", "instance"), "1/locks/0/id"), "2");
    assert_string_equal(string_at(JSON(mock, "-n2", "--group", "owner"), "1/locks/0/owner"), "q");
    assert_int_equal(json_array_size(at(JSON(mock, "-n1", "--limit", "1"), "0/heaps")), 1);
    json_t *heaps =
        at(JSON(mock, "-n1", "--filter", "SMA", "--deep", "--sort", "mock.work_per_s"), "0/heaps");
    assert_int_equal(json_array_size(heaps), 1);
    json_t *poll = at(parse_lines(mock_polls(mock)), "-1/poll");
    assert_true(json_is_true(at(poll, "deep")));
    assert_true(json_equal(
        at(poll, "select/0"),
        parse("{'table':'heaps','sort':'mock.work','by':'growth','limit':100,'filter':'SMA'}")));
}

static void text_shows_unknown_as_a_dash_and_says_why_a_table_is_empty(void **state UNUSED)
{
    const char *text = BATCH(mock_start(HELLO, SNAPSHOT), "-n1");
    assert_contains(text, "ID NAME   HEAP▼   WORK WORK/s\nb  big     2.0K      2      -\na  small  "
                          "  10B     50      -\nc  -          -      -      -\n");
    assert_contains(text, "GC reasons: this runtime's agent does not report any");
}

static void text_says_once_what_deep_adds(void **state UNUSED)
{
    struct mock *mock = mock_start(
        NULL, "{'deep':{'on':false,'adds':'times','cost':'speed'},'reasons':[],'phases':[],"
              "'about':{'reasons':{'needs_deep':true},'phases':{'needs_deep':true}}}");
    const char *text = RUN(GCTOP, "-b", "-n", "1", mock->pid).out;
    assert_contains(text, "GC reasons: --deep adds times (cost: speed)\n");
    assert_contains(text, "Phases: needs deep probes\n");
}

static void names_from_the_target_stay_text_in_every_format(void **state UNUSED)
{
    struct mock *mock = mock_start("{'gctop':1,'pid':$,'name':'\\u001b]0;x\\u0007'}",
                                   "{'heaps':[{'id':'=1+1','name':'a,\\u0022b\\n\\u001b[2J\\u009b'}"
                                   "],'about':{'heaps':{'note':'\\u001b[31m'}}}");
    static const char *const formats[] = {"text", "json", "csv"};
    for (size_t i = 0; i < 3; i++) {
        const char *out = BATCH(mock, "-n1", "--format", formats[i]);
        assert_contains(out, "[2J");
        assert_lacks(out, "\033");
        assert_lacks(out, "\xc2\x9b");
    }
    assert_contains(BATCH(mock, "-n1", "--format", "csv"), ",\"'=1+1\",\"a,\"\"b??[2J?\",");
}

static void text_cuts_a_long_name_in_the_middle(void **state UNUSED)
{
    const char *snapshot = textf("{'heaps':[{'id':'a','name':'first%03000dlast'}]}", 0);
    const char *row = strstr(BATCH(mock_start(HELLO, snapshot), "-n1"), "first");
    assert_non_null(row);
    assert_in_range(strcspn(row, "\n"), 20, 160);
    assert_contains(row, "0last");
}

static void csv_is_one_pane_under_one_heading(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    assert_string_equal(
        BATCH(mock, "-n2", "--format", "csv", "--pane", "locks", "-o", scratch("out.csv")), "");
    const char *cut = RUN("cut", "-d,", "-f3,4,7,8,13", scratch("out.csv")).out;
    assert_string_equal(
        cut, "target,class,instances,tries,wait_ns\ntoy,once,1,,9000000000\ntoy,db,2,,400000000\n"
             "toy,db,2,,800000000\ntoy,once,1,,9000000000\n");
}

static void a_target_that_dies_leaves_a_warning(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    struct child *monitor = START(GCTOP, "-b", "-d", "0.05", mock->socket);
    child_expect(monitor, "Heaps");
    kill(mock->child->pid, SIGKILL);
    struct result result = child_finish(monitor);
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "last figures are incomplete");
}

static void output_that_cannot_be_written_ends_the_run(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    struct result full = RUN(GCTOP, "-b", "-o", "/dev/full", mock->pid);
    assert_int_equal(full.status, 1);
    assert_contains(full.err, "No space left");
    assert_string_equal(RUN("sh", "-c", "\"$0\" -b -d 0.01 $1 | head -n 1", GCTOP, mock->pid).err,
                        "");
}

static void run_becomes_the_command(void **state UNUSED)
{
    struct child *child =
        START(GCTOP, "run", "--", "sh", "-c", "read line; echo $$ $line -d; exit 9");
    child_send(child, "heard");
    struct result result = child_finish(child);
    assert_string_equal(result.out, textf("%d heard -d\n", child->pid));
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 9);
    assert_int_equal(RUN(GCTOP, "run", "sh", "-c", "kill -TERM $$").status, 128 + SIGTERM);
}

static int short_job(void)
{
    gctop_gc gc;
    gctop_offer_deep("more", "some");
    host_serve();
    printf("job was %s\n", gctop_deep() ? "deep" : "shallow");
    for (int i = 0; i < 12; i++) {
        gctop_gc_begin(&gc, NULL, "minor");
        gctop_gc_end(&gc, 1);
    }
    return 5;
}

static const char *self;

static void a_job_that_ends_at_once_gives_its_figures_and_its_status(void **state UNUSED)
{
    struct result result = RUN(GCTOP, "-b", "--deep", "--format", "json", "--", self, "job");
    assert_int_equal(result.status, 5);
    assert_string_equal(result.err, "job was deep\n");
    assert_true(json_is_true(at(parse_lines(result.out), "-1/final")));
    assert_int_equal(number_at(parse_lines(result.out), "-1/gc/count"), 12);
    assert_string_equal(RUN(GCTOP, "-b", "-o", scratch("out"), "--", self, "job").out,
                        "job was shallow\n");
}

static void every_target_of_a_tree_is_followed(void **state UNUSED)
{
    json_t *lines = parse_lines(RUN(GCTOP, "-b", "--format", "json", "--", "sh", "-c",
                                    "\"$0\" job; \"$0\" job & \"$0\" job; wait", self)
                                    .out);
    json_t *finals = test_keep(json_object()), *line;
    size_t i;
    json_array_foreach (lines, i, line)
        if (json_is_true(at(line, "final")) && at(line, "gc/count") &&
            json_integer_value(at(line, "gc/count")) == 12)
            json_object_set(finals, textf("%.0f", number_at(line, "target/pid")), line);
    assert_int_equal(json_object_size(finals), 3);
}

static bool is_running(pid_t pid)
{
    const char *stat = file_text(textf("/proc/%d/stat", pid));
    return *stat && !strstr(stat, ") Z ");
}

static void a_command_does_not_outlive_gctop(void **state UNUSED)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < 2; i++) {
        struct child *monitor = START(GCTOP, "demo", "-b", "--format", "json");
        pid_t pid = (pid_t)strtol(child_expect(monitor, "\"pid\":"), NULL, 10);
        kill(monitor->pid, signals[i]);
        UNTIL(!is_running(pid));
    }
}

static void the_demo_takes_batch_options_and_fills_every_table(void **state UNUSED)
{
    struct result result = RUN(GCTOP, "demo", "-b", "-n", "2", "-d", "0.1", "--format", "json");
    assert_int_equal(result.status, 0);
    assert_int_equal(json_array_size(parse_lines(result.out)), 2);

    struct child *demo =
        START(GCTOP, "demo", "-b", "-d", "0.2", "--format", "json", "--processes", "50");
    json_t *last;
    UNTIL(json_array_size(at(last = at(parse_lines(file_text(demo->out_path)), "-1"), "reasons")) >=
              3 &&
          json_number_value(at(last, "gc/count_per_s")) > 0);
    assert_int_equal(number_at(last, "about/heaps/population"), 50);
    assert_true(number_at(ROW(last, "phases", "group", "mark"), "time_ns") > 0);
    assert_true(number_at(ROW(last, "phases", "group", "sweep"), "time_ns") > 0);
    assert_true(number_at(ROW(last, "locks", "class", "mailbox"), "tries") > 0);
}

static void among_100000_processes_the_largest_and_the_newly_hot_lead(void **state UNUSED)
{
    struct child *shop = START(built("libexec/gctop/example"), "--processes", "100000", "--calm");
    child_expect(shop, "shop open");
    struct child *monitor = START(GCTOP, "-b", "--format", "json", "--group", "instance", "--limit",
                                  "3", child_pid(shop));
    child_expect(monitor, "\"time\"");
    child_expect(monitor, "\"time\"");
    kill(shop->pid, SIGUSR1);
    child_expect(shop, "sale on");
    size_t before = json_array_size(parse_lines(file_text(monitor->out_path)));
    UNTIL(json_array_size(parse_lines(file_text(monitor->out_path))) >= before + 2);
    kill(shop->pid, SIGTERM);
    json_t *lines = parse_lines(child_finish(monitor).out);
    assert_string_equal(string_at(lines, textf("%zu/locks/0/id", before + 1)), "shelf 7");
    assert_int_equal(number_at(lines, "-1/about/heaps/population"), 100000);
    assert_string_equal(textf("%s %.0f", string_at(lines, "-1/heaps/0/id"),
                              number_at(lines, "-1/heaps/0/heap_bytes")),
                        child_expect(shop, "largest heap: "));
}

static void an_agent_of_under_50_lines_shows_a_column_of_its_own(void **state UNUSED)
{
    assert_in_range(strtol(RUN("wc", "-l", "runtime/example/agent.py").out, NULL, 10), 1, 49);
    const char *out = RUN(GCTOP, "-b", "-n", "2", "-d", "0.1", "--sort", "python.objects",
                          "--agent", "none", "--", "python3", "runtime/example/agent.py")
                          .out;
    assert_contains(out, "OBJECTS▼");
    assert_contains(out, "generation 2");
}

static void under_gctop_run_the_native_agent_gives_way_to_such_an_agent(void **state UNUSED)
{
    struct child *python = START(GCTOP, "run", "--", "python3", "runtime/example/agent.py");
    UNTIL(strstr(RUN(GCTOP, "-b", "-n1", child_pid(python)).out, "OBJECTS"));
    json_t *rows;
    /* The server takes a moment to drop it. */
    UNTIL((rows = parse_lines(RUN(GCTOP, "list", "--format", "json").out),
           !ROW(rows, "0", "runtime", "native")));
    assert_non_null(ROW(rows, "0", "runtime", "python"));
}

static void list_polls_passively_and_shows_rates(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    json_t *rows = parse_lines(RUN(GCTOP, "list", "--format", "json", "--filter", mock->pid).out),
           *poll;
    assert_int_equal(number_at(ROW(rows, "0", "name", "toy"), "pid"), mock->child->pid);
    assert_int_equal(number_at(ROW(rows, "0", "name", "toy"), "heap_bytes"), 2058);
    assert_int_equal(number_at(ROW(rows, "0", "name", "toy"), "lock_wait_ns_per_s"), 400000000);
    assert_contains(RUN(GCTOP, "list").out, "toy");
    json_t *polls = parse_lines(mock_polls(mock));
    size_t i;
    json_array_foreach (polls, i, poll)
        assert_true(json_is_true(at(poll, "poll/passive")));
    assert_string_equal(RUN(GCTOP, "list", "--format", "json", "--filter", "no such name").out,
                        "[]\n");
    assert_contains(RUN(GCTOP, "list", "--filter", "no such name").err, "has \"no such name\"");
}

static void
a_pid_s_socket_is_found_in_any_folder_but_a_tunnel_gets_no_host_figures(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, SNAPSHOT);
    struct mock *remote = mock_start(textf("{'gctop':1,'pid':%d}", getpid()), "{}");
    unsetenv("GCTOP_DIR");
    assert_contains(BATCH(mock, "-n1"), "toy");
    json_t *lines = parse_lines(RUN(GCTOP, "-b", "-n1", "--format=json", remote->socket).out);
    assert_true(json_is_null(at(lines, "0/host/rss_bytes")));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(json_has_a_line_a_sample_with_rates_from_the_second),
        TEST(sort_group_filter_and_limit_shape_the_rows_and_the_poll),
        TEST(text_shows_unknown_as_a_dash_and_says_why_a_table_is_empty),
        TEST(text_says_once_what_deep_adds),
        TEST(names_from_the_target_stay_text_in_every_format),
        TEST(text_cuts_a_long_name_in_the_middle),
        TEST(csv_is_one_pane_under_one_heading),
        TEST(a_target_that_dies_leaves_a_warning),
        TEST(output_that_cannot_be_written_ends_the_run),
        TEST(run_becomes_the_command),
        TEST(a_job_that_ends_at_once_gives_its_figures_and_its_status),
        TEST(every_target_of_a_tree_is_followed),
        TEST(a_command_does_not_outlive_gctop),
        TEST(the_demo_takes_batch_options_and_fills_every_table),
        TEST(among_100000_processes_the_largest_and_the_newly_hot_lead),
        TEST(an_agent_of_under_50_lines_shows_a_column_of_its_own),
        TEST(under_gctop_run_the_native_agent_gives_way_to_such_an_agent),
        TEST(list_polls_passively_and_shows_rates),
        TEST(a_pid_s_socket_is_found_in_any_folder_but_a_tunnel_gets_no_host_figures),
    };
    self = argv[0];
    return argc > 1 ? short_job() : RUN_TESTS(tests);
}

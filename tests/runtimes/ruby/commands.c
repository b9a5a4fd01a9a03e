/* Ruby through gctop's own commands, on real input: RDoc over Ruby's library. */
#include <math.h>
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"

static double phase_ns(json_t *snapshot, const char *group)
{
    return json_number_value(at(ROW(snapshot, "phases", "group", group), "time_ns"));
}

static double since_before(json_t *counters, const char *key)
{
    return number_at(counters, key) - number_at(at(counters, "before"), key);
}

static void rdoc_gives_rubys_own_counts_and_times(void **state UNUSED)
{
    struct child *gctop =
        START(GCTOP, "-b", "--deep", "--format", "json", "-o", scratch("samples"), "--", RUBY,
              WORKLOAD("document.rb"), scratch("doc"), "net", "rubygems");
    json_t *ruby = ruby_hear(gctop, "counters");
    assert_int_equal(child_finish(gctop).status, 0);
    json_t *last = at(parse_lines(file_text(scratch("samples"))), "-1");
    assert_true(json_is_true(at(last, "final")));
    assert_int_equal(number_at(last, "gc/count"), number_at(ruby, "count"));
    assert_int_equal(ruby_gauge(last, "ruby.major_count", "value"),
                     number_at(ruby, "major_gc_count"));

    /*
     * Ruby's clock leaves out the time for which a busy machine kept it waiting; ours does not.
     * The agent's span starts between Ruby's own start and the workload's first reading.
     */
    double marking_ns = phase_ns(last, "mark"), time_ns = marking_ns + phase_ns(last, "sweep");
    double starved_ns = number_at(ruby, "starved_ns");
    print_message("%.4f of GC.total_time\n", time_ns / number_at(ruby, "total_time"));
    assert_in_range(time_ns, 0.9 * since_before(ruby, "total_time"),
                    1.1 * number_at(ruby, "total_time") + starved_ns);
    assert_int_equal(number_at(last, "gc/pause_ns"), time_ns);
    assert_true(number_at(ROW(last, "reasons", "kind", "minor", "reason", "newobj"), "time_ns") >
                0);
    if (ruby_version() < 303)
        return;
    double rubys_share = number_at(ruby, "marking_time") / number_at(ruby, "time");
    double stretch = fmax(0, 1 - since_before(ruby, "total_time") / time_ns);
    print_message("marking %.3f, by Ruby %.3f\n", marking_ns / time_ns, rubys_share);
    assert_true(fabs(marking_ns / time_ns - rubys_share) <= 0.05 + stretch);
}

static void a_running_program_is_watched_by_its_pid(void **state UNUSED)
{
    struct child *ruby = START(GCTOP, "run", "--", RUBY, WORKLOAD("steady.rb"));
    child_expect(ruby, "ready");
    struct child *watch = START(GCTOP, "-b", "--deep", "-d", "0.1", child_pid(ruby));
    child_expect(watch, "newobj");
    child_expect(watch, "marking");
    child_expect(watch, "steady.rb:");
    assert_contains(RUN(GCTOP, "list").out, child_pid(ruby));
    struct result result = child_finish(ruby);
    assert_int_equal(result.status, 7);
    assert_string_equal(result.out, "ready\ndone\n");
    assert_string_equal(result.err, "");
}

static void a_job_that_ends_at_once_gives_its_figures(void **state UNUSED)
{
    struct result result =
        RUN(GCTOP, "-b", "--deep", "--format", "json", "--", RUBY, "-e", "GC.start");
    json_t *explicit = ROW(at(parse_lines(result.out), "-1"), "reasons", "reason", "explicit");
    assert_int_equal(number_at(explicit, "count"), 1);
    assert_true(number_at(explicit, "time_ns") > 0);
}

static void run_keeps_the_users_options_and_can_be_nested(void **state UNUSED)
{
    setenv("RUBYOPT", "-W0", 1);
    setenv("RUBYLIB", "/mine", 1);
    struct result result = RUN(GCTOP, "run", "--", GCTOP, "run", "--", RUBY, "-e",
                               "print ENV['RUBYOPT'], '|', ENV['RUBYLIB']");
    assert_string_equal(result.out, textf("-I%s -renumerator -W0|/mine", built("lib/gctop/ruby")));
}

static void the_agent_outlasts_a_script_that_sets_rubylib(void **state UNUSED)
{
    struct child *ruby =
        START(GCTOP, "run", "--", "env", "RUBYLIB=lib", RUBY, WORKLOAD("steady.rb"));
    child_expect(ruby, "ready");
    assert_string_equal(string_at(client_connect(ruby->pid)->hello, "runtime"), "ruby");
}

static void ruby_starts_where_the_agent_is_gone(void **state UNUSED)
{
    const char *options = RUN(GCTOP, "run", "--", "sh", "-c", "printf %s \"$RUBYOPT\"").out;
    setenv("RUBYOPT", textf("-I%s %s", scratch("gone"), strrchr(options, ' ') + 1), 1);
    struct result result = RUN(RUBY, "-w", "-e", "print [1].each.next");
    assert_string_equal(result.out, "1");
    assert_string_equal(result.err, "");
}

static void it_holds_through_bundle_exec(void **state UNUSED)
{
    file_write(scratch("Gemfile"), "");
    setenv("BUNDLE_GEMFILE", scratch("Gemfile"), 1);
    setenv("HOME", scratch(""), 1);
    struct child *ruby =
        START(GCTOP, "run", "--", RUBY, "-e", "load Gem.bin_path('bundler', 'bundle')", "exec",
              RUBY, WORKLOAD("steady.rb"));
    child_expect(ruby, "ready");
    assert_contains(string_at(client_connect(ruby->pid)->hello, "name"), "steady.rb");
    assert_int_equal(child_finish(ruby).status, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(rdoc_gives_rubys_own_counts_and_times),
        TEST(a_running_program_is_watched_by_its_pid),
        TEST(a_job_that_ends_at_once_gives_its_figures),
        TEST(run_keeps_the_users_options_and_can_be_nested),
        TEST(the_agent_outlasts_a_script_that_sets_rubylib),
        TEST(ruby_starts_where_the_agent_is_gone),
        TEST(it_holds_through_bundle_exec),
    };
    return RUN_TESTS(tests);
}

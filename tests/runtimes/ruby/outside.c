/* A Ruby that started with no agent, read from outside, against its own counters. */
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"

static double count_of(json_t *snapshot, const char *kind, const char *reason)
{
    return json_number_value(at(ROW(snapshot, "reasons", "kind", kind, "reason", reason), "count"));
}

static void counts_times_and_limits_are_those_of_gc_stat(void **state UNUSED)
{
    struct child *ruby = START(RUBY, WORKLOAD("reasons.rb"), "malloc");
    json_t *before = ruby_hear(ruby, "before");
    struct client *client = ruby_from_outside(ruby);
    assert_string_equal(string_at(client->hello, "runtime"), "ruby");
    assert_string_equal(string_at(client->hello, "view"), "outside");
    json_t *snapshot = ruby_poll(client, false);
    assert_int_equal(count_of(snapshot, "major", "startup"), number_at(before, "major_gc_count"));
    child_send(ruby, "go");
    json_t *after = ruby_hear(ruby, "after");
    snapshot = ruby_poll(client, false);

    assert_int_equal(number_at(snapshot, "gc/count"), number_at(after, "count"));
    assert_int_equal(number_at(snapshot, "gc/time_ns"), number_at(after, "total_time"));
    assert_int_equal(count_of(snapshot, "major", "malloc") + count_of(snapshot, "major", "newobj") +
                         count_of(snapshot, "major", "unknown"),
                     number_at(after, "major_gc_count") - number_at(before, "major_gc_count"));
    assert_true(count_of(snapshot, "minor", "malloc") + count_of(snapshot, "major", "malloc") >= 1);
    assert_int_equal(ruby_gauge(snapshot, "ruby.old_objects", "value"),
                     number_at(after, "old_objects"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.malloc_bytes", "limit"),
                     number_at(after, "malloc_increase_bytes_limit"));
    assert_near(number_at(snapshot, "about/heaps/sums/ruby.slots"),
                number_at(after, "heap_available_slots"), 0.05);
    assert_near(ruby_gauge(snapshot, "ruby.allocated_objects", "value"),
                number_at(after, "total_allocated_objects"), 0.05);
    assert_int_equal(ruby_gauge(snapshot, "ruby.gc_disabled", "value"), 1);
    assert_null(at(snapshot, "gc/pause_ns"));
}

static void collections_between_two_reads_have_no_reason(void **state UNUSED)
{
    struct child *ruby = START(RUBY, WORKLOAD("reasons.rb"), "explicit");
    ruby_hear(ruby, "before");
    struct client *client = ruby_from_outside(ruby);
    client_poll(client, "{'passive':true}");
    child_send(ruby, "go");
    json_t *after = ruby_hear(ruby, "after"), *snapshot = client_poll(client, "{'passive':true}");
    assert_int_equal(number_at(snapshot, "gc/count"), number_at(after, "count"));
    assert_int_equal(
        count_of(snapshot, "major", "unknown") + count_of(snapshot, "major", "explicit"), 3);
    assert_int_equal(
        count_of(snapshot, "minor", "unknown") + count_of(snapshot, "minor", "explicit"), 2);
    assert_true(count_of(snapshot, "minor", "explicit") >= 1);
}

static void settings_outlast_a_new_process_title(void **state UNUSED)
{
    setenv("RUBY_GC_MALLOC_LIMIT", "40m", 1);
    struct child *ruby = START(RUBY, "-e", "$0 = 'w' * 3000; puts 'ready'; $stdout.flush; gets");
    child_expect(ruby, "ready");
    assert_string_equal(string_at(ruby_from_outside(ruby)->hello, "settings/RUBY_GC_MALLOC_LIMIT"),
                        "41943040 (default 16777216)");
}

static void a_build_that_fits_no_layout_gets_the_plain_view_and_a_reason(void **state UNUSED)
{
    const char *claims[][2] = {{"9.9", "reads Ruby 3.1 to 4.0"},
                               {ruby_version() == 304 ? "3.3" : "3.4", "how this build lays out"}};
    struct child *rubies[2];
    for (size_t i = 0; i < 2; i++)
        rubies[i] = START(RUBY, WORKLOAD("impostor.rb"), claims[i][0]);
    for (size_t i = 0; i < 2; i++) {
        ruby_hear(rubies[i], "ready");
        struct client *client = ruby_from_outside(rubies[i]);
        assert_contains(string_at(client->hello, "view_note"), claims[i][1]);
        json_t *snapshot = ruby_poll(client, false);
        assert_null(at(snapshot, "gc/count"));
        assert_non_null(at(snapshot, "threads/0"));
    }
}

static void the_layout_is_the_one_that_the_script_measures(void **state UNUSED)
{
    struct result measured =
        RUN("sh", "-c", "\"$0\" runtime/ruby/reader/measure/layout.rb | tr -d ' \\n'", RUBY);
    assert_string_equal(measured.err, "");
    assert_contains(measured.out, ".page_marks=");
    assert_contains(RUN("sh", "-c", "tr -d ' \\n' <runtime/ruby/reader/layouts.c").out,
                    measured.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counts_times_and_limits_are_those_of_gc_stat),
        TEST(collections_between_two_reads_have_no_reason),
        TEST(settings_outlast_a_new_process_title),
        TEST(a_build_that_fits_no_layout_gets_the_plain_view_and_a_reason),
        TEST(the_layout_is_the_one_that_the_script_measures),
    };
    return RUN_TESTS(tests);
}

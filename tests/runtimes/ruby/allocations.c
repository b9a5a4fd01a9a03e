/* The allocations table, against programs that know what they allocate and keep. */
#include <math.h>
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"

struct run {
    struct child *ruby;
    struct client *client;
    json_t *said, *snapshot;
};

static json_t *look(struct client *client, bool deep)
{
    return client_poll(client, "{'deep':%s,'select':[{'table':'allocations','limit':1000}]}",
                       deep ? "true" : "false");
}

static struct run allocate(const char *how)
{
    struct run run = {.ruby = START(GCTOP, "run", "--", RUBY, WORKLOAD("memory.rb"), how)};
    ruby_hear(run.ruby, "ready");
    run.client = client_connect(run.ruby->pid);
    assert_true(json_is_true(at(look(run.client, false), "about/allocations/needs_deep")));
    look(run.client, true);
    child_send(run.ruby, "go");
    run.said = ruby_hear(run.ruby, "done");
    run.snapshot = look(run.client, true);
    return run;
}

static double sum(json_t *snapshot, const char *method, const char *type, const char *field)
{
    double total = 0;
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, "allocations"), index, row)
        if (at(row, "site") && strstr(string_at(row, "site"), method) &&
            !strcmp(string_at(row, "type"), type))
            total += number_at(row, field);
    return total;
}

/*
 * Under load fewer samples are taken, so the tolerance is five standard errors. Objects get more:
 * those made since the last collection may not have been counted yet.
 */
static void assert_estimates(struct run run, const char *method, const char *type,
                             const char *field, const char *known)
{
    double samples = sum(run.snapshot, method, type, "samples"),
           estimate = sum(run.snapshot, method, type, field);
    print_message("%s of %s: %.3f, from %.0f samples\n", field, method,
                  estimate / number_at(run.said, known), samples);
    assert_true(samples >= 1);
    assert_near(estimate, number_at(run.said, known),
                (strcmp(type, "malloc") ? 0.35 : 0.15) + 5 / sqrt(samples));
}

static json_t *after_clearing(struct run run)
{
    child_send(run.ruby, "clear");
    ruby_hear(run.ruby, "cleared");
    return look(run.client, true);
}

static bool stays_off(struct run run)
{
    const char *version = string_at(run.client->hello, "version");
    bool unsafe =
        strlen(version) == 5 && strcmp(version, "3.2.0") >= 0 && strcmp(version, "3.2.2") <= 0;
    if (unsafe) {
        assert_contains(string_at(run.snapshot, "about/allocations/note"), "can crash Ruby 3.2.0");
        assert_null(ROW(run.snapshot, "allocations", "type", "Object"));
    }
    return unsafe;
}

static void objects_are_counted_by_class_and_line_and_garbage_is_not_live(void **state UNUSED)
{
    struct run run = allocate("objects");
    if (stays_off(run))
        return;
    assert_estimates(run, "make_garbage", "Object", "allocated_bytes", "garbage");
    assert_estimates(run, "keep_receipts", "Receipt", "allocated_bytes", "kept");
    assert_estimates(run, "keep_receipts", "Receipt", "live_bytes", "kept");
    assert_true(sum(run.snapshot, "make_garbage", "Object", "live_bytes") <
                0.02 * number_at(run.said, "garbage"));
    assert_true(number_at(run.snapshot, "about/allocations/confirmed_ns") > 0);
}

static void objects_are_followed_through_compaction_until_they_die(void **state UNUSED)
{
    struct run run = allocate("compacted");
    if (stays_off(run))
        return;
    double live_bytes = sum(run.snapshot, "keep_receipts", "Receipt", "live_bytes");
    assert_estimates(run, "keep_receipts", "Receipt", "live_bytes", "kept");
    assert_near(live_bytes, sum(run.snapshot, "keep_receipts", "Receipt", "allocated_bytes"),
                0.001);
    assert_true(sum(after_clearing(run), "keep_receipts", "Receipt", "live_bytes") <
                0.1 * live_bytes);
}

static void long_strings_are_counted_by_their_ruby_line(void **state UNUSED)
{
    struct run run = allocate("strings");
    assert_estimates(run, "keep_image", "malloc", "live_bytes", "kept");
    assert_estimates(run, "drop_image", "malloc", "allocated_bytes", "kept");
    assert_true(sum(run.snapshot, "drop_image", "malloc", "live_bytes") < 1e7);
    assert_true(sum(after_clearing(run), "keep_image", "malloc", "live_bytes") < 1e7);
}

static void objects_are_left_alone_once_a_ractor_starts(void **state UNUSED)
{
    struct result result = RUN(GCTOP, "-b", "--deep", "--format", "json", "--", RUBY, "-W0",
                               "-r./tests/workloads/ruby/talk", "-e",
                               "ractor_result(Ractor.new { 50_000.times { [] } })");
    assert_int_equal(result.status, 0);
    assert_contains(string_at(at(parse_lines(result.out), "-1"), "about/allocations/note"),
                    "hook on objects");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(objects_are_counted_by_class_and_line_and_garbage_is_not_live),
        TEST(objects_are_followed_through_compaction_until_they_die),
        TEST(long_strings_are_counted_by_their_ruby_line),
        TEST(objects_are_left_alone_once_a_ractor_starts),
    };
    return RUN_TESTS(tests);
}

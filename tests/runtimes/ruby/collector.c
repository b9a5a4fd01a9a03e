/* The Ruby agent's collections, reasons, times, pools and settings, against Ruby's own counters. */
#include <math.h>
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"

struct provoked {
    json_t *before, *after;           /* snapshots */
    json_t *ruby_before, *ruby_after; /* GC.stat */
};

static double reason_count(json_t *snapshot, const char *kind, const char *reason)
{
    return json_number_value(at(ROW(snapshot, "reasons", "kind", kind, "reason", reason), "count"));
}

static double grown(const struct provoked *run, const char *kind, const char *reason)
{
    return reason_count(run->after, kind, reason) - reason_count(run->before, kind, reason);
}

static double ruby_grown(const struct provoked *run, const char *key)
{
    return number_at(run->ruby_after, key) - number_at(run->ruby_before, key);
}

static double phase_ns(json_t *snapshot, const char *name)
{
    return json_number_value(at(ROW(snapshot, "phases", "name", name), "time_ns"));
}

/* Each collection has exactly one of these reasons. */
static double triggered(json_t *snapshot, const char *kind)
{
    static const char *const triggers[] = {"newobj", "malloc",   "explicit",
                                           "stress", "nomemory", "startup"};
    double count = 0;
    for (size_t i = 0; i < sizeof triggers / sizeof *triggers; i++)
        count += reason_count(snapshot, kind, triggers[i]);
    return count;
}

static void assert_counts_are_rubys(json_t *snapshot, json_t *ruby)
{
    assert_int_equal(number_at(snapshot, "gc/count"), number_at(ruby, "count"));
    assert_int_equal(triggered(snapshot, "major"), number_at(ruby, "major_gc_count"));
    assert_int_equal(triggered(snapshot, "minor"), number_at(ruby, "minor_gc_count"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.major_count", "value"),
                     number_at(ruby, "major_gc_count"));
}

static struct provoked provoke(const char *what, bool deep)
{
    struct provoked run;
    ruby_load_agent();
    struct child *ruby = START(RUBY, WORKLOAD("reasons.rb"), what);
    run.ruby_before = ruby_hear(ruby, "before");
    struct client *client = client_connect(ruby->pid);
    run.before = ruby_poll(client, deep);
    child_send(ruby, "go");
    run.ruby_after = ruby_hear(ruby, "after");
    assert_counts_are_rubys(run.before, run.ruby_before);
    assert_counts_are_rubys(ruby_poll(client, deep), run.ruby_after);
    run.after = ruby_final(ruby, client);
    assert_int_equal(ruby->status, 0);

    size_t index;
    json_t *row;
    json_array_foreach (at(run.after, "reasons"), index, row)
        assert_non_null(json_object_get(at(client->hello, "glossary"), string_at(row, "reason")));
    return run;
}

static void small_objects_cause_newobj(void **state UNUSED)
{
    struct provoked run = provoke("newobj", false);
    assert_true(grown(&run, "minor", "newobj") >= 5);
    assert_int_equal(grown(&run, "minor", "malloc"), 0);
    assert_int_equal(grown(&run, "major", "stress"), 0);
}

static void large_strings_cause_malloc_and_oldmalloc(void **state UNUSED)
{
    struct provoked run = provoke("malloc", false);
    assert_true(grown(&run, "minor", "malloc") >= 1);
    assert_true(grown(&run, "major", "oldmalloc") >= 1);
    run = provoke("major malloc", false);
    assert_true(grown(&run, "major", "malloc") >= 1);
}

static void a_growing_heap_causes_nofree(void **state UNUSED)
{
    struct provoked run = provoke("nofree", false);
    assert_true(grown(&run, "major", "nofree") >= 1);
    assert_true(grown(&run, "major", "newobj") >= 1);
}

static void survivors_cause_oldgen(void **state UNUSED)
{
    setenv("RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR", "1.01", 1);
    struct provoked run = provoke("oldgen", false);
    assert_true(grown(&run, "major", "oldgen") >= 1);
}

/* Short of free slots, Ruby raises its other limits instead of acting on them. */
static void make_room(void)
{
    setenv(ruby_version() < 303 ? "RUBY_GC_HEAP_INIT_SLOTS" : "RUBY_GC_HEAP_0_INIT_SLOTS", "500000",
           1);
}

static void unprotected_objects_cause_shady(void **state UNUSED)
{
    make_room();
    struct provoked run = provoke("shady", false);
    assert_int_equal(grown(&run, "major", "shady"), 1);
    assert_int_equal(grown(&run, "major", "oldgen"), 0);
}

static void gc_start_is_explicit(void **state UNUSED)
{
    struct provoked run = provoke("explicit", false);
    assert_int_equal(grown(&run, "major", "explicit"), 3);
    assert_int_equal(grown(&run, "minor", "explicit"), 2);
    assert_int_equal(grown(&run, "major", "compact"), 0);
    assert_string_equal(string_at(run.after, "recent/-1/kind"), "minor");
    assert_string_equal(string_at(run.after, "recent/-1/reason"), "explicit");
}

static void gc_stress_is_stress(void **state UNUSED)
{
    struct provoked run = provoke("stress", false);
    assert_true(ruby_grown(&run, "count") >= 10);
    assert_int_equal(grown(&run, "major", "stress"), ruby_grown(&run, "count"));
}

static void a_failed_malloc_is_not_stress(void **state UNUSED)
{
    struct provoked run = provoke("nomemory", false);
    assert_true(grown(&run, "major", "nomemory") >= 1);
    assert_int_equal(grown(&run, "major", "stress"), 0);
}

static void time_that_ruby_does_not_measure_is_absent(void **state UNUSED)
{
    struct provoked run = provoke("untimed", false);
    if (ruby_version() >= 303) {
        assert_true(number_at(run.after, "gc/time_ns") > number_at(run.before, "gc/time_ns"));
        return;
    }
    assert_null(at(run.after, "gc/time_ns"));
    assert_contains(string_at(run.after, "about/gc/note"), "measure_total_time");
}

static void an_allocation_tracer_is_not_taken_for_ractors(void **state UNUSED)
{
    struct provoked run = provoke("traced", false);
    assert_lacks(test_defer(free, json_dumps(at(run.after, "about"), 0)), "Ractor");
}

static void gc_compact_is_compact(void **state UNUSED)
{
    struct provoked run = provoke("compact", true);
    assert_int_equal(grown(&run, "major", "compact"), ruby_grown(&run, "compact_count"));
    assert_string_equal(string_at(run.after, "recent/-1/reason"), "explicit, compact");
    assert_true(phase_ns(run.after, "compacting") > 0);
}

static void hidden_causes_are_counted(void **state UNUSED)
{
    make_room();
    for (int deep = 0; deep < 2; deep++) {
        struct provoked run = provoke("several", deep);
        assert_int_equal(ruby_grown(&run, "major_gc_count"), 1);
        assert_string_not_equal(string_at(run.ruby_after, "named"), "shady");
        assert_contains(string_at(run.after, "recent/-1/reason"), "oldgen, shady, oldmalloc");
    }
}

static void counts_stay_exact_with_ractors(void **state UNUSED)
{
    struct provoked run = provoke("ractors", true);
    assert_true(ruby_grown(&run, "count") >= 10);
    double time_ns = number_at(run.after, "gc/time_ns") - number_at(run.before, "gc/time_ns");
    assert_true(time_ns > 0.7 * ruby_grown(&run, "total_time"));
    assert_null(at(run.after, "pause"));
    if (ruby_version() < 400)
        assert_contains(string_at(run.after, "about/phases/note"), "Ractors");
}

static void without_deep_probes_the_time_is_marked_for_what_it_is(void **state UNUSED)
{
    struct provoked run = provoke("nofree", false);
    if (ruby_version() >= 303) {
        assert_true(phase_ns(run.after, "marking") > 0);
        assert_true(number_at(run.after, "gc/max_ns") > 0);
        assert_lacks(string_at(run.after, "deep/adds"), "pause");
        return;
    }
    double time_ns = number_at(run.after, "gc/time_ns") - number_at(run.before, "gc/time_ns");
    assert_near(time_ns, ruby_grown(&run, "total_time"), 0.1);
    assert_contains(string_at(run.after, "about/gc/note"), "GC.total_time");
    assert_null(at(run.after, "gc/pause_ns"));
    assert_null(at(run.after, "reasons/0/time_ns"));
    assert_int_equal(json_array_size(at(run.after, "phases")), 0);
    assert_true(json_is_true(at(run.after, "about/phases/needs_deep")));
}

static void limits_and_pools_are_rubys(void **state UNUSED)
{
    struct provoked run = provoke("explicit", false);
    json_t *ruby = run.ruby_after, *snapshot = run.after;
    assert_int_equal(ruby_gauge(snapshot, "ruby.old_objects", "value"),
                     number_at(ruby, "old_objects"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.old_objects", "limit"),
                     number_at(ruby, "old_objects_limit"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.shady_objects", "limit"),
                     number_at(ruby, "remembered_wb_unprotected_objects_limit"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.malloc_bytes", "limit"),
                     number_at(ruby, "malloc_increase_bytes_limit"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.oldmalloc_bytes", "limit"),
                     number_at(ruby, "oldmalloc_increase_bytes_limit"));
    assert_int_equal(json_array_size(at(snapshot, "heaps")), ruby_version() < 302 ? 1 : 5);
    assert_string_equal(string_at(ROW(snapshot, "heaps", "id", "0"), "name"), "40-byte slots");
    assert_near(number_at(snapshot, "about/heaps/sums/ruby.slots"),
                number_at(ruby, "heap_available_slots"), 0.05);
    assert_in_range(number_at(snapshot, "gc/live_bytes"), 40 * 0.9 * number_at(ruby, "old_objects"),
                    number_at(snapshot, "about/heaps/sums/heap_bytes"));
}

static void pools_follow_a_running_program(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby = START(
        RUBY, "-e",
        "kept = []; loop { kept << [] << Object.new.hash; sleep 0.001 if kept.size % 1000 == 0 }");
    struct client *client = client_connect(ruby->pid);
    UNTIL(number_at(ruby_poll(client, false), "about/heaps/sums/ruby.slots") > 150000);
}

static void the_malloc_gauge_moves_between_collections(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby =
        START(RUBY, "-e", "GC.disable; kept = 'x' * 9_000_000; loop { sleep 0.01 }");
    struct client *client = client_connect(ruby->pid);
    UNTIL(ruby_gauge(ruby_poll(client, false), "ruby.malloc_bytes", "value") >= 9e6);
}

static void sizes_stay_fresh_while_the_collector_is_disabled(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby =
        START(RUBY, "-r./tests/workloads/ruby/talk", "-e",
              "GC.disable; 300_000.times { Object.new }; say 'made', gc_figures; listen");
    double made = number_at(ruby_hear(ruby, "made"), "total_allocated_objects");
    json_t *snapshot = ruby_poll(client_connect(ruby->pid), false);
    assert_near(ruby_gauge(snapshot, "ruby.allocated_objects", "value"), made, 0.01);
    assert_true(number_at(snapshot, "about/heaps/sums/heap_bytes") > 300000 * 40);
    assert_int_equal(ruby_gauge(snapshot, "ruby.gc_disabled", "value"), 1);
    if (ruby_version() != 302)
        assert_contains(string_at(snapshot, "about/gc/covers/allocated_bytes"), "slots only");
}

/* With -w, Ruby says of each setting whether it took it, and what the default was. */
static void settings_are_judged_as_ruby_judges_them(void **state UNUSED)
{
    static const char *const values[] = {"20000", "0.5", "0", "64k ", "0x10000", "1.5x", "-1"};
    ruby_load_agent();
    json_t *defaults = at(client_connect(START(RUBY, "-e", "gets")->pid)->hello, "settings"), *text;
    const char *name;
    assert_string_equal(string_at(defaults, "RUBY_GC_MALLOC_LIMIT"), "16777216 (default)");
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        json_object_foreach (defaults, name, text)
            setenv(name, values[i], 1);
        struct child *ruby = START(RUBY, "-w", "--disable-gems", "-e", "gets");
        json_t *settings = at(client_connect(ruby->pid)->hello, "settings");
        const char *said = child_finish(ruby).err;
        json_object_foreach (defaults, name, text) {
            double value, standard = strtod(json_string_value(text), NULL);
            const char *line = strstr(said, textf("%s=", name));
            char *end = NULL;
            if (line) {
                value = strtod(line + strlen(name) + 1, &end);
                assert_near(strtod(end + strlen(" (default value:"), &end), standard, 1e-6);
            }
            bool taken = line && end[1] == '\n';
            assert_near(strtod(string_at(settings, name), NULL), taken ? value : standard, 1e-6);
            assert_int_equal(!strstr(string_at(settings, name), "invalid"), taken);
        }
    }
}

static void a_setting_of_another_version_is_called_ignored(void **state UNUSED)
{
    const char *name =
        ruby_version() < 303 ? "RUBY_GC_HEAP_0_INIT_SLOTS" : "RUBY_GC_HEAP_INIT_SLOTS";
    ruby_load_agent();
    setenv(name, "500000", 1);
    json_t *hello = client_connect(START(RUBY, "-e", "gets")->pid)->hello;
    assert_contains(string_at(at(hello, "settings"), name), "ignored by Ruby");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(small_objects_cause_newobj),
        TEST(large_strings_cause_malloc_and_oldmalloc),
        TEST(a_growing_heap_causes_nofree),
        TEST(survivors_cause_oldgen),
        TEST(unprotected_objects_cause_shady),
        TEST(gc_start_is_explicit),
        TEST(gc_stress_is_stress),
        TEST(a_failed_malloc_is_not_stress),
        TEST(time_that_ruby_does_not_measure_is_absent),
        TEST(an_allocation_tracer_is_not_taken_for_ractors),
        TEST(gc_compact_is_compact),
        TEST(hidden_causes_are_counted),
        TEST(counts_stay_exact_with_ractors),
        TEST(without_deep_probes_the_time_is_marked_for_what_it_is),
        TEST(limits_and_pools_are_rubys),
        TEST(pools_follow_a_running_program),
        TEST(the_malloc_gauge_moves_between_collections),
        TEST(sizes_stay_fresh_while_the_collector_is_disabled),
        TEST(settings_are_judged_as_ruby_judges_them),
        TEST(a_setting_of_another_version_is_called_ignored),
    };
    return RUN_TESTS(tests);
}

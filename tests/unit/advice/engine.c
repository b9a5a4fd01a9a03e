/* What a rule needs in order to fire, and for how long it then does. */
#include <math.h>
#include <string.h>

#include "tests/unit/advice/staged.h"

static const char *paused(double count, double seconds)
{
    return textf("'gc':{'count':%.0f,'pause_ns':%.0f}", count, seconds * 1e9);
}

static void a_rule_needs_enough_events_and_known_figures(void **state UNUSED)
{
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(1, paused(2, 0.9))), 0);
    assert_int_equal(json_array_size(show(2, "'gc':{'count':900}")), 0);
    assert_string_equal(string_at(show(3, paused(900, 1.5)), "0/summary"),
                        "50% of the time goes to garbage collection");
}

static void trouble_shows_through_a_long_calm_past_and_then_passes(void **state UNUSED)
{
    begin("'runtime':'toy'");
    for (int second = 0; second <= 60; second++) {
        double busy = fmin(second, 10);
        json_t *advice = show(1e6 + second, paused(100 * busy, 0.6 * busy));
        if (second == 0 || second >= 45)
            assert_int_equal(json_array_size(advice), 0);
        else if (second >= 5 && second <= 25)
            assert_string_equal(string_at(advice, "0/rule"), "gc_time");
    }
}

static void counters_that_start_again_leave_no_past(void **state UNUSED)
{
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(100, paused(900, 50))), 1);
    assert_int_equal(json_array_size(show(1, paused(20, 0.01))), 0);
}

static void a_remedy_that_would_not_fit_the_cgroup_says_so(void **state UNUSED)
{
    begin("'runtime':'jvm','settings':{'MaxHeapSize':'536870912'}");
    json_t *advice = show(10, "'reasons':[{'kind':'full','reason':'Ergonomics','count':9}],"
                              "'gc':{'live_bytes':402653184},"
                              "'heaps':[{'id':'old','heap_bytes':536870912}],"
                              "'host':{'memory_bytes':6e8,'memory_limit_bytes':805306368}");
    assert_string_equal(string_at(advice, "0/remedy"), "-Xms1024m -Xmx1024m");
    assert_contains(string_at(advice, "0/meaning"), "memory limit of 768 MiB");
}

static void a_summary_fits_a_line_and_keeps_its_words(void **state UNUSED)
{
    begin("'runtime':'erlang'");
    json_t *advice = show(10, "'deadlocks':[{'cycle':["
                              "{'thread':'warehouse_reservation_coordinator_north'},"
                              "{'thread':'warehouse_reservation_coordinator_south'},"
                              "{'thread':'ledger'}]}]");
    const char *summary = string_at(advice, "0/summary");
    assert_in_range(strlen(summary), 60, 76);
    assert_contains(summary, "deadlock: ware");
    assert_contains(summary, "north and ware");
    assert_contains(summary, "south and others call each other");
    assert_contains(string_at(advice, "0/evidence"), "warehouse_reservation_coordinator_north");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rule_needs_enough_events_and_known_figures),
        TEST(trouble_shows_through_a_long_calm_past_and_then_passes),
        TEST(counters_that_start_again_leave_no_past),
        TEST(a_remedy_that_would_not_fit_the_cgroup_says_so),
        TEST(a_summary_fits_a_line_and_keeps_its_words),
    };
    return RUN_TESTS(tests);
}

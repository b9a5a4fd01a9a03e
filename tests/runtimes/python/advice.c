/* CPython's advice, raised by real programs. */
#include <stdlib.h>

#include "tests/support/advice.h"

#define LAB(scene) "/usr/bin/python3 tests/workloads/python/lab.py " scene

static json_t *await(const char *command, const char *rule)
{
    return advice_await(advice_watch("", command), rule);
}

static void the_holder_of_a_hot_lock_is_named(void **state UNUSED)
{
    assert_contains(string_at(await(LAB("lock"), "hot_lock"), "summary"), "réconcilier");
}

static void a_thread_that_hogs_the_gil_is_named(void **state UNUSED)
{
    json_t *advice = await(LAB("hog"), "python_gil");
    assert_contains(string_at(advice, "summary"), "hogs the GIL, in crunch");
}

static void many_busy_threads_are_no_hog(void **state UNUSED)
{
    assert_contains(string_at(await(LAB("busy"), "python_gil"), "summary"), "too many");
}

static void calls_of_gc_collect_are_told_from_thresholds(void **state UNUSED)
{
    assert_contains(string_at(await(LAB("explicit"), "python_gc"), "summary"), "gc.collect()");
}

static double collections_with(const char *setting)
{
    struct child *child =
        START("/usr/bin/python3", "tests/workloads/python/lab.py", "grow", setting);
    return strtod(child_expect(child, "collections "), NULL);
}

static void the_threshold_that_is_offered_halves_the_collections(void **state UNUSED)
{
    const char *remedy = string_at(await(LAB("graphs"), "python_gc"), "remedy");
    assert_contains(remedy, "gc.set_threshold(");
    advice_halved(remedy, collections_with("pass"), collections_with(remedy));
}

static void idle_workers_get_no_advice(void **state UNUSED)
{
    advice_expect_none("", LAB("rest"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_holder_of_a_hot_lock_is_named),
        TEST(a_thread_that_hogs_the_gil_is_named),
        TEST(many_busy_threads_are_no_hog),
        TEST(calls_of_gc_collect_are_told_from_thresholds),
        TEST(the_threshold_that_is_offered_halves_the_collections),
        TEST(idle_workers_get_no_advice),
    };
    return RUN_TESTS(tests);
}

/* Boehm GC under the native agent, with the collector's own counts as the oracle. */
#include "tests/runtimes/native/support.h"

static double count_for(json_t *snapshot, const char *reason)
{
    return number_at(ROW(snapshot, "reasons", "reason", reason), "count");
}

static json_t *check_counts(struct child *child, double *collections)
{
    *collections = expect_number(child, "collections ");
    assert_string_equal(child_expect(child, "hook "), "missed 0, is kept 1");
    double heap_bytes = expect_number(child, "heap ");
    double allocated_bytes = expect_number(child, "allocated ");
    json_t *snapshot = snapshot_when_ready(child);
    assert_int_equal(number_at(snapshot, "gc/count"), *collections);
    assert_int_equal(number_at(snapshot, "heaps/0/heap_bytes"), heap_bytes);
    assert_near(number_at(snapshot, "gc/allocated_bytes"), allocated_bytes, 0.001);
    assert_int_equal(count_for(snapshot, "startup"), 1);
    return snapshot;
}

static void collections_have_their_reasons_and_phases(void **state UNUSED)
{
    double collections;
    json_t *snapshot = check_counts(WATCHED(WORKLOAD("boehm"), "run"), &collections);
    assert_int_equal(count_for(snapshot, "explicit"), 3);
    assert_int_equal(count_for(snapshot, "allocation"), collections - 4);
    assert_string_equal(string_at(snapshot, "recent/-1/reason"), "explicit");

    json_t *mark = ROW(snapshot, "phases", "name", "mark");
    json_t *reclaim = ROW(snapshot, "phases", "name", "eager reclaim");
    assert_int_equal(number_at(mark, "count"), collections);
    assert_int_equal(number_at(reclaim, "count"), collections);
    assert_string_equal(string_at(reclaim, "group"), "sweep");
    assert_int_equal(number_at(snapshot, "gc/pause_ns"),
                     number_at(mark, "time_ns") +
                         number_at(ROW(snapshot, "phases", "name", "stop the world"), "time_ns") +
                         number_at(ROW(snapshot, "phases", "name", "start the world"), "time_ns"));
    assert_true(number_at(snapshot, "gc/live_bytes") >= 512 * 64);
    assert_null(at(snapshot, "pause"));
}

static void incremental_collections_are_all_counted(void **state UNUSED)
{
    double collections;
    json_t *snapshot = check_counts(WATCHED(WORKLOAD("boehm"), "run", "1"), &collections);
    assert_non_null(ROW(snapshot, "reasons", "kind", "incremental", "reason", "allocation"));
}

static void the_collector_of_a_plug_in_is_found(void **state UNUSED)
{
    double collections;
    struct child *child = WATCHED(WORKLOAD("host"), WORKLOAD("boehm.so"));
    child_send(child, "");
    assert_int_equal(count_for(check_counts(child, &collections), "explicit"), 3);
}

static void the_collector_works_where_the_agent_has_stood_down(void **state UNUSED)
{
    struct result result =
        child_finish(WATCHED("env", "-u", "GCTOP_NATIVE", WORKLOAD("boehm"), "run"));
    assert_contains(result.out, "hook missed 0, is kept 1");
    assert_int_equal(result.status, 0);
}

static void without_threads_a_whole_collection_is_a_pause(void **state UNUSED)
{
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("collect-unthreaded"), "collect"));
    assert_int_equal(number_at(snapshot, "gc/count"), 3);
    assert_true(number_at(snapshot, "gc/pause_ns") > 0);
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), number_at(snapshot, "gc/time_ns"));
    assert_null(at(snapshot, "pause"));
}

static void settings_and_glossary_are_in_the_hello(void **state UNUSED)
{
    setenv("GC_FREE_SPACE_DIVISOR", "5", 1);
    setenv("GC_INITIAL_HEAP_SIZE", "8M", 1);
    json_t *hello = connect_when_ready(WATCHED(WORKLOAD("boehm"), "run"))->hello;
    assert_string_equal(string_at(hello, "settings/GC_FREE_SPACE_DIVISOR"), "5");
    assert_string_equal(string_at(hello, "settings/GC_INITIAL_HEAP_SIZE"), "8M");
    assert_contains(string_at(hello, "glossary/explicit"), "GC_gcollect");
}

#define GUILE "guile-3.0", "--no-auto-compile", "tests/workloads/native/collect.scm"

static void guile_collects_as_often_as_it_says(void **state UNUSED)
{
    struct child *child = WATCHED(GUILE);
    double collections = expect_number(child, "collections ");
    json_t *snapshot = client_poll(client_connect(child->pid), "{}");
    assert_int_equal(number_at(snapshot, "gc/count"), collections);
    assert_int_equal(count_for(snapshot, "explicit"), 2);
    /* libgc takes its lock with trylock; without that form, every try would be a collision. */
    assert_true(number_at(snapshot, "about/locks/sums/tries") > 5000);
}

/* A conservative collector now and then keeps a dead list alive, so a bare run can differ too. */
static int usual_collections(const char *const *command)
{
    int seen[256] = {0}, collections;
    do
        collections = (int)expect_number(child_start(command), "collections ");
    while (++seen[collections % 256] < 5);
    return collections;
}

static void guile_collects_as_often_as_without_us(void **state UNUSED)
{
    setenv("GC_MARKERS", "1", 1);
    assert_int_equal(usual_collections(ARGV(GCTOP, "run", "--", GUILE)),
                     usual_collections(ARGV(GUILE)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(collections_have_their_reasons_and_phases),
        TEST(incremental_collections_are_all_counted),
        TEST(the_collector_of_a_plug_in_is_found),
        TEST(the_collector_works_where_the_agent_has_stood_down),
        TEST(without_threads_a_whole_collection_is_a_pause),
        TEST(settings_and_glossary_are_in_the_hello),
        TEST(guile_collects_as_often_as_it_says),
        TEST(guile_collects_as_often_as_without_us),
    };
    return RUN_TESTS(tests);
}

/* Memory that grows, and what only looks like it. */
#include <math.h>

#include "tests/unit/advice/staged.h"

#define MIB 1048576.0

static const char *live(double mib)
{
    return textf("'gc':{'live_bytes':%.0f}", mib * MIB);
}

static const char *old_generation(double mib, double marked_at_s)
{
    return textf(
        "'gc':{'floor_bytes':%.0f,'limit_bytes':%.0f},'about':{'gc':{'confirmed_ns':%.0f}}",
        mib * MIB, 400 * MIB, marked_at_s * 1e9);
}

static const char *private_memory(double mib)
{
    return textf("'host':{'private_bytes':%.0f,'rss_bytes':%.0f}", mib * MIB, mib * MIB);
}

static const char *site(const char *stack, double live_mib)
{
    json_t *frames = parse("[%s]", stack);
    return textf("{'id':'%s','site':'%s','stack':[%s],'live_bytes':%.0f}", string_at(frames, "-1"),
                 string_at(frames, "0"), stack, live_mib * MIB);
}

static void a_slow_leak_is_told_from_a_sawtooth_and_from_warming_up(void **state UNUSED)
{
    json_t *advice = NULL;
    begin("'runtime':'toy'");
    for (int second = 1; second < 4000; second += 2)
        advice = show(second, live(100 + second * 0.02 + second % 14));
    assert_string_equal(string_at(advice, "0/rule"), "live_growth");

    begin("'runtime':'toy'");
    for (int second = 1; second < 2000; second++)
        assert_int_equal(json_array_size(show(second, live(100 + 20 * (second % 8)))), 0);

    begin("'runtime':'toy'");
    for (int second = 1; second < 2000; second++)
        assert_true(!json_array_size(show(second, live(10 * fmin(second, 30)))) || second < 60);
    assert_int_equal(json_array_size(report()), 0);
}

static void a_sawtooth_slower_than_the_window_alarms_only_once(void **state UNUSED)
{
    begin("'runtime':'toy'");
    for (int second = 0; second < 600; second++)
        assert_true(
            !json_array_size(show(1000 + second, old_generation(50 + 2 * (second % 60), 0))) ||
            second < 60);
}

static void unmarked_growth_is_unconfirmed_and_gives_the_time_left(void **state UNUSED)
{
    json_t *advice = NULL;
    begin("'runtime':'toy'");
    for (int second = 0; second <= 20; second++) {
        advice = show(100 + second, old_generation(60 + 2 * second, 0));
        assert_in_range(json_array_size(advice), second > 16, second >= 15);
    }
    assert_contains(string_at(advice, "0/summary"), "120 MiB a minute (unconfirmed)");
    assert_contains(string_at(advice, "0/evidence"), "limit of 400 MiB in about 3 min");
    assert_lacks(string_at(show(121, old_generation(102, 121)), "0/summary"), "unconfirmed");
}

static void a_warning_that_a_marking_clears_leaves_the_report(void **state UNUSED)
{
    begin("'runtime':'toy'");
    for (int second = 0; second <= 20; second++)
        show(100 + second, old_generation(60 + 2 * second, 0));
    assert_int_equal(json_array_size(show(121, old_generation(61, 121))), 0);
    assert_int_equal(json_array_size(report()), 0);
}

static void the_site_that_keeps_memory_is_named_through_a_wrapper(void **state UNUSED)
{
    json_t *advice = NULL;
    begin("'runtime':'toy'");
    for (int second = 0; second <= 20; second++)
        advice =
            show(100 + second, textf("%s,'allocations':[%s,%s]", private_memory(100 + 5 * second),
                                     site("'xalloc (x.c:3)','render (page.c:9)'", 4 + second % 3),
                                     site("'xalloc (x.c:3)','remember (cache.c:21)'", 5 * second)));
    assert_string_equal(string_at(advice, "0/rule"), "rss_growth");
    assert_string_equal(string_at(advice, "0/summary"),
                        "remember (cache.c:21) keeps memory: RSS grows 300 MiB a minute");
    assert_contains(string_at(advice, "0/evidence"), "xalloc (x.c:3), called from remember");
    assert_string_equal(string_at(advice, "0/culprit/row/stack/1"), "remember (cache.c:21)");
}

static void without_deep_probes_it_says_that_they_name_the_code(void **state UNUSED)
{
    json_t *advice = NULL;
    begin("'runtime':'toy'");
    for (int second = 0; second <= 20; second++)
        advice = show(100 + second, textf("%s,'about':{'allocations':{'needs_deep':true}}",
                                          private_memory(100 + 5 * second)));
    assert_contains(string_at(advice, "0/remedy"), "--deep");
}

static void a_heap_that_is_first_touched_and_mapped_files_are_no_leak(void **state UNUSED)
{
    begin("'runtime':'toy'");
    for (int second = 0; second <= 40; second++) {
        double heap = 10 * MIB * second;
        assert_int_equal(
            json_array_size(
                show(100 + second,
                     textf("'host':{'private_bytes':%.0f,'rss_bytes':%.0f},"
                           "'memory_ranges':[{'name':'Heap','start':'0x1000','end':'0x40000000'}],"
                           "'memory':[{'id':'Heap','name':'Heap','resident_bytes':%.0f}]",
                           50 * MIB + heap, 50 * MIB + 2 * heap, heap))),
            0);
    }
}

static void while_memory_rises_no_rule_offers_more(void **state UNUSED)
{
    json_t *advice = NULL, *piece;
    size_t i;
    begin("'runtime':'jvm','settings':{'MaxHeapSize':'536870912'}");
    for (int second = 0; second <= 20; second++) {
        advice =
            show(100 + second, textf("%s,'heaps':[{'id':'old','heap_bytes':536870912}],"
                                     "'reasons':[{'kind':'full','reason':'Ergonomics','count':%d}]",
                                     live(100 + 5 * second), second));
        if (second == 5)
            assert_contains(string_at(advice, "0/remedy"), "-Xmx");
    }
    assert_string_equal(string_at(advice, "0/rule"), "live_growth");
    json_array_extend(advice, report());
    json_array_foreach (advice, i, piece)
        assert_lacks(string_at(piece, "remedy"), "-Xmx");
}

static void a_limit_is_near_only_by_the_program_s_own_memory(void **state UNUSED)
{
    const char *host = "'host':{'memory_bytes':95e7,'memory_limit_bytes':1e9,'private_bytes':%de7}";
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(1, textf(host, 10))), 0);
    assert_string_equal(string_at(show(2, textf(host, 90)), "0/summary"),
                        "memory is at 95% of its cgroup's limit");
    assert_string_equal(
        string_at(show(3, "'gc':{'live_bytes':92e6,'limit_bytes':1e8}"), "0/summary"),
        "live data is at 92% of the heap's limit");
}

static const char *summary_after_one_marking(double other_mib)
{
    json_t *advice = NULL;
    begin("'runtime':'toy','selectable':['allocations']");
    for (int second = 0; second <= 25; second++) {
        bool marked = second >= 24;
        advice = show(100 + second,
                      textf("%s,'about':{'allocations':{'confirmed_ns':%.0f,'counted_ns':%.0f,'"
                            "sums':{'live_bytes':%.0f}}},'allocations':[%s,%s]",
                            live(20 + 3 * second), marked * 124e9, second * 1e9,
                            marked * (15 + other_mib) * MIB, site("'Cart.add'", marked * 15),
                            site("'Page.draw'", marked * other_mib)));
    }
    return string_at(advice, "0/summary");
}

static void one_marking_names_a_site_only_if_it_has_nearly_all_that_is_live(void **state UNUSED)
{
    assert_contains(summary_after_one_marking(1), "Cart.add keeps memory");
    assert_contains(summary_after_one_marking(12), "live data of the heap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_slow_leak_is_told_from_a_sawtooth_and_from_warming_up),
        TEST(a_sawtooth_slower_than_the_window_alarms_only_once),
        TEST(unmarked_growth_is_unconfirmed_and_gives_the_time_left),
        TEST(a_warning_that_a_marking_clears_leaves_the_report),
        TEST(the_site_that_keeps_memory_is_named_through_a_wrapper),
        TEST(one_marking_names_a_site_only_if_it_has_nearly_all_that_is_live),
        TEST(without_deep_probes_it_says_that_they_name_the_code),
        TEST(a_heap_that_is_first_touched_and_mapped_files_are_no_leak),
        TEST(while_memory_rises_no_rule_offers_more),
        TEST(a_limit_is_near_only_by_the_program_s_own_memory),
    };
    return RUN_TESTS(tests);
}

/* The cost budget, on a clock of the test's own. */
#include "runtime/probe/base/cost_budget.h"

#include "tests/support/test.h"

static void a_probe_that_obeys_keeps_to_its_share_whatever_a_run_costs(void **state UNUSED)
{
    for (uint64_t cost_ns = 100000; cost_ns <= 100 * NS_PER_MS; cost_ns *= 10) {
        struct cost_budget budget = {.one_part_in = 1000, .burst_ns = NS_PER_MS};
        for (uint64_t now_ns = NS_PER_S; now_ns < 5000 * NS_PER_S; now_ns += 10 * NS_PER_MS)
            if (!cost_budget_wait_ns(&budget, now_ns))
                cost_budget_spend(&budget, cost_ns);
        assert_near(count_get(&budget.spent_ns), 5 * NS_PER_S, 0.03);
    }
}

static void one_slow_run_keeps_it_away_and_idle_time_saves_only_a_burst(void **state UNUSED)
{
    struct cost_budget budget = {.one_part_in = 1000, .burst_ns = 5 * NS_PER_MS};
    assert_int_equal(cost_budget_wait_ns(&budget, NS_PER_S), 0);
    assert_int_equal(cost_budget_wait_ns(&budget, 9000 * NS_PER_S), 0);
    cost_budget_spend(&budget, 705 * NS_PER_MS);
    assert_int_equal(cost_budget_wait_ns(&budget, 9000 * NS_PER_S), 700 * NS_PER_S);
    assert_int_equal(cost_budget_wait_ns(&budget, 9699 * NS_PER_S), NS_PER_S);
    assert_int_equal(cost_budget_wait_ns(&budget, 9700 * NS_PER_S), 0);
}

static void an_interval_adapts_in_both_directions(void **state UNUSED)
{
    static const uint64_t bytes_a_second[] = {4000000000, 50000000, 0};
    static const uint64_t settles_at[] = {12000000, 150000, 4096};
    struct cost_budget budget = {.one_part_in = 100};
    uint64_t interval = 1 << 19, now_ns = 0;
    for (size_t load = 0; load < LENGTH(settles_at); load++) {
        for (int second = 0; second < 12; second++) {
            cost_budget_spend(&budget, bytes_a_second[load] / interval * 20000);
            interval = cost_budget_adapt(&budget, now_ns += NS_PER_S, interval, 4096, 1 << 30);
        }
        assert_near(interval, settles_at[load], 0.02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_probe_that_obeys_keeps_to_its_share_whatever_a_run_costs),
        TEST(one_slow_run_keeps_it_away_and_idle_time_saves_only_a_burst),
        TEST(an_interval_adapts_in_both_directions),
    };
    return RUN_TESTS(tests);
}

#include "runtime/outside/waits/pacing.h"
#include "tests/support/test.h"

enum { WAKING_NS = 100000 };

static void compute_for(uint64_t cpu_ns)
{
    uint64_t until_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;
    while (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
        continue;
}

static void the_time_to_wake_up_is_charged_to_the_round(void **state UNUSED)
{
    struct pacing pacing = pacing_start(10, 100);
    for (uint64_t rounds = 1; rounds <= 3; rounds++) {
        compute_for(WAKING_NS);
        pacing_begin_round(&pacing);
        pacing_next_ms(&pacing, 0);
        assert_true(count_get(&pacing.budget.spent_ns) >= rounds * WAKING_NS);
    }
}

static void a_poll_between_two_rounds_is_not_charged(void **state UNUSED)
{
    struct pacing pacing = pacing_start(10, 100);
    uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    compute_for(5 * NS_PER_MS);
    pacing_begin_round(&pacing);
    assert_true(pacing.began_ns > before_ns + 4 * NS_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_time_to_wake_up_is_charged_to_the_round),
        TEST(a_poll_between_two_rounds_is_not_charged),
    };
    return RUN_TESTS(tests);
}

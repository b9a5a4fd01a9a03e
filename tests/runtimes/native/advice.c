/* A C program whose threads share locks without trouble gets no advice. */
#include "tests/support/advice.h"

static void a_healthy_program_is_left_alone(void **state UNUSED)
{
    advice_expect_none("--agent native",
                       "python3 -c 'import concurrent.futures as f, time; "
                       "pool = f.ThreadPoolExecutor(4); "
                       "any(pool.submit(time.sleep, 0.005).result() for _ in iter(int, 1))'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_healthy_program_is_left_alone)};
    return RUN_TESTS(tests);
}

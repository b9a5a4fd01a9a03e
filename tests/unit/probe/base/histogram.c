/* The two histograms on the wire, against the durations that went in. */
#include "runtime/probe/base/histogram.h"

#include <math.h>

#include "tests/support/seeded.h"
#include "tests/support/test.h"

static json_t *written(const struct histogram *histogram)
{
    struct json_writer out = {0};
    json_begin_object(&out, NULL);
    histogram_write(histogram, "hist", &out);
    json_end_object(&out);
    json_t *object = test_keep(json_loadb(out.data, out.size, 0, NULL));
    json_writer_free(&out);
    return object;
}

static void the_middle_of_a_fine_bucket_is_within_7_percent(void **state UNUSED)
{
    seeded_start();
    for (int round = 0; round < 2000; round++) {
        struct histogram one = {0}, merged = {0};
        uint64_t duration_ns = (uint64_t)exp2(3 + 36.9 * drand48());
        histogram_add(&one, duration_ns);
        histogram_merge(&merged, &one);
        histogram_merge(&merged, &one);
        json_t *object = written(&merged);
        int index = (int)number_at(object, "hist_fine/0/0"), bucket = index / 8;
        assert_near(ldexp(1 + (index % 8 + 0.5) / 8, bucket), duration_ns, 0.07);
        assert_int_equal(number_at(object, "hist_fine/-1/1"), 2);
        assert_int_equal(json_array_size(at(object, "hist")), bucket + 1);
        assert_int_equal(number_at(object, "hist/-1"), 2);
    }
}

static void the_ends_are_clamped_and_wrapped_parts_are_not_sent(void **state UNUSED)
{
    struct histogram histogram = {0};
    histogram_add(&histogram, 0);
    histogram_add(&histogram, UINT64_MAX);
    assert_true(json_equal(at(written(&histogram), "hist_fine"), parse("[[0,1],[319,1]]")));
    count_add(&histogram.buckets[0], UINT32_MAX);
    assert_null(at(written(&histogram), "hist_fine"));
    assert_int_equal(number_at(written(&histogram), "hist/0"), UINT64_C(1) << 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_middle_of_a_fine_bucket_is_within_7_percent),
        TEST(the_ends_are_clamped_and_wrapped_parts_are_not_sent),
    };
    return RUN_TESTS(tests);
}

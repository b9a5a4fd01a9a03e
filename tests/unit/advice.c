/* When rules fire and when they do not, over spans that no real test could wait for. */
#include <stdlib.h>
#include <string.h>

#include "src/advice/advisor.h"
#include "src/model/decode.h"
#include "src/model/wire.h"
#include "src/runtimes/runtimes.h"
#include "tests/support/test.h"

static struct {
    struct advisor *advisor;
    struct schema *schema;
    struct sample *latest;
} target;

static void end(void *nothing UNUSED)
{
    advisor_free(target.advisor);
    schema_release(target.schema);
    sample_release(target.latest);
    memset(&target, 0, sizeof target);
}

static void begin(const char *hello_fields)
{
    char *line = json_dumps(parse("{'gctop':1,'pid':1,%s}", hello_fields), 0);
    end(NULL);
    test_defer(end, NULL);
    target.schema = decode_hello(line, strlen(line), &(struct problem){0});
    target.advisor = advisor_new(ADVICE_LATELY, runtimes_rules(target.schema->runtime));
    free(line);
}

/* The advice on a snapshot with these fields, at this second. */
static json_t *show(double second, const char *fields)
{
    char *line = json_dumps(parse("{'uptime_ns':%.0f,%s}", second * 1e9, fields), 0);
    struct sample *sample =
        decode_sample(target.schema, line, strlen(line), target.latest, &(struct problem){0});
    struct advice_list list = advisor_review(target.advisor, sample, target.latest);
    json_t *advice = wire_of_advice(&list);
    advice_clear(&list);
    sample_release(target.latest);
    target.latest = sample;
    free(line);
    return test_keep(advice);
}

static const char *paused(double count, double seconds)
{
    return textf("'gc':{'count':%.0f,'pause_ns':%.0f}", count, seconds * 1e9);
}

static const char *live(double mib)
{
    return textf("'gc':{'live_bytes':%.0f}", mib * 1048576);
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
}

static void waiting_that_is_spread_out_names_no_lock(void **state UNUSED)
{
    const char *lock = "{'class':'%s','id':'1','collisions':99,'wait_ns':%de9}";
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(5, textf("'locks':[%s,%s,%s]", textf(lock, "a", 4),
                                                   textf(lock, "b", 4), textf(lock, "c", 4)))),
                     0);
    assert_contains(string_at(show(6, textf("'locks':[%s,%s,%s]", textf(lock, "a", 4),
                                            textf(lock, "b", 24), textf(lock, "c", 4))),
                              "0/summary"),
                    "75% of lock waiting is for b");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rule_needs_enough_events_and_known_figures),
        TEST(trouble_shows_through_a_long_calm_past_and_then_passes),
        TEST(counters_that_start_again_leave_no_past),
        TEST(a_slow_leak_is_told_from_a_sawtooth_and_from_warming_up),
        TEST(waiting_that_is_spread_out_names_no_lock),
        TEST(a_remedy_that_would_not_fit_the_cgroup_says_so),
    };
    return RUN_TESTS(tests);
}

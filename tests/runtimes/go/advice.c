/* Each Go rule is raised by a real program, and each printed setting halves what it is about. */
#include "tests/support/advice.h"
#include "src/runtimes/go/rules.h"
#include "tests/runtimes/go/lab.h"

static struct child *start_lab(const char *setting, const char *name)
{
    struct child *lab = START("env", setting, lab_path(name));
    child_expect(lab, "ready");
    return lab;
}

static struct child *watch(struct child *lab)
{
    return START(GCTOP, "-b", "--format", "json", "-d", "0.2", child_pid(lab));
}

static double collections_of_churn(const char *setting)
{
    struct child *lab = start_lab(setting, "lab");
    lab_do(lab, "records 16");
    double before = number_at(lab_stats(lab), "count");
    lab_do(lab, "churn 400");
    double count = number_at(lab_stats(lab), "count") - before;
    child_finish(lab);
    return count;
}

static json_t *cure(const char *setting, const char *rule)
{
    struct child *lab = start_lab(setting, "lab");
    lab_do(lab, "records 16");
    lab_do(lab, "busy 8");
    json_t *piece = advice_await(watch(lab), rule);
    child_finish(lab);
    const char *remedy = string_at(piece, "remedy");
    advice_halved(remedy, collections_of_churn(setting), collections_of_churn(remedy));
    return piece;
}

static void a_higher_gogc_halves_the_collections(void **state UNUSED)
{
    assert_string_equal(string_at(cure("GOGC=50", "go_gogc"), "remedy"), "GOGC=200");
}

static void a_higher_limit_ends_the_thrashing(void **state UNUSED)
{
    assert_contains(string_at(cure("GOMEMLIMIT=30MiB", "go_memory_limit"), "remedy"),
                    "GOMEMLIMIT=");
}

static void a_hot_mutex_and_a_goroutine_leak_are_named(void **state UNUSED)
{
    struct child *lab = start_lab("GOGC=100", "lab-stripped");
    lab_do(lab, "contend 8");
    lab_do(lab, "leak 3");
    struct child *monitor = watch(lab);
    assert_contains(string_at(advice_await(monitor, "hot_lock"), "summary"), "postEntry");
    json_t *leak = advice_await(monitor, "go_goroutine_leak");
    assert_contains(string_at(leak, "summary"), "sendReply");
    assert_contains(string_at(leak, "evidence"), "chan send");
}

static void many_goroutines_that_stay_level_get_no_advice(void **state UNUSED)
{
    struct child *lab = start_lab("GOGC=100", "lab");
    lab_do(lab, "strand 5000");
    struct result report =
        RUN(GCTOP, "report", "-n", "6", "-d", "0.1", "--format", "json", child_pid(lab));
    json_t *advice = at(parse_lines(report.out), "0/advice");
    assert_true(json_is_array(advice) && !json_array_size(advice));
}

static void the_reader_has_every_gauge_that_the_rules_read(void **state UNUSED)
{
    json_t *snapshot = client_poll(read_from_outside(START(lab_path("lab"))), "{}");
    for (size_t i = 0; i < go_rules.key_count; i++)
        assert_non_null(at(ROW(snapshot, "gauges", "name", go_rules.keys[i].key), "value"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_higher_gogc_halves_the_collections),
                                       TEST(a_higher_limit_ends_the_thrashing),
                                       TEST(a_hot_mutex_and_a_goroutine_leak_are_named),
                                       TEST(many_goroutines_that_stay_level_get_no_advice),
                                       TEST(the_reader_has_every_gauge_that_the_rules_read)};
    return RUN_TESTS(tests);
}

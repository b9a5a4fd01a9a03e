/* Rates, groups, baselines and history. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/model/baseline.h"
#include "src/model/history.h"
#include "src/model/wire.h"
#include "src/source/host_row.h"
#include "tests/support/samples.h"

static const struct schema *hello(const char *instance)
{
    return schema_of(textf("'instance':'%s'", instance));
}

static void rates_go_by_the_agent_s_clock_or_else_ours(void **state UNUSED)
{
    const struct schema *schema = hello("a");
    const struct sample *first = sample_of(schema, NULL, 1, "{'uptime_ns':1e9,'gc':{'count':10}}");
    assert_true(json_is_null(at(json_of(first), "gc/count_per_s")));
    assert_int_equal(
        number_at(json_of(sample_of(schema, first, 99, "{'uptime_ns':3e9,'gc':{'count':30}}")),
                  "gc/count_per_s"),
        10);
    first = sample_of(schema, NULL, 1, "{'gc':{'count':10}}");
    assert_int_equal(
        number_at(json_of(sample_of(schema, first, 5, "{'gc':{'count':30}}")), "gc/count_per_s"),
        5);
}

static void a_counter_that_starts_again_has_no_rate(void **state UNUSED)
{
    const struct schema *schema = hello("a");
    const struct sample *first = sample_of(schema, NULL, 1, "{'uptime_ns':5e9,'gc':{'count':10}}");
    assert_true(
        json_is_null(at(json_of(sample_of(schema, first, 2, "{'uptime_ns':6e9,'gc':{'count':3}}")),
                        "gc/count_per_s")));
    assert_true(
        json_is_null(at(json_of(sample_of(schema, first, 2, "{'uptime_ns':1e9,'gc':{'count':30}}")),
                        "gc/count_per_s")));
    assert_true(json_is_null(
        at(json_of(sample_of(hello("b"), first, 2, "{'uptime_ns':6e9,'gc':{'count':30}}")),
           "gc/count_per_s")));
    assert_int_equal(
        number_at(json_of(sample_of(hello("a"), first, 2, "{'uptime_ns':6e9,'gc':{'count':30}}")),
                  "gc/count_per_s"),
        20);
}

static void a_new_row_has_a_rate_only_where_that_can_be_known(void **state UNUSED)
{
    const struct schema *schema = hello("a");
    const struct sample *first =
        sample_of(schema, NULL, 1,
                  "{'uptime_ns':1e9,'reasons':[],'heaps':[{'id':'old','gc_count':1}],"
                  "'about':{'heaps':{'population':9}}}");
    json_t *data = json_of(sample_of(
        schema, first, 2,
        "{'uptime_ns':2e9,'reasons':[{'kind':'k','reason':'r','count':4}],'heaps':["
        "{'id':'risen','gc_count':900},{'id':'ranked','gc_count':900,'growth':{'window_ns':"
        "5e8,'gc_count':3}},"
        "{'id':'old','gc_count':1,'age_ns':4e9,'growth':{'window_ns':2e9,'gc_count':14}}]}"));
    assert_int_equal(number_at(data, "reasons/0/count_per_s"), 4);
    assert_true(json_is_null(at(data, "heaps/0/gc_count_per_s")));
    assert_int_equal(number_at(data, "heaps/1/gc_count_per_s"), 6);
    assert_int_equal(number_at(data, "heaps/2/gc_count_per_s"), 7);
}

static void shares_are_of_the_time_that_was_counted(void **state UNUSED)
{
    static const char format[] = "{'uptime_ns':%de9,'locks':[{'class':'c','id':'1','wait_ns':1e9}],"
                                 "'about':{'locks':{'counted_ns':2e9}}}";
    const struct schema *schema = hello("a");
    json_t *data = json_of(
        sample_of(schema, sample_of(schema, NULL, 1, textf(format, 100)), 2, textf(format, 101)));
    assert_int_equal(number_at(data, "locks/0/duration_percent"), 50);
    assert_true(json_is_null(at(data, "locks/0/wait_ns_per_s")));
}

static void a_simple_agent_s_locks_are_grouped(void **state UNUSED)
{
    json_t *data = json_of(
        sample_of(hello("a"), NULL, 1,
                  "{'locks':[{'class':'c','id':1,'owner':'p','tries':8,'collisions':1,'wait_"
                  "ns':5,'max_ns':5,'hist':[1],'site':'a'},"
                  "{'class':'c','id':2,'tries':2,'collisions':1,'wait_ns':9,'max_ns':3,'hist'"
                  ":[1,2],'site':'b'},{'class':'d','id':1,'owner':'p','wait_ns':1}]}"));
    json_t *group = ROW(data, "lock_classes", "class", "c");
    assert_int_equal(number_at(group, "instances"), 2);
    assert_int_equal(number_at(group, "collision_percent"), 20);
    assert_int_equal(number_at(group, "max_ns"), 5);
    assert_string_equal(string_at(group, "site"), "b");
    assert_true(json_equal(at(group, "hist"), parse("[2,2]")));
    assert_true(json_is_null(at(ROW(data, "lock_classes", "class", "d"), "tries")));
    assert_int_equal(number_at(ROW(data, "lock_owners", "owner", "p"), "wait_ns"), 6);
    assert_int_equal(number_at(data, "about/locks/sums/wait_ns"), 15);
}

static void a_baseline_is_subtracted_exactly(void **state UNUSED)
{
    const struct schema *schema = hello("a");
    struct baseline *baseline = baseline_new(sample_of(
        schema, NULL, 1,
        "{'uptime_ns':1000000000,'gc':{'time_ns':9007199254740993,'max_ns':70,'pause_hist':[1,1]},"
        "'reasons':[],'heaps':[{'id':'a','gc_count':5,'heap_bytes':9}],'locks':[{'class':'c','id':'"
        "1','wait_ns':700,'max_ns':3}],'about':{'heaps':{'population':9}}}"));
    baseline_notice(baseline,
                    sample_of(schema, NULL, 2,
                              "{'uptime_ns':2000000000,'heaps':[{'id':'late','gc_count':100}]}"));
    json_t *data = json_of(sample_kept(baseline_subtract(
        baseline,
        sample_of(schema, NULL, 3,
                  "{'uptime_ns':3000000000,'gc':{'time_ns':9007199254740996,'max_ns':70,'pause_"
                  "hist':[1,4,2]},'reasons':[{'kind':'k','reason':'r','count':4}],"
                  "'heaps':[{'id':'a','gc_count':7,'heap_bytes':9},{'id':'late','gc_count':101}"
                  "],'locks':[{'class':'c','id':'1','wait_ns':1000000700,'max_ns':8}]}"))));
    baseline_free(baseline);
    assert_int_equal(number_at(data, "gc/time_ns"), 3);
    assert_true(json_is_null(at(data, "gc/max_ns")));
    assert_true(json_equal(at(data, "gc/pause_hist"), parse("[0,3,2]")));
    assert_int_equal(number_at(data, "reasons/0/count"), 4);
    assert_int_equal(number_at(data, "heaps/0/gc_count"), 2);
    assert_int_equal(number_at(data, "heaps/0/heap_bytes"), 9);
    assert_int_equal(number_at(data, "heaps/1/gc_count"), 1);
    assert_true(json_is_true(at(data, "about/heaps/from_first_seen")));
    assert_int_equal(number_at(data, "lock_classes/0/duration_percent"), 50);
    assert_int_equal(number_at(data, "lock_classes/0/max_ns"), 8);
}

static struct history *filled_history(size_t budget_bytes, int count, double interval_s)
{
    const struct schema *schema = hello("a");
    struct history *history = history_new(budget_bytes);
    const struct sample *previous = NULL;
    for (int i = 1; i <= count; i++) {
        const struct sample *sample =
            sample_of(schema, previous, i * interval_s,
                      textf("{'gc':{'count':%.0f},'heaps':[{'id':'a','heap_bytes':%d}]}",
                            70 * i * interval_s, i));
        history_add(history, sample, previous);
        assert_true(history_bytes(history) <= budget_bytes);
        previous = sample;
    }
    return history;
}

static void history_gives_samples_back_with_their_rates(void **state UNUSED)
{
    struct history *history = filled_history(HISTORY_BYTES, 4000, 1);
    size_t last = history_count(history) - 1;
    double values[3];
    assert_int_equal(history_time_ms(history, last) - history_time_ms(history, 0), 3600 * 1000);
    const struct sample *sample = sample_kept(history_sample(history, last - 10));
    assert_int_equal(number_at(json_of(sample), "heaps/0/heap_bytes"), 3990);
    assert_int_equal(number_at(json_of(sample), "gc/count_per_s"), 70);
    history_row_trend(history, 1, rows_at(sample_rows(sample, TABLE_HEAPS), 0), 0, values, 3);
    assert_true(isnan(values[0]) && values[1] == 400 && values[2] == 401);
    history_free(history);
}

static void history_that_outgrows_its_memory_still_spans_ten_minutes(void **state UNUSED)
{
    struct history *history = filled_history(40000, 8000, 0.1);
    size_t last = history_count(history) - 1;
    assert_in_range(history_time_ms(history, last) - history_time_ms(history, 0), 600000, 660000);
    for (size_t i = 1; i <= last; i++)
        assert_in_range(history_time_ms(history, i) - history_time_ms(history, i - 1), 1, 20000);
    assert_near(number_at(json_of(sample_kept(history_sample(history, 5))), "gc/count_per_s"), 70,
                0.01);
    history_free(history);
}

static json_t *limits_under(const char *membership, const char *const *files)
{
    struct host host = {.pid = getpid()};
    for (; *files; files += 2) {
        assert_int_equal(RUN("install", "-D", "/dev/null", scratch(files[0])).status, 0);
        file_write(scratch(files[0]), files[1]);
    }
    host_find_limits(&host, scratch("cgroup"), membership);
    struct row *row = host_row(&host);
    json_t *figures = test_keep(wire_of_row(row));
    row_release(row);
    host_close(&host);
    return figures;
}

static void the_tightest_cgroup_limits_are_read_in_both_versions(void **state UNUSED)
{
    json_t *v2 = limits_under(
        "0::/a/b\n", ARGV("cgroup/a/b/memory.max", "max\n", "cgroup/a/memory.max", "1000\n",
                          "cgroup/a/memory.current", "900\n", "cgroup/a/memory.stat",
                          "anon 1\ninactive_file 200\n", "cgroup/a/cpu.max", "max 100000\n",
                          "cgroup/a/b/cpu.max", "50000 100000\n", "cgroup/a/b/cpu.stat",
                          "usage_usec 9\nthrottled_usec 7\n"));
    json_t *v1 = limits_under(
        "3:cpu,cpuacct:/c\n2:memory:/c\n",
        ARGV("cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n",
             "cgroup/memory/c/memory.limit_in_bytes", "1000\n",
             "cgroup/memory/c/memory.usage_in_bytes", "900\n", "cgroup/memory/c/memory.stat",
             "inactive_file 1\ntotal_inactive_file 200\n", "cgroup/cpu,cpuacct/c/cpu.cfs_quota_us",
             "50000\n", "cgroup/cpu,cpuacct/c/cpu.cfs_period_us", "100000\n",
             "cgroup/cpu,cpuacct/c/cpu.stat", "throttled_time 7000\n"));
    for (json_t *figures = v2; figures; figures = figures == v2 ? v1 : NULL) {
        assert_int_equal(number_at(figures, "memory_limit_bytes"), 1000);
        assert_int_equal(number_at(figures, "memory_bytes"), 700);
        assert_int_equal(number_at(figures, "cpu_limit_percent"), 50);
        assert_int_equal(number_at(figures, "throttled_ns"), 7000);
    }
    assert_null(at(limits_under("0::/elsewhere\n", ARGV(NULL)), "memory_limit_bytes"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(rates_go_by_the_agent_s_clock_or_else_ours),
        TEST(a_counter_that_starts_again_has_no_rate),
        TEST(a_new_row_has_a_rate_only_where_that_can_be_known),
        TEST(shares_are_of_the_time_that_was_counted),
        TEST(a_simple_agent_s_locks_are_grouped),
        TEST(a_baseline_is_subtracted_exactly),
        TEST(history_gives_samples_back_with_their_rates),
        TEST(history_that_outgrows_its_memory_still_spans_ten_minutes),
        TEST(the_tightest_cgroup_limits_are_read_in_both_versions),
    };
    return RUN_TESTS(tests);
}

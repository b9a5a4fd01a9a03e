/* Adding up a tree, and telling its odd member. */
#include <stdlib.h>

#include "src/analysis/tree.h"
#include "tests/support/samples.h"

#define MIB 1048576.0

struct pool {
    struct tree_totals totals;
    struct contribution members[2];
};

static void release_pool(void *thing)
{
    struct pool *pool = thing;
    contribution_clear(&pool->members[0]);
    contribution_clear(&pool->members[1]);
    tree_totals_clear(&pool->totals);
    free(pool);
}

static struct pool *new_pool(void)
{
    struct pool *pool = test_defer(release_pool, calloc(1, sizeof *pool));
    pool->members[1].pid = 1;
    return pool;
}

static void add(struct pool *pool, int member, bool from_zero, const char *snapshot)
{
    const struct schema *schema = schema_of(textf("'pid':%d,'instance':'one'", member + 1));
    tree_totals_add(&pool->totals, &pool->members[member], sample_of(schema, NULL, 1, snapshot),
                    from_zero);
}

static json_t *sum_of(struct pool *pool, size_t running_count)
{
    const struct contribution *running[] = {&pool->members[0], &pool->members[1]};
    struct sample *sum = sample_new(schema_of("'scope':'tree'"), 0);
    tree_totals_fill(&pool->totals, running, running_count, sum);
    return json_of(sample_kept(tree_complete(sample_kept(sum), NULL)));
}

static void counters_outlive_a_member_and_gauges_do_not(void **state UNUSED)
{
    struct pool *pool = new_pool();
    add(pool, 0, true, "{'gc':{'count':5,'max_ns':7,'live_bytes':100,'stopped_ns':9}}");
    add(pool, 1, true, "{'gc':{'count':3,'max_ns':2,'live_bytes':10}}");
    json_t *both = sum_of(pool, 2), *one = sum_of(pool, 1);
    assert_int_equal(number_at(both, "gc/count"), 8);
    assert_int_equal(number_at(both, "gc/max_ns"), 7);
    assert_int_equal(number_at(both, "gc/live_bytes"), 110);
    assert_false(json_is_number(at(both, "gc/stopped_ns")));
    assert_false(json_is_number(at(both, "gc/time_ns")));
    assert_int_equal(number_at(one, "gc/count"), 8);
    assert_int_equal(number_at(one, "gc/live_bytes"), 100);
}

static void what_was_counted_before_it_was_seen_makes_no_jump(void **state UNUSED)
{
    struct pool *pool = new_pool();
    const char *cut = "{'gc':{'count':%d},'about':{'locks':{'population':99}},'lock_classes':[],"
                      "'locks':[{'class':'db','id':'%s','wait_ns':%d}]}";
    add(pool, 0, false, textf(cut, 1000, "a", 500));
    add(pool, 0, false, textf(cut, 1004, "b", 9000));
    add(pool, 0, false, textf(cut, 1005, "a", 520));
    json_t *sum = sum_of(pool, 1);
    assert_int_equal(number_at(sum, "gc/count"), 5);
    assert_int_equal(number_at(ROW(sum, "locks", "id", "a"), "wait_ns"), 20);
    assert_int_equal(number_at(ROW(sum, "locks", "id", "b"), "wait_ns"), 0);
}

static void release_tree(void *tree)
{
    tree_free(tree);
}

/* Of a tree whose members have all gone. */
static double collections_in(struct tree *tree)
{
    struct sample *sum = sample_new(schema_of("'scope':'tree'"), 0);
    tree_sum(tree, NULL, 0, NULL, sum);
    return row_number(sample_row(sample_kept(sum), TABLE_GC), COL_COUNT);
}

static void a_command_s_job_counts_whole_however_late_it_is_heard(void **state UNUSED)
{
    struct tree *tree = test_defer(release_tree, tree_new(true));
    const char *snapshot = "{'uptime_ns':3600000000000,'gc':{'count':5}}";
    tree_take(tree, 1, NULL, sample_of(schema_of("'pid':1"), NULL, 1, snapshot));
    assert_int_equal(collections_in(tree), 5);
    tree_take(tree, 2, NULL, sample_of(schema_of("'pid':2"), NULL, 1, snapshot));
    assert_int_equal(collections_in(tree), 10);
}

static void last_figures_that_come_after_their_process_has_gone_count_once(void **state UNUSED)
{
    struct tree *tree = test_defer(release_tree, tree_new(true));
    const struct schema *schema = schema_of("'pid':1,'instance':'one'");
    const struct sample *first = sample_of(schema, NULL, 1, "{'uptime_ns':1,'gc':{'count':5}}");
    tree_take(tree, 1, NULL, first);
    assert_int_equal(collections_in(tree), 5);
    tree_take(tree, 1, first, sample_of(schema, first, 2, "{'uptime_ns':2,'gc':{'count':7}}"));
    assert_int_equal(collections_in(tree), 7);
}

static void sites_merge_by_their_stack_and_threads_stay_apart(void **state UNUSED)
{
    struct pool *pool = new_pool();
    const char *snapshot = "{'threads':[{'id':'main'}],'allocations':["
                           "{'id':'%d','site':'load','stack':['load','boot'],'live_bytes':10},"
                           "{'id':'%d','site':'save','stack':['save'],'live_bytes':1}]}";
    add(pool, 0, true, textf(snapshot, 1, 2));
    add(pool, 1, true, textf(snapshot, 2, 1));
    json_t *sum = sum_of(pool, 2);
    assert_int_equal(json_array_size(at(sum, "allocations")), 2);
    assert_int_equal(number_at(ROW(sum, "allocations", "site", "load"), "live_bytes"), 20);
    assert_int_equal(json_array_size(at(sum, "threads")), 2);
}

/* A worker's memory in MiB, or its CPU time, at a second of the watch. */
typedef double (*shape)(int second);

static double flat(int second UNUSED)
{
    return 80;
}

static double leaking(int second)
{
    return 80 + 3 * second;
}

static double warming_up(int second)
{
    return fmin(5 * second, 80);
}

static double stepping(int second)
{
    return second < 15 ? 80 : 130;
}

static double huge(int second UNUSED)
{
    return 400;
}

/* The first's oddity after 30 s; and the others, of which the last is the parent, have none. */
static enum oddity judged(shape own, shape peers, double peers_age_s, double own_cpu_share)
{
    struct usage_history *histories[4];
    for (size_t i = 0; i < 4; i++)
        histories[i] = test_defer(free, calloc(1, sizeof(struct usage_history)));
    for (int second = 0; second <= 30; second++) {
        for (size_t i = 0; i < 4; i++) {
            shape size = i == 0 ? own : i == 3 ? huge : peers;
            outliers_note(histories[i], i == 3 ? "shop: parent" : textf("shop: worker %zu", i),
                          second + (i ? peers_age_s : 3600),
                          (struct usage_point){.at_s = second,
                                               .private_bytes = size(second) * MIB,
                                               .cpu_s = second * (i ? 0.1 : own_cpu_share),
                                               .gc_s = NAN});
        }
        outliers_judge(histories, 4);
        for (size_t i = 1; i < 4; i++)
            assert_int_equal(histories[i]->outlier.oddity, NOT_ODD);
    }
    return histories[0]->outlier.oddity;
}

static void the_odd_member_is_told_from_its_peers(void **state UNUSED)
{
    assert_int_equal(judged(leaking, flat, 3600, 0.1), ODD_GROWING);
    assert_int_equal(judged(huge, flat, 3600, 0.1), ODD_LARGE);
    assert_int_equal(judged(flat, flat, 3600, 1), ODD_BUSY);
}

static void what_is_usual_in_a_pool_raises_no_alarm(void **state UNUSED)
{
    assert_int_equal(judged(flat, flat, 3600, 0.3), NOT_ODD);
    assert_int_equal(judged(leaking, leaking, 3600, 0.1), NOT_ODD);
    assert_int_equal(judged(stepping, flat, 3600, 0.1), NOT_ODD);
    assert_int_equal(judged(warming_up, flat, 3600, 0.1), NOT_ODD);
    /* As in a phased restart, where the last old worker stands among new ones. */
    assert_int_equal(judged(huge, warming_up, 0, 0.1), NOT_ODD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counters_outlive_a_member_and_gauges_do_not),
        TEST(what_was_counted_before_it_was_seen_makes_no_jump),
        TEST(a_command_s_job_counts_whole_however_late_it_is_heard),
        TEST(last_figures_that_come_after_their_process_has_gone_count_once),
        TEST(sites_merge_by_their_stack_and_threads_stay_apart),
        TEST(the_odd_member_is_told_from_its_peers),
        TEST(what_is_usual_in_a_pool_raises_no_alarm),
    };
    return RUN_TESTS(tests);
}

/* A figure is left out once its source has stopped, and carries its age while it is old. */
#include <string.h>

#include "tests/unit/probe/answer.h"

static struct agent agent;
static struct collector collector;
static struct lock_history history;
static struct freshness source;

static size_t begin(void *context UNUSED, bool wanted UNUSED)
{
    return 1;
}

static bool read_lock(void *context UNUSED, size_t slot UNUSED, struct row *row)
{
    row_text(row, LOCK_ID, "1");
    row_text(row, LOCK_CLASS, "db");
    row_number(row, LOCK_TRIES, 5);
    row_number(row, LOCK_WAIT, 9);
    row->history = &history;
    return true;
}

static void set_up(void)
{
    static const struct column columns[] = {LOCK_COLUMNS};
    static const struct table locks = {
        .columns = columns, .column_count = LENGTH(columns), .begin = begin, .read = read_lock};
    agent = (struct agent){.name = "toy", .collector = &collector, .tables[TABLE_LOCKS] = &locks};
    source = (struct freshness){.fresh_ns = NS_PER_S / 2, .expiry_ns = 0};
    memset(&collector, 0, sizeof collector);
    collector_paused(&collector, 166000);
    collector_phase_ran(&collector, collector_phase(&collector, "mark", GCTOP_MARK, true), 1, 7);
    gctop_gauge_set(metadata_add_gauge(&agent.metadata, &(struct gctop_field){.key = "toy.a"}), 1);
    FIGURES_FROM(&agent.figures, &source, TABLE_GC, "max_ns", "pause_hist");
    FIGURES_FROM(&agent.figures, &source, TABLE_PHASES, "time_ns");
    FIGURES_FROM(&agent.figures, &source, TABLE_GAUGES, "toy.a");
    FIGURES_FROM(&agent.figures, &source, TABLE_LOCKS, "wait_ns", "hist");
}

static void assert_shown(bool shown)
{
    static const char *const bound[] = {"gc/max_ns",           "gc/pause_hist",
                                        "gc/pause_hist_fine",  "phases/0/time_ns",
                                        "gauges/0/value",      "locks/0/wait_ns",
                                        "locks/0/hist",        "lock_classes/0/wait_ns",
                                        "lock_classes/0/hist", "about/locks/sums/wait_ns"};
    json_t *snapshot = agent_answer(&agent, NULL, "{}");
    for (size_t i = 0; i < LENGTH(bound); i++)
        if ((at(snapshot, bound[i]) != NULL) != shown)
            fail_msg("%s is %s", bound[i], shown ? "missing" : "there");
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), 166000);
    assert_int_equal(number_at(snapshot, "lock_classes/0/tries"), 5);
}

static void figures_are_sent_only_while_their_source_runs(void **state UNUSED)
{
    set_up();
    assert_shown(false);
    freshness_update(&source);
    assert_shown(true);
    freshness_stop(&source);
    assert_shown(false);
}

static void old_figures_carry_their_age_until_they_expire(void **state UNUSED)
{
    set_up();
    count_set(&source.updated_ns, clock_now_ns() - NS_PER_S);
    assert_shown(true);
    json_t *about = at(agent_answer(&agent, NULL, "{}"), "about");
    assert_true(number_at(about, "gc/age_by_field/max_ns") >= 1e9);
    assert_true(number_at(about, "gauges/age_by_field/toy.a") >= 1e9);
    assert_null(at(about, "gc/age_by_field/pause_ns"));
    source.fresh_ns = 3600 * NS_PER_S;
    assert_null(at(agent_answer(&agent, NULL, "{}"), "about/gc/age_by_field"));
    source.expiry_ns = NS_PER_S / 2;
    assert_shown(false);
}

static void a_whole_table_follows_its_source_but_for_fields_with_their_own(void **state UNUSED)
{
    struct freshness whole = {.fresh_ns = 1};
    set_up();
    freshness_update(&source);
    FIGURES_FROM(&agent.figures, &whole, TABLE_LOCKS, "");
    json_t *snapshot = agent_answer(&agent, NULL, "{}");
    assert_null(at(snapshot, "locks/0/tries"));
    assert_int_equal(number_at(snapshot, "locks/0/wait_ns"), 9);
    assert_string_equal(string_at(snapshot, "locks/0/class"), "db");
    count_set(&whole.updated_ns, clock_now_ns() - NS_PER_S);
    assert_true(number_at(agent_answer(&agent, NULL, "{}"), "about/locks/age_ns") >= 1e9);
}

static void coverage_goes_with_its_figure(void **state UNUSED)
{
    set_up();
    figures_cover(&agent.figures, TABLE_GC, "max_ns", "minor pauses only");
    assert_null(at(agent_answer(&agent, NULL, "{}"), "about/gc/covers"));
    freshness_update(&source);
    assert_true(json_equal(at(agent_answer(&agent, NULL, "{}"), "about/gc/covers"),
                           parse("{'max_ns':'minor pauses only'}")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(figures_are_sent_only_while_their_source_runs),
        TEST(old_figures_carry_their_age_until_they_expire),
        TEST(a_whole_table_follows_its_source_but_for_fields_with_their_own),
        TEST(coverage_goes_with_its_figure),
    };
    return RUN_TESTS(tests);
}

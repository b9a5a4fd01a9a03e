/* Each Ruby rule is raised by a real program, and each printed setting halves what it is about. */
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"
#include "tests/support/advice.h"

#define NO_OLDMALLOC "RUBY_GC_OLDMALLOC_LIMIT=64g RUBY_GC_OLDMALLOC_LIMIT_MAX=64g"

static const char *trouble(const char *settings, const char *name)
{
    return textf("env %s '%s' tests/workloads/ruby/trouble.rb %s", settings, RUBY, name);
}

/* So that no collection is for a lack of slots. Ruby 3.4 adds them only as they are needed. */
static const char *roomy(void)
{
    return textf("RUBY_GC_HEAP_%sINIT_SLOTS=500000 RUBY_GC_HEAP_FREE_SLOTS_MIN_RATIO=0.001 "
                 "RUBY_GC_HEAP_FREE_SLOTS=1",
                 ruby_version() >= 303 ? "0_" : "");
}

static const char *cure(const char *settings, const char *kind, const char *reason)
{
    json_t *before = advice_report("--deep", trouble(settings, reason));
    json_t *piece = advice_of(before, "ruby_gc_reason");
    const char *remedy = string_at(piece, "remedy");
    /* A growing heap runs short in both ways, and which costs more depends on the version. */
    if (strcmp(reason, "nofree") != 0 || !strstr(string_at(piece, "evidence"), "for newobj"))
        assert_contains(string_at(piece, "evidence"), textf("%s ones for %s", kind, reason));
    json_t *after = advice_report("", trouble(textf("%s %s", settings, remedy), reason));
    advice_halved(remedy, advice_collections(before, kind, reason),
                  advice_collections(after, kind, reason));
    return remedy;
}

static void more_slots_cure_newobj_under_this_versions_name(void **state UNUSED)
{
    assert_contains(cure("", "minor", "newobj"), ruby_version() >= 303
                                                     ? "RUBY_GC_HEAP_0_INIT_SLOTS="
                                                     : "RUBY_GC_HEAP_INIT_SLOTS=");
}

static void more_slots_cure_nofree(void **state UNUSED)
{
    assert_contains(cure("", "major", "nofree"), "_INIT_SLOTS=");
}

static void a_higher_limit_cures_malloc(void **state UNUSED)
{
    assert_contains(
        cure(
            textf(NO_OLDMALLOC " %s RUBY_GC_MALLOC_LIMIT=8m RUBY_GC_MALLOC_LIMIT_MAX=20m", roomy()),
            "minor", "malloc"),
        "RUBY_GC_MALLOC_LIMIT=83886080 ");
}

static void a_higher_limit_cures_oldmalloc(void **state UNUSED)
{
    assert_contains(cure(roomy(), "major", "oldmalloc"), "RUBY_GC_OLDMALLOC_LIMIT=");
}

static void a_larger_factor_cures_oldgen(void **state UNUSED)
{
    cure(textf("%s RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR=1.005", roomy()), "major", "oldgen");
}

static void a_larger_factor_cures_shady(void **state UNUSED)
{
    cure(textf(NO_OLDMALLOC " %s RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR=1.05 "
                            "RUBY_GC_HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO=0.001",
               roomy()),
         "major", "shady");
}

static void fewer_threads_wait_less_for_the_gvl(void **state UNUSED)
{
    json_t *before = advice_report("", trouble("RAILS_MAX_THREADS=8", "threads"));
    const char *remedy = string_at(advice_of(before, "ruby_gvl"), "remedy");
    json_t *after = advice_report("", trouble(remedy, "threads"));
    advice_halved(remedy, number_at(ROW(before, "locks", "class", "GVL"), "duration_percent"),
                  number_at(ROW(after, "locks", "class", "GVL"), "duration_percent"));
    assert_null(ROW(before, "advice", "rule", "hot_lock"));
    assert_null(ROW(before, "advice", "rule", "ruby_gvl_hog"));
}

static void a_hog_of_the_gvl_is_named_and_fewer_threads_are_not_offered(void **state UNUSED)
{
    struct child *monitor = advice_watch("", trouble("", "hog"));
    assert_contains(string_at(advice_await(monitor, "ruby_gvl_hog"), "evidence"), "render_report");
    assert_lacks(file_text(monitor->out_path), "fewer threads");
}

static void explicit_collections_are_named_and_no_setting_is_offered(void **state UNUSED)
{
    json_t *report = advice_report("", trouble("", "explicit"));
    assert_contains(string_at(advice_of(report, "explicit_gc"), "summary"), "GC.start forced 30 ");
    assert_null(ROW(report, "advice", "rule", "ruby_gc_reason"));
}

static void a_hot_mutex_is_named_by_its_line(void **state UNUSED)
{
    const char *line =
        RUN("sh", "-c",
            "grep -n 'the hot lock' tests/workloads/ruby/trouble.rb | cut -d: -f1 | tr -d '\\n'")
            .out;
    assert_contains(
        string_at(advice_of(advice_report("--deep", trouble("", "lock")), "hot_lock"), "evidence"),
        textf("trouble.rb:%s", line));
}

/* Side by side, as all are mostly waiting. */
static void a_leak_is_noticed_and_a_healthy_program_is_left_alone(void **state UNUSED)
{
    struct child *leak = advice_watch("", trouble("", "leak"));
    struct child *disabled = advice_watch("", trouble("", "disabled"));
    advice_expect_none("-d 0.75", trouble("", "healthy 3"));
    assert_contains(string_at(advice_await(leak, "live_growth"), "evidence"), "rose steadily");
    assert_contains(string_at(advice_await(disabled, "ruby_gc_disabled"), "evidence"),
                    "GC.disable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(more_slots_cure_newobj_under_this_versions_name),
        TEST(more_slots_cure_nofree),
        TEST(a_higher_limit_cures_malloc),
        TEST(a_higher_limit_cures_oldmalloc),
        TEST(a_larger_factor_cures_oldgen),
        TEST(a_larger_factor_cures_shady),
        TEST(fewer_threads_wait_less_for_the_gvl),
        TEST(a_hog_of_the_gvl_is_named_and_fewer_threads_are_not_offered),
        TEST(explicit_collections_are_named_and_no_setting_is_offered),
        TEST(a_hot_mutex_is_named_by_its_line),
        TEST(a_leak_is_noticed_and_a_healthy_program_is_left_alone),
    };
    return RUN_TESTS(tests);
}

/* Each JVM rule is raised by a real program, and each printed option halves what it is about. */
#include "tests/support/advice.h"
#include "tests/support/jvm.h"

static const char *trouble(const char *flags, const char *name)
{
    return textf("'%s' %s -cp '%s' Trouble %s", jvm_java(), flags, built("tests/workloads/advice"),
                 name);
}

struct trial {
    json_t *before, *after;
    const char *remedy;
};

static struct trial try_remedy(const char *flags, const char *name, const char *rule)
{
    struct trial trial = {advice_report("", trouble(flags, name))};
    trial.remedy = string_at(advice_of(trial.before, rule), "remedy");
    trial.after = advice_report("", trouble(textf("%s %s", flags, trial.remedy), name));
    return trial;
}

static void halves_collections(struct trial trial, const char *kind, const char *reason)
{
    advice_halved(trial.remedy, advice_collections(trial.before, kind, reason),
                  advice_collections(trial.after, kind, reason));
}

static void halves_gauge(struct trial trial, const char *name)
{
    advice_halved(trial.remedy, jvm_gauge(trial.before, name), jvm_gauge(trial.after, name));
}

static void larger_regions_cure_humongous_allocations(void **state UNUSED)
{
    halves_collections(try_remedy("-XX:+UseG1GC -Xmx128m", "humongous", "jvm_humongous"), NULL,
                       "G1 Humongous Allocation");
}

static void a_larger_heap_cures_full_collections(void **state UNUSED)
{
    halves_collections(try_remedy("-XX:+UseSerialGC -Xmx64m", "full", "jvm_full_gc"), "full", NULL);
}

static void a_larger_heap_cures_evacuation_failures(void **state UNUSED)
{
    halves_gauge(try_remedy("-XX:+UseG1GC -Xmx48m", "overflow", "jvm_full_gc"),
                 "jvm.evacuation_failures");
}

static void a_larger_young_generation_cures_time_in_gc(void **state UNUSED)
{
    struct trial trial = try_remedy("-XX:+UseSerialGC -Xmx96m -Xmn2m", "young", "gc_time");
    assert_contains(trial.remedy, "-Xmn");
    halves_collections(trial, NULL, NULL);
}

static void a_higher_threshold_cures_metadata_collections(void **state UNUSED)
{
    halves_collections(
        try_remedy("-XX:+UseSerialGC -XX:MetaspaceSize=2m", "metadata", "jvm_metadata"), NULL,
        "Metadata GC Threshold");
}

static void a_larger_heap_cures_allocation_stalls(void **state UNUSED)
{
    halves_gauge(try_remedy("-XX:+UseZGC -Xmx48m", "stall", "jvm_allocation_stall"),
                 "jvm.allocation_stalls");
}

static void safepoints_in_loops_cure_slow_stops(void **state UNUSED)
{
    halves_gauge(try_remedy("-XX:+UseSerialGC", "safepoint", "jvm_safepoint"),
                 "jvm.time_to_safepoint_ns");
}

static void disabling_them_cures_explicit_collections(void **state UNUSED)
{
    halves_collections(try_remedy("-Xmx64m", "explicit", "explicit_gc"), NULL, "System.gc()");
}

static void a_hot_monitor_is_named_by_its_method(void **state UNUSED)
{
    json_t *piece = advice_of(advice_report("", trouble("", "lock")), "hot_lock");
    assert_contains(string_at(piece, "evidence"), "Trouble.queue(Trouble.java:");
}

static void a_deadlock_is_spelled_out(void **state UNUSED)
{
    const char *evidence =
        string_at(advice_await(advice_watch("", trouble("", "deadlock")), "deadlock"), "evidence");
    assert_contains(evidence, "left-first waits for ");
    assert_contains(evidence, "which left-first holds");
}

static void a_healthy_program_is_left_alone(void **state UNUSED)
{
    advice_expect_none("", trouble("-Xmx128m", "healthy 4"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(larger_regions_cure_humongous_allocations),
        TEST(a_larger_heap_cures_full_collections),
        TEST(a_larger_heap_cures_evacuation_failures),
        TEST(a_larger_young_generation_cures_time_in_gc),
        TEST(a_higher_threshold_cures_metadata_collections),
        TEST(a_larger_heap_cures_allocation_stalls),
        TEST(safepoints_in_loops_cure_slow_stops),
        TEST(disabling_them_cures_explicit_collections),
        TEST(a_hot_monitor_is_named_by_its_method),
        TEST(a_deadlock_is_spelled_out),
        TEST(a_healthy_program_is_left_alone),
    };
    return RUN_TESTS(tests);
}

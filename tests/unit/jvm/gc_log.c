/* The GC log's reader, on lines that a real JVM writes only rarely or not yet. */
#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/gc/gc_log.h"
#include "tests/support/jvm.h"

static struct rig {
    struct agent agent;
    struct collector collector;
    struct gc_totals totals;
    struct gc_log log;
} rig;

static void start(enum family family)
{
    metadata_free(&rig.agent.metadata);
    memset(&rig, 0, sizeof rig);
    rig.totals =
        (struct gc_totals){.agent = &rig.agent, .collector = &rig.collector, .family = family};
    gc_totals_init(&rig.totals);
    gc_log_init(&rig.log, &rig.totals);
}

static void feed(int at_ms, const char *tags, const char *text)
{
    const char *line = textf("[%d000000ns][%-10s] %s\n", at_ms, tags, text);
    gc_log_feed(&rig.log, line, strlen(line));
}

static json_t *snapshot(void)
{
    struct json_writer out = {0};
    json_begin_object(&out, NULL);
    collector_write(&rig.collector, NULL, 0, 0, &out);
    metadata_write_gauges(&rig.agent.metadata, NULL, &out);
    json_end_object(&out);
    json_t *parsed = test_keep(json_loadb(out.data, out.size, 0, NULL));
    json_writer_free(&out);
    return parsed;
}

static double phase_ms(const char *name)
{
    return number_at(ROW(snapshot(), "phases", "name", name), "time_ns") / 1e6;
}

static void a_pause_is_shared_among_its_phases(UNUSED void **state)
{
    start(G1);
    feed(10, "gc,start", "GC(4) Pause Young (Mixed) (G1 Evacuation Pause)");
    assert_string_equal(string_at(snapshot(), "pause/kind"), "mixed");
    feed(14, "gc,phases", "GC(4)   Evacuate Collection Set: 3.0ms");
    feed(14, "gc,phases", "GC(4)   Other: 0.2ms");
    feed(14, "gc", "GC(4) To-space exhausted");
    feed(14, "gc", "GC(4) Pause Young (Mixed) (G1 Evacuation Pause) 50M->20M(64M) 3,500ms");
    json_t *now = snapshot();
    assert_null(at(now, "pause"));
    assert_near(phase_ms("Evacuate Collection Set"), 3, 1e-9);
    assert_near(phase_ms("Other"), 0.5, 1e-9);
    assert_int_equal(number_at(now, "gc/pause_ns"), 3500000);
    assert_int_equal(number_at(now, "gc/reclaimed_bytes"), 30 << 20);
    assert_int_equal(number_at(now, "gc/live_bytes"), 20 << 20);
    assert_int_equal(jvm_gauge(now, "jvm.evacuation_failures"), 1);
}

static void a_concurrent_phase_leaves_out_the_pauses_within_it(UNUSED void **state)
{
    start(G1);
    feed(100, "gc", "GC(1) Concurrent Mark Cycle");
    feed(150, "gc", "GC(2) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 30.000ms");
    feed(200, "gc,marking", "GC(1) Concurrent Mark From Roots 100.000ms");
    feed(205, "gc", "GC(1) Pause Remark 9M->9M(64M) 5.000ms");
    feed(205, "gc,marking", "GC(1) Concurrent Mark 105.000ms");
    feed(206, "gc", "GC(1) Concurrent Mark Cycle 106.000ms");
    assert_near(phase_ms("Concurrent Mark From Roots"), 70, 1e-9);
    assert_int_equal(number_at(snapshot(), "gc/time_ns"), 105000000);
    assert_int_equal(number_at(ROW(snapshot(), "reasons", "kind", "concurrent"), "time_ns"),
                     75000000);
}

static void a_full_pause_within_a_young_one_counts_once(UNUSED void **state)
{
    start(SERIAL);
    feed(0, "gc,start", "GC(1) Pause Young (Allocation Failure)");
    feed(1, "gc,start", "GC(2) Pause Full (Allocation Failure)");
    feed(9, "gc", "GC(2) Pause Full (Allocation Failure) 60M->20M(64M) 8.000ms");
    feed(10, "gc", "GC(1) Pause Young (Allocation Failure) 60M->20M(64M) 10.000ms");
    assert_int_equal(number_at(snapshot(), "gc/pause_ns"), 10000000);
    assert_int_equal(number_at(snapshot(), "gc/reclaimed_bytes"), 40 << 20);
    assert_near(phase_ms("Pause Young"), 2, 1e-9);
}

static void zgc_reclaims_what_it_says_and_only_the_application_stalls(UNUSED void **state)
{
    start(ZGC);
    feed(0, "gc", "GC(7) Major Collection (System.gc())");
    feed(1, "gc,heap", "GC(7) Y: Reclaimed:         -       -      4M (6%)      7M (11%)   ");
    feed(2, "gc,heap", "GC(7) O: Reclaimed:         -       -      0M (0%)      9M (15%)   ");
    feed(3, "gc", "Allocation Stall (pool (a) 1) 2.500ms");
    feed(3, "gc", "GC(7) O: Relocation Stall (ZWorkerOld#0) 1.000ms");
    feed(4, "gc", "GC(7) Major Collection (System.gc()) 54M(84%)->56M(88%) 0.004s");
    assert_int_equal(
        number_at(ROW(snapshot(), "reasons", "reason", "System.gc()"), "reclaimed_bytes"),
        16 << 20);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.allocation_stall_ns"), 2500000);
}

static void safepoints_are_read_in_both_formats(UNUSED void **state)
{
    start(G1);
    feed(1, "safepoint",
         "Safepoint \"HeapDumper\", Time since last: 9 ns, Reaching safepoint: 700 ns, At "
         "safepoint: 300 ns, Total: 1000 ns");
    feed(2, "safepoint", "Entering safepoint region: RevokeBias");
    feed(2, "safepoint",
         "Total time for which application threads were stopped: 0.0000500 seconds, Stopping "
         "threads took: 0.0000100 seconds");
    assert_int_equal(jvm_gauge(snapshot(), "jvm.time_to_safepoint_ns"), 10700);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.max_time_to_safepoint_ns"), 10000);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.other_pause_ns"), 40300);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.pause.RevokeBias_ns"), 40000);
}

static void a_pinned_region_is_no_lack_of_room(UNUSED void **state)
{
    static const char line[] = "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation "
                               "Failure: %s) 9M->2M(64M) 1.000ms";
    start(G1);
    feed(1, "gc", textf(line, 1, "Pinned"));
    feed(2, "gc", textf(line, 2, "Pinned"));
    feed(3, "gc", textf(line, 3, "Allocation / Pinned"));
    assert_int_equal(jvm_gauge(snapshot(), "jvm.pinned_collections"), 2);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.evacuation_failures"), 1);
}

static void g1s_floor_is_confirmed_only_after_its_mixed_collections(UNUSED void **state)
{
    start(G1);
    feed(10, "gc", "GC(1) Concurrent Undo Cycle 1.000ms");
    assert_int_equal(rig.totals.marked_ns, 0);
    feed(20, "gc", "GC(2) Pause Remark 90M->90M(128M) 1.000ms");
    feed(21, "gc", "GC(2) Concurrent Mark Cycle 9.000ms");
    assert_int_equal(rig.totals.marked_ns, 21000000);
    feed(30, "gc",
         "GC(3) Pause Young (Prepare Mixed) (G1 Evacuation Pause) 99M->60M(128M) 1.000ms");
    assert_int_equal(number_at(snapshot(), "gc/floor_bytes"), 60 << 20);
    feed(40, "gc", "GC(4) Pause Young (Mixed) (G1 Evacuation Pause) 99M->20M(128M) 1.000ms");
    assert_int_equal(rig.totals.floor_marked_ns, 0);
    feed(50, "gc", "GC(5) Pause Young (Normal) (G1 Evacuation Pause) 99M->22M(128M) 1.000ms");
    assert_int_equal(rig.totals.floor_marked_ns, 21000000);
    assert_int_equal(number_at(snapshot(), "gc/floor_bytes"), 22 << 20);
}

static void what_is_not_known_is_counted_as_other(UNUSED void **state)
{
    start(G1);
    feed(10, "gc", "GC(1) Pause Tidy (Spring) 4.000ms");
    feed(20, "gc,marking", "GC(1) Concurrent Ponder 6.000ms");
    feed(21, "gc", "Something new");
    feed(21, "gc", textf("x%2000s", ""));
    gc_log_feed(&rig.log, "rubbish\n", 8);
    assert_true(
        json_is_true(at(ROW(snapshot(), "phases", "name", "Pause Tidy", "group", "other"), "stw")));
    assert_near(phase_ms("Concurrent Ponder"), 6, 1e-9);
    assert_int_equal(number_at(snapshot(), "gc/pause_ns"), 4000000);
    assert_int_equal(jvm_gauge(snapshot(), "jvm.unknown_log_lines"), 5);
}

/* Whatever the order of the lines and however reads cut them, the phases add up to the totals. */
static void phases_always_add_up(UNUSED void **state)
{
    static const char *const lines[] = {"[gc,start] GC(%d) Pause Full (System.gc())",
                                        "[gc,phases] GC(%d) Phase 1: Mark live objects %d.5ms",
                                        "[gc] GC(%d) Pause Full (System.gc()) 9M->2M(64M) %d.25ms",
                                        "[gc] GC(%d) Concurrent marking %d.125ms",
                                        "[gc,phases] GC(%d) O: Pause Mark End %d.0ms",
                                        "[gc] Trigger: %d %d"};
    srandom(1);
    for (int round = 0; round < 200; round++) {
        start(SERIAL + round % (EPSILON - SERIAL));
        for (int i = 0; i < 60; i++) {
            const char *line =
                textf("[%d000000ns]%s\n", 5 * i,
                      textf(lines[random() % LENGTH(lines)], i / 6, (int)(random() % 9)));
            size_t cut = random() % strlen(line);
            gc_log_feed(&rig.log, line, cut);
            gc_log_feed(&rig.log, line + cut, strlen(line) - cut);
        }
        json_t *now = snapshot(), *phase;
        size_t i;
        double sum_ns = 0;
        json_array_foreach (at(now, "phases"), i, phase)
            sum_ns += number_at(phase, "time_ns");
        assert_true(sum_ns == number_at(now, "gc/time_ns"));
        assert_null(ROW(now, "gauges", "name", "jvm.unknown_log_lines"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_pause_is_shared_among_its_phases),
        TEST(a_concurrent_phase_leaves_out_the_pauses_within_it),
        TEST(a_full_pause_within_a_young_one_counts_once),
        TEST(zgc_reclaims_what_it_says_and_only_the_application_stalls),
        TEST(safepoints_are_read_in_both_formats),
        TEST(a_pinned_region_is_no_lack_of_room),
        TEST(g1s_floor_is_confirmed_only_after_its_mixed_collections),
        TEST(what_is_not_known_is_counted_as_other),
        TEST(phases_always_add_up),
    };
    return RUN_TESTS(tests);
}

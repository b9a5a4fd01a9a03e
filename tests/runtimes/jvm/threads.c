/* Threads: where they wait, and what reading them costs the JVM by its own log. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/jvm.h"

#define LEDGER "Lab$Ledger"

static void threads_group_by_the_applications_frame(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    jvm_do(lab, "drain");
    json_t *snapshot =
        client_poll(jvm_watch(lab), "{'select':[{'table':'waits','sort':'threads'}]}");
    assert_string_equal(string_at(snapshot, "waits/0/id"), jvm_site("borrow", "borrow"));
    assert_int_equal(number_at(snapshot, "waits/0/threads"), 40);
}

static void a_deadlock_is_shown_with_its_cycle(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    jvm_do(lab, "deadlock");
    struct client *client = jvm_watch(lab);
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, "{}"), "deadlocks"));
    assert_int_equal(json_array_size(at(snapshot, "deadlocks")), 1);
    assert_int_equal(json_array_size(at(snapshot, "deadlocks/0/cycle")), 2);
    json_t *left = ROW(snapshot, "deadlocks/0/cycle", "thread", "left");
    assert_contains(string_at(left, "waiting_on"), "ReentrantLock @");
    assert_string_equal(string_at(left, "site"), jvm_site("acquire", "lock wait"));
    assert_contains(string_at(ROW(snapshot, "deadlocks/0/cycle", "thread", "right"), "waiting_on"),
                    LEDGER);
}

static void threads_and_spaces_match_the_jvms_own_figures(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "churn");
    jvm_do(lab, "figures");
    json_t *own = parse("%s", jvm_do(lab, "figures")), *snapshot, *main_thread;
    UNTIL(number_at(main_thread =
                        ROW(snapshot = client_poll(client, "{}"), "threads", "name", "main"),
                    "cpu_ns") >= number_at(own, "cpu"));
    assert_near(number_at(main_thread, "cpu_ns"), number_at(own, "cpu"), 0.05);
    assert_near(number_at(main_thread, "allocated_bytes"), number_at(own, "allocated"), 0.01);
    assert_near(number_at(snapshot, "gc/allocated_bytes"), number_at(own, "allocated"), 0.05);
    assert_near(number_at(ROW(snapshot, "heaps", "id", "metaspace"), "used_bytes"),
                number_at(own, "metaspace"), 0.05);
    json_t *old = ROW(snapshot, "heaps", "id", "old");
    assert_in_range(number_at(old, "live_bytes"), 18e6, number_at(old, "used_bytes"));
    assert_in_range(number_at(old, "heap_bytes"), number_at(old, "used_bytes"),
                    number_at(old, "limit_bytes"));
    assert_int_equal(json_array_size(at(snapshot, "heaps")), 4);

    const char *detail =
        textf("{'detail':{'table':'threads','id':'%s'}}", string_at(main_thread, "id"));
    UNTIL(at(snapshot = client_poll(client, "%s", detail), "detail/stack"));
    assert_contains(string_at(snapshot, "detail/stack/-1"), "Lab.main(Lab.java:");
}

static void a_deadlock_of_two_thousand_threads_is_found(UNUSED void **state)
{
    struct child *lab = jvm_start("-Xss256k");
    jvm_do(lab, "ring");
    struct client *client = jvm_watch(lab);
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, "{'select':[]}"), "deadlocks"));
    assert_int_equal(json_array_size(at(snapshot, "deadlocks")), 1);
    assert_int_equal(json_array_size(at(snapshot, "deadlocks/0/cycle")), 2000);
}

static void check_pool(const char *word)
{
    struct child *lab = jvm_start("");
    jvm_do(lab, word);
    struct client *client = jvm_watch(lab);
    json_t *snapshot, *pool;
    UNTIL(json_number_value(
              at(pool = ROW(snapshot = client_poll(client, "{}"), "waits", "kind", "pool"),
                 "wait_ns")) > 0 &&
          ROW(snapshot, "waits", "name", "job worker", "kind", "other"));
    assert_contains(string_at(pool, "site"), "Stalls.query(");
    assert_int_equal(number_at(pool, "threads"), 12);
    assert_null(ROW(snapshot, "waits", "name", "job worker", "kind", "pool"));
}

static void a_wait_for_a_permit_is_told_from_one_for_a_job(UNUSED void **state)
{
    check_pool("pool");
}

static void so_it_is_for_virtual_threads(UNUSED void **state)
{
    check_pool("virtual pool");
}

static void a_pinned_carrier_has_its_virtual_threads_stack(UNUSED void **state)
{
    struct child *lab = jvm_start("-Xcheck:jni -Djdk.virtualThreadScheduler.parallelism=1");
    jvm_do(lab, "pin");
    struct client *client = jvm_watch(lab);
    json_t *snapshot;
    UNTIL(jvm_gauge(snapshot = client_poll(client, "{}"), "jvm.pinned_ns") > 0);
    assert_contains(string_at(ROW(snapshot, "waits", "waiting_on", "pinned carrier"), "site"),
                    "Stalls$Driver.<clinit>(");
    assert_non_null(ROW(snapshot, "threads", "state", "pinned"));
    assert_int_equal(jvm_gauge(snapshot, "jvm.carriers"), 1);
    assert_int_equal(jvm_gauge(snapshot, "jvm.queued_virtual_threads"), 5);
    assert_string_equal(child_finish(lab).out, "ready\ndid pin \n");
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Whether the agent has named the thread, and on an old JDK has paid for that with a slow stop. */
static bool has_found_delay(json_t *snapshot)
{
    return json_object_get(ROW(snapshot, "threads", "name", "cruncher"),
                           "jvm.safepoint_delay_ns") &&
           (jvm_release() >= 16 || strstr(jvm_note(snapshot, "waits"), "the last stop was slow"));
}

static void a_jvm_that_is_slow_to_stop_is_left_alone_and_its_thread_named(UNUSED void **state)
{
    const char *log = scratch("safepoints.log");
    struct child *lab =
        jvm_start(textf("-XX:+UseSerialGC -XX:TieredStopAtLevel=4 -Xbatch %s",
                        jvm_release() > 8 ? textf("-Xlog:safepoint:file=%s", log) : ""));
    jvm_do(lab, "crunch");
    for (int i = 0; i < 6; i++)
        jvm_do(lab, "gc");
    size_t revocations = occurrences(file_text(log), "RevokeBias");
    struct client *client = jvm_watch(lab);
    json_t *snapshot;
    UNTIL(jvm_do(lab, "gc") && has_found_delay(snapshot = client_poll(client, "{}")));
    assert_contains(string_at(ROW(snapshot, "threads", "name", "cruncher"), "site"), "Stalls.");
    size_t stops = occurrences(file_text(log), "StackTraces");
    for (int i = 0; i < 20; i++)
        snapshot = client_poll(client, "{}");
    assert_int_equal(occurrences(file_text(log), "StackTraces"), jvm_release() >= 16 ? 0 : stops);
    assert_lacks(file_text(log), "ThreadDump");
    assert_in_range(occurrences(file_text(log), "RevokeBias") - revocations, 0, 2);
    assert_true(number_at(snapshot, "gc/stopped_ns") == jvm_gauge(snapshot, "jvm.stopped_ns"));
    assert_true(number_at(snapshot, "gc/stopped_ns") >=
                jvm_gauge(snapshot, "jvm.time_to_safepoint_ns"));
}

static void gctops_own_stops_are_not_the_programs(UNUSED void **state)
{
    /* These leave the JVM no reason of its own to stop. */
    struct child *lab = jvm_start("-XX:+UseSerialGC -Xint -XX:-UseBiasedLocking");
    struct client *client = jvm_watch(lab);
    json_t *before = client_poll(client, "{}"), *after;
    jvm_do(lab, "drain");
    UNTIL(ROW(after = client_poll(client, "{}"), "waits", "site", jvm_site("borrow", "borrow")) &&
          ROW(after, "gauges", "name", "jvm.gctop_stopped_ns"));
    assert_true(jvm_gauge(after, "jvm.gctop_stopped_ns") > 0);
    assert_int_equal(jvm_gauge(after, "jvm.safepoints"), jvm_gauge(before, "jvm.safepoints"));
    assert_true(number_at(after, "gc/stopped_ns") == number_at(before, "gc/stopped_ns"));
}

int main(void)
{
    const struct jvm_test all[] = {
        {TEST(threads_group_by_the_applications_frame)},
        {TEST(threads_and_spaces_match_the_jvms_own_figures)},
        {TEST(a_deadlock_is_shown_with_its_cycle)},
        {TEST(a_deadlock_of_two_thousand_threads_is_found), .from = 17, .to = 17},
        {TEST(a_wait_for_a_permit_is_told_from_one_for_a_job)},
        {TEST(so_it_is_for_virtual_threads), .from = 21},
        {TEST(a_pinned_carrier_has_its_virtual_threads_stack), .from = 21},
        {TEST(a_jvm_that_is_slow_to_stop_is_left_alone_and_its_thread_named)},
        {TEST(gctops_own_stops_are_not_the_programs), .from = 8, .to = 15},
    };
    return JVM_RUN_TESTS(all);
}

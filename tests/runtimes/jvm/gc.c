/* Collections, against the JVM's own log of the same run. */
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/jvm.h"

#define PASSIVE "{'passive':true,'select':[{'table':'heaps','limit':0}]}"

enum { CHURN_EXPLICIT_CALLS = 2 };

struct oracle {
    json_t *causes;
    double pause_ns, stall_ns, last_pause_ns;
    long last_id;
    bool called_off, joins_young_and_full, young_in_this_pause;
    const char *trigger;
};

/* The text of one group of a match, or NULL. */
static const char *match(const char *line, const char *pattern, int group)
{
    regex_t regex;
    regmatch_t groups[6];
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED), 0);
    bool found = regexec(&regex, line, 6, groups, 0) == 0;
    regfree(&regex);
    return found ? textf("%.*s", groups[group].rm_eo - groups[group].rm_so,
                         line + groups[group].rm_so)
                 : NULL;
}

static void tally(json_t *causes, const char *cause, double count)
{
    json_object_set_new(causes, cause,
                        json_real(json_number_value(json_object_get(causes, cause)) + count));
}

#define CAUSE "\\((System\\.gc\\(\\)|[^()]*)\\)"

/* On JDK 11 a young pause can end after a full one that it began, and include its time. */
static void add_pause(struct oracle *oracle, const char *line, double pause_ns)
{
    long id = strtol(line + strlen("GC("), NULL, 10);
    bool encloses = id < oracle->last_id && strstr(line, "Pause Young");
    oracle->pause_ns += pause_ns - (encloses ? oracle->last_pause_ns : 0);
    oracle->last_id = id;
    oracle->last_pause_ns = pause_ns;
}

static void read_unified_line(struct oracle *oracle, const char *line)
{
    const char *found;
    if ((found = match(line, "Pause .* ([0-9.]+)ms$", 1)))
        add_pause(oracle, line, strtod(found, NULL) * 1e6);
    if ((found = match(line, "^(Allocation|Relocation) Stall .* ([0-9.]+)ms$", 2)))
        oracle->stall_ns += strtod(found, NULL) * 1e6;
    if ((found = match(line,
                       "Pause (Young|Full) (\\([A-Za-z ]*\\) )?" CAUSE
                       "( \\(Evacuation Failure[^)]*\\))? [0-9]+M->",
                       3)) ||
        (found = match(line, "Collection " CAUSE " ([0-9]+M|Aborted)", 1)) ||
        (found = match(line, "(Concurrent ([A-Za-z]+ )?Cycle) [0-9.]+ms", 1)))
        tally(oracle->causes, found, 1);
    else if ((found = match(line, "Trigger.*GC request " CAUSE, 1)))
        oracle->trigger = found;
    else if (strstr(line, "Trigger"))
        oracle->trigger = strstr(line, "System.gc()")          ? "System.gc()"
                          : strstr(line, "Allocation Failure") ? "Allocation Failure"
                                                               : "Concurrent GC";
    /* Shenandoah can be told to exit between a trigger and its cycle. */
    if (oracle->trigger && match(line, "^GC.* [0-9.]+ms$", 0)) {
        tally(oracle->causes, oracle->trigger, 1);
        oracle->trigger = NULL;
    }
}

static void read_old_line(struct oracle *oracle, const char *line)
{
    const char *found = match(line, "([0-9.]+) secs\\]$", 1);
    /* Nothing but this log tells of G1's cleanup, which counts among the other pauses. */
    if (strstr(line, "GC cleanup"))
        return;
    /* Nor of a remark that finds its marking called off by a full collection, and does nothing. */
    oracle->called_off =
        strstr(line, "Full GC") || (oracle->called_off && !strstr(line, "initial-mark"));
    if (oracle->called_off && strstr(line, "GC remark"))
        return;
    oracle->pause_ns += found ? strtod(found, NULL) * 1e9 : 0;
    /* A young collection that gives way to a full one is one entry in the detailed log. */
    bool joined = oracle->young_in_this_pause && strstr(line, "Full GC");
    oracle->young_in_this_pause = oracle->joins_young_and_full && strstr(line, "[GC (");
    if (joined)
        return;
    if ((found = match(line, "GC (pause )?" CAUSE, 2)))
        tally(oracle->causes, found, 1);
    else if (strstr(line, "GC remark"))
        tally(oracle->causes, "Remark", 1);
}

static const char *logging_flags(void)
{
    return jvm_release() == 8
               ? textf("-Xloggc:%s -XX:+PrintGCApplicationStoppedTime", scratch("gc.log"))
               : textf("-Xlog:gc,gc+phases:file=%s:none", scratch("gc.log"));
}

static struct oracle read_log(const char *collector, size_t from)
{
    bool cms = strcmp(collector, "ConcMarkSweep") == 0;
    struct oracle oracle = {test_keep(json_object()),
                            .joins_young_and_full = cms || strcmp(collector, "Serial") == 0};
    char *rest = file_text(scratch("gc.log")) + from;
    /* JDK 8 writes of G1's concurrent phases in the middle of other lines. */
    for (const char *aside; (aside = match(rest, "[0-9.]+: \\[GC concurrent[^\n]*\n", 0));) {
        char *start = strstr(rest, aside);
        memmove(start, start + strlen(aside), strlen(start + strlen(aside)) + 1);
    }
    for (char *line; (line = strsep(&rest, "\n"));)
        (jvm_release() == 8 ? read_old_line : read_unified_line)(&oracle, line);
    /*
     * With CMS each System.gc() starts with a young collection. The short log leaves out one that
     * gives up for want of room to promote into; the counters and the detailed log have it.
     */
    if (cms)
        json_object_set_new(oracle.causes, "System.gc()", json_real(CHURN_EXPLICIT_CALLS));
    return oracle;
}

static json_t *final_snapshot(struct child *lab, struct client *client)
{
    assert_int_equal(child_finish(lab).status, 0);
    json_t *snapshot = client_read(client);
    assert_true(json_is_true(at(snapshot, "final")));
    return snapshot;
}

static double growth(json_t *before, json_t *after, const char *path)
{
    return number_at(after, path) - json_number_value(at(before, path));
}

static double phase_time(json_t *snapshot, const char *group, json_t *stw)
{
    json_t *phase;
    size_t i;
    double sum = 0;
    json_array_foreach (at(snapshot, "phases"), i, phase)
        if ((!group || strcmp(string_at(phase, "group"), group) == 0) &&
            (!stw || at(phase, "stw") == stw))
            sum += number_at(phase, "time_ns");
    return sum;
}

static void assert_same_causes(json_t *snapshot, json_t *expected, double all)
{
    json_t *causes = test_keep(json_object()), *row;
    size_t i;
    json_array_foreach (at(snapshot, "reasons"), i, row) {
        tally(causes, string_at(row, "reason"), number_at(row, "count"));
        all -= number_at(row, "count");
    }
    if (!json_equal(causes, expected))
        fputs(file_text(scratch("gc.log")), stderr);
    assert_string_equal(test_defer(free, json_dumps(causes, JSON_SORT_KEYS)),
                        test_defer(free, json_dumps(expected, JSON_SORT_KEYS)));
    assert_true(all == 0);
}

/* Returns the final snapshot, or NULL if `may_miss` and the pause time does. */
static json_t *check_run(const char *name, const char *more_flags, bool may_miss)
{
    struct child *lab = jvm_start(textf("-XX:+Use%sGC %s %s", name, more_flags, logging_flags()));
    struct client *client = jvm_watch(lab);
    assert_string_equal(string_at(client->hello, "settings/collector"), name);
    assert_string_equal(string_at(client->hello, "settings/MaxHeapSize"), "67108864");
    json_t *before = client_poll(client, "{}");
    size_t from = strlen(file_text(scratch("gc.log")));
    jvm_do(lab, "churn");
    json_t *after = final_snapshot(lab, client), *row;
    struct oracle oracle = read_log(name, from);

    assert_true(growth(before, after, "gc/count") >= 6);
    assert_same_causes(after, oracle.causes, growth(before, after, "gc/count"));
    if (may_miss && fabs(growth(before, after, "gc/pause_ns") / oracle.pause_ns - 1) > 0.02)
        return NULL;
    assert_near(growth(before, after, "gc/pause_ns"), oracle.pause_ns, 0.02);
    assert_near(phase_time(after, NULL, json_true()), growth(before, after, "gc/pause_ns"), 1e-9);
    assert_near(phase_time(after, NULL, NULL), growth(before, after, "gc/time_ns"), 1e-9);
    assert_true(jvm_gauge(after, "jvm.stopped_ns") >= number_at(after, "gc/pause_ns"));
    assert_null(ROW(after, "gauges", "name", "jvm.unknown_log_lines"));
    /*
     * Lab allocates 430 MB, and at most the heap's worth is left. ZGC and Shenandoah free whole
     * regions, with the old copies of what they have moved out of them.
     */
    bool by_region = strcmp(name, "Z") == 0 || strcmp(name, "Shenandoah") == 0;
    assert_in_range(number_at(after, "gc/reclaimed_bytes"), 330e6, by_region ? 900e6 : 490e6);
    if (jvm_release() > 8 || ROW(after, "reasons", "kind", "full"))
        assert_in_range(number_at(after, "gc/live_bytes"), 15e6, 64 << 20);
    if (strcmp(name, "Z") == 0)
        assert_near(jvm_gauge(after, "jvm.allocation_stall_ns") + 1, oracle.stall_ns + 1, 1e-3);
    size_t i;
    /* JDK 25's Shenandoah now and then gives "unknown GCCause" as its cause. */
    json_array_foreach (at(after, "reasons"), i, row)
        if (strcmp(string_at(row, "reason"), "unknown GCCause") != 0)
            assert_non_null(
                json_object_get(at(client->hello, "glossary"), string_at(row, "reason")));
    if (jvm_release() > 8) {
        assert_true(phase_time(after, "mark", NULL) > 0);
        assert_true(phase_time(after, "compact", NULL) > 0);
    }
    return after;
}

/*
 * JDK 8 starts and stops its log's clock just inside its counters', with a write in between. On a
 * busy machine it can lose the processor there, and then the two really differ.
 */
static json_t *check_collector(const char *name, const char *more_flags)
{
    json_t *snapshot = NULL;
    for (int run = 1; !snapshot; run++)
        snapshot = check_run(name, more_flags, jvm_release() == 8 && run < 5);
    return snapshot;
}

static void serial(UNUSED void **state)
{
    assert_null(at(check_collector("Serial", ""), "gc/concurrent_ns"));
}

static void parallel(UNUSED void **state)
{
    assert_non_null(
        ROW(check_collector("Parallel", ""), "reasons", "kind", "full", "reason", "System.gc()"));
}

static void g1(UNUSED void **state)
{
    json_t *snapshot = check_collector("G1", "-XX:InitiatingHeapOccupancyPercent=10");
    assert_non_null(ROW(snapshot, "reasons", "kind", "young", "reason", "G1 Humongous Allocation"));
    if (jvm_release() > 8)
        assert_true(json_is_false(
            at(ROW(snapshot, "phases", "name", "Concurrent Mark From Roots"), "stw")));
}

static void cms(UNUSED void **state)
{
    /* Left to itself, a cycle waits 5 s for a young collection that never comes. */
    json_t *snapshot = check_collector(
        "ConcMarkSweep", "-XX:+ExplicitGCInvokesConcurrent -XX:CMSMaxAbortablePrecleanTime=1");
    assert_non_null(ROW(snapshot, "phases", "name", "Pause Initial Mark", "group", "mark"));
    assert_non_null(ROW(snapshot, "phases", "name", "Pause Remark", "group", "mark"));
}

static void zgc(UNUSED void **state)
{
    json_t *snapshot = check_collector("Z", "");
    assert_true(number_at(snapshot, "gc/concurrent_ns") > number_at(snapshot, "gc/pause_ns"));
}

static void zgc_generational(UNUSED void **state)
{
    json_t *snapshot = check_collector("Z", jvm_release() < 24 ? "-XX:+ZGenerational" : "");
    assert_non_null(ROW(snapshot, "reasons", "kind", "major", "reason", "System.gc()"));
    assert_non_null(ROW(snapshot, "phases", "name", "O: Concurrent Mark", "group", "mark"));
}

static void shenandoah(UNUSED void **state)
{
    assert_true(phase_time(check_collector("Shenandoah", ""), "sweep", json_false()) > 0);
}

static void counters_are_found_without_their_file(UNUSED void **state)
{
    check_collector("Parallel", "-XX:+PerfDisableSharedMem");
}

static void a_jvm_with_no_counters_still_gives_its_pauses(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC -XX:-UsePerfData");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "gc");
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "gc/count"), 1);
    assert_string_equal(string_at(snapshot, "reasons/0/reason"),
                        jvm_release() == 8 ? "(unknown)" : "System.gc()");
    assert_non_null(ROW(snapshot, "heaps", "id", "old"));
}

static bool has_log_open(const struct child *lab)
{
    return strstr(RUN("ls", "-l", textf("/proc/%d/fd", lab->pid)).out, "gctop-gc-log");
}

static void assert_none_fell(json_t *before, json_t *after)
{
    static const char *const paths[] = {"gc/count", "gc/time_ns", "gc/pause_ns"};
    for (size_t i = 0; i < 3; i++)
        assert_true(growth(before, after, paths[i]) >= 0);
    json_t *gauge;
    size_t i;
    json_array_foreach (at(before, "gauges"), i, gauge)
        if (at(gauge, "type"))
            assert_true(jvm_gauge(after, string_at(gauge, "name")) >= number_at(gauge, "value"));
}

static void totals_span_the_whole_life_however_monitors_come_and_go(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseParallelGC");
    jvm_do(lab, "churn");
    client_close(jvm_watch(lab));
    struct client *passive = client_connect(lab->pid);
    json_t *before = client_poll(passive, PASSIVE), *now;
    assert_true(number_at(before, "gc/count") >= 6);
    assert_true(number_at(before, "about/heaps/sums/used_bytes") > 15e6);
    for (int i = 0; i < 4; i++)
        child_send(lab, "churn");
    child_send(lab, "dump");
    while (!strstr(file_text(lab->out_path), "did dump")) {
        struct client *watcher = client_connect(lab->pid);
        assert_none_fell(before, now = client_poll(watcher, "{'select':[]}"));
        client_close(watcher);
        assert_none_fell(now, before = client_poll(passive, PASSIVE));
    }
    /* The rows of the spaces have the JVM's own counts. */
    now = client_poll(passive, PASSIVE);
    assert_int_equal(number_at(now, "gc/count"), number_at(now, "about/heaps/sums/gc_count"));
    assert_near(number_at(now, "gc/pause_ns"), number_at(now, "about/heaps/sums/gc_time_ns"), 0.1);
}

static void nothing_is_logged_unwatched_and_the_users_log_goes_on(UNUSED void **state)
{
    struct child *lab = jvm_start(textf("-XX:+UseSerialGC %s", logging_flags()));
    struct client *client = jvm_watch(lab);
    assert_int_equal(has_log_open(lab), jvm_release() > 8);
    double counted_ns = -1, earlier_ns;
    do {
        earlier_ns = counted_ns;
        counted_ns = number_at(client_poll(client, PASSIVE), "about/reasons/counted_ns");
    } while (counted_ns != earlier_ns);
    assert_false(has_log_open(lab));
    jvm_do(lab, "gc");
    json_t *snapshot = client_poll(client, PASSIVE);
    assert_int_equal(number_at(snapshot, "gc/count"), 1);
    assert_int_equal(json_array_size(at(snapshot, "reasons")), 0);
    assert_string_equal(string_at(snapshot, "recent/-1/reason"), "System.gc()");
    assert_contains(file_text(scratch("gc.log")), "System.gc()");
}

static void a_limit_on_file_size_does_not_break_the_log(UNUSED void **state)
{
    struct child *lab = jvm_start_as("prlimit --fsize=65536", "-XX:+UseSerialGC");
    struct client *client = jvm_watch(lab);
    for (int i = 0; i < 150; i++) {
        jvm_do(lab, "gc");
        client_poll(client, "{'select':[]}");
    }
    assert_int_equal(number_at(client_poll(client, "{}"), "gc/count"), 150);
    assert_lacks(file_text(lab->err_path), "log");
}

static void a_log_that_the_user_disables_is_opened_again(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct client *client = jvm_watch(lab);
    assert_int_equal(RUN(jvm_tool("jcmd"), child_pid(lab), "VM.log", "disable").status, 0);
    int collections = 0;
    json_t *snapshot;
    do {
        jvm_do(lab, "gc");
        assert_in_range(++collections, 1, 1000);
        /* The JVM logs the end of a stop after its threads have gone on. */
        UNTIL(number_at(snapshot = client_poll(client, "{}"), "gc/count") >= collections);
        assert_int_equal(number_at(snapshot, "gc/count"), collections);
    } while (!ROW(snapshot, "reasons", "reason", "System.gc()"));
    assert_int_equal(RUN(jvm_tool("jcmd"), child_pid(lab), "VM.log", "disable").status, 0);
    jvm_await_rest(client);
    struct result result = child_finish(lab);
    assert_lacks(result.out, "log");
    assert_lacks(result.err, "log");
}

static void a_pause_is_shown_while_it_lasts(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC -Xms512m -Xmx512m");
    jvm_do(lab, "list");
    struct client *client = jvm_watch(lab);
    json_t *snapshot = NULL;
    for (int i = 0; i < 20 && !at(snapshot, "pause/reason"); i++) {
        double count = json_number_value(
            at(ROW(client_poll(client, "{}"), "reasons", "kind", "full"), "count"));
        child_send(lab, "gc");
        UNTIL(at(snapshot = client_poll(client, "{}"), "pause/reason") ||
              json_number_value(at(ROW(snapshot, "reasons", "kind", "full"), "count")) > count);
        child_expect(lab, "did gc");
    }
    assert_string_equal(string_at(snapshot, "pause/kind"), "full");
    assert_string_equal(string_at(snapshot, "pause/reason"), "System.gc()");
    json_t *after = client_poll(client, "{}");
    assert_null(at(after, "pause"));
    assert_in_range(number_at(snapshot, "pause/elapsed_ns"), 1,
                    1.2 * number_at(after, "gc/max_ns"));
}

static void other_pauses_stand_apart(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct client *client = jvm_watch(lab);
    json_t *before = client_poll(client, "{'select':[]}"), *after;
    jvm_do(lab, "dump");
    UNTIL(jvm_gauge(after = client_poll(client, "{'select':[]}"), "jvm.other_pause_ns") >
          jvm_gauge(before, "jvm.other_pause_ns"));
    assert_true(jvm_gauge(after, "jvm.time_to_safepoint_ns") >
                jvm_gauge(before, "jvm.time_to_safepoint_ns"));
    assert_true(growth(before, after, "gc/pause_ns") == 0);
    if (jvm_release() > 8)
        assert_true(jvm_gauge(after, "jvm.pause.ThreadDump_ns") > 0);
}

int main(void)
{
    const struct jvm_test all[] = {
        {TEST(serial)},
        {TEST(parallel)},
        {TEST(g1)},
        {TEST(cms), .from = 8, .to = 8},
        {TEST(zgc), .from = 17, .to = 23},
        {TEST(zgc_generational), .from = 21},
        {TEST(shenandoah), .from = 17},
        {TEST(counters_are_found_without_their_file)},
        {TEST(a_jvm_with_no_counters_still_gives_its_pauses)},
        {TEST(totals_span_the_whole_life_however_monitors_come_and_go)},
        {TEST(nothing_is_logged_unwatched_and_the_users_log_goes_on)},
        {TEST(a_limit_on_file_size_does_not_break_the_log), .from = 9},
        {TEST(a_log_that_the_user_disables_is_opened_again), .from = 9},
        {TEST(a_pause_is_shown_while_it_lasts)},
        {TEST(other_pauses_stand_apart)},
    };
    return JVM_RUN_TESTS(all);
}

/* The Go reader, held against runtime.ReadMemStats and the program's own clock. */
#include <sys/stat.h>

#include "tests/runtimes/go/lab.h"

static double gauge(json_t *snapshot, const char *name)
{
    return number_or_none(ROW(snapshot, "gauges", "name", name), "value");
}

static double collections_for(json_t *snapshot, const char *reason)
{
    json_t *row = ROW(snapshot, "reasons", "reason", reason);
    return row ? number_at(row, "count") : 0;
}

/* After a forced collection, none is under way or due. */
static json_t *expect_equal_figures(struct child *lab, struct client *client)
{
    lab_do(lab, "collect 1");
    json_t *stats = lab_stats(lab), *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "gc/count"), number_at(stats, "count"));
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), number_at(stats, "pause_ns"));
    assert_int_equal(collections_for(snapshot, "forced"), number_at(stats, "forced"));
    assert_near(number_at(snapshot, "gc/allocated_bytes"), number_at(stats, "allocated"), 0.01);
    assert_near(gauge(snapshot, "go.heap_goal_bytes"), number_at(stats, "goal"), 0.02);
    assert_near(gauge(snapshot, "go.stack_bytes"), number_at(stats, "stacks"), 0.3);
    assert_int_equal(gauge(snapshot, "go.goroutines"), number_at(stats, "goroutines"));
    return snapshot;
}

static void collections_equal_the_runtimes_own_count(void **state UNUSED)
{
    const char *const builds[] = {"lab", "lab-stripped"};
    for (size_t i = 0; i < 2; i++) {
        struct child *lab = START("env", "GOGC=150", lab_path(builds[i]));
        child_expect(lab, "ready");
        lab_do(lab, "churn 40");
        lab_do(lab, "collect 2");
        START(OUTSIDE, "--listen", child_pid(lab));
        struct client *client = client_connect(lab->pid);
        assert_string_equal(string_at(client->hello, "runtime"), "go");
        assert_string_equal(string_at(client->hello, "settings/GOGC"), "150");
        assert_true(collections_for(expect_equal_figures(lab, client), "before gctop") > 0);

        lab_do(lab, "keep 8");
        lab_do(lab, "churn 100");
        json_t *snapshot = expect_equal_figures(lab, client);
        assert_true(collections_for(snapshot, "heap growth") > 0);
        assert_int_equal(collections_for(snapshot, "memory limit"), 0);
        assert_near(number_at(snapshot, "gc/live_bytes"), 8 << 20, 0.1);
        assert_true(number_at(ROW(snapshot, "phases", "name", "concurrent mark"), "time_ns") > 0);
        assert_null(at(snapshot, "gc/limit_bytes"));
    }
}

static void a_cycles_times_are_those_of_gctrace(void **state UNUSED)
{
    struct child *lab = START("env", "GODEBUG=gctrace=1", "GOGC=off", lab_path("lab"));
    struct client *client = read_from_outside(lab);
    lab_do(lab, "records 8");
    lab_do(lab, "collect 1");
    json_t *snapshot = client_poll(client, "{}");
    const char *clock = strstr(file_text(lab->err_path), "%: ");
    assert_non_null(clock);
    double marking_ms = strtod(strchr(clock, '+') + 1, NULL);
    /* The trace cuts its figures to two digits. */
    assert_near(number_at(snapshot, "gc/concurrent_ns") / 1e6, marking_ms, 0.11);
    assert_non_null(ROW(snapshot, "phases", "name", "mark termination"));
    assert_true(gauge(snapshot, "go.gc_percent") < 0 && gauge(snapshot, "go.gc_cpu_ns") > 0);
}

static void the_memory_limit_is_a_reason(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab-stripped"));
    struct client *client = read_from_outside(lab);
    lab_do(lab, "keep 40");
    lab_do(lab, "limit 60");
    lab_do(lab, "collect 1");
    double grown = collections_for(client_poll(client, "{}"), "heap growth");
    lab_do(lab, "churn 100");
    json_t *snapshot = expect_equal_figures(lab, client);
    assert_true(collections_for(snapshot, "memory limit") > 0);
    assert_int_equal(collections_for(snapshot, "heap growth"), grown);
    assert_int_equal(number_at(snapshot, "gc/limit_bytes"), 60 << 20);
}

static const char *hot_line(void)
{
    const char *source = file_text("tests/workloads/go/lab.go");
    int line = 1;
    for (const char *at = strstr(source, "// the hot line"); at > source; at--)
        line += *at == '\n';
    return textf("main.postEntry (lab.go:%d)", line);
}

/* There are more waiters than the reader follows, so the rest are inferred. */
static void a_mutex_has_the_users_line_and_its_wait(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab-stripped"));
    struct client *client = read_from_outside(lab);
    json_t *lock;
    lab_do(lab, "contend 40");
    UNTIL(number_or_none(lock = at(client_poll(client, "{}"), "locks/0"), "waiters") >= 38);
    assert_string_equal(string_at(lock, "site"), hot_line());
    UNTIL(number_at(lab_stats(lab), "waited_ns") > 15e9);
    double own_ns = number_at(lab_stats(lab), "waited_ns");
    double sampled_ns = number_at(client_poll(client, "{}"), "locks/0/wait_ns");
    UNTIL(number_at(client_poll(client, "{}"), "locks/0/wait_ns") - sampled_ns > 50e9);
    assert_near(number_at(client_poll(client, "{}"), "locks/0/wait_ns") - sampled_ns,
                number_at(lab_stats(lab), "waited_ns") - own_ns, 0.4);
}

static double goroutines_in(json_t *snapshot, const char *function)
{
    return number_or_none(row_having(snapshot, "waits", "site", function), "threads");
}

static void goroutines_are_grouped_by_where_they_wait(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab"));
    struct client *client = read_from_outside(lab);
    json_t *snapshot;
    lab_do(lab, "block 3");
    lab_do(lab, "strand 6000");
    UNTIL((snapshot = client_poll(client, "{}"),
           goroutines_in(snapshot, "main.sendReply") == 6000 &&
               goroutines_in(snapshot, "main.awaitJob") == 3 &&
               goroutines_in(snapshot, "main.awaitAll") == 3 &&
               number_or_none(ROW(snapshot, "locks", "class", "main.index"), "waiters") == 6));
    assert_string_equal(string_at(row_having(snapshot, "waits", "site", "sendReply"), "waiting_on"),
                        "chan send");
    assert_string_equal(string_at(row_having(snapshot, "waits", "site", "awaitJob"), "kind"),
                        "idle");
    assert_string_equal(string_at(row_having(snapshot, "waits", "site", "lookUp"), "lock_class"),
                        "main.index");
    assert_null(row_having(snapshot, "locks", "site", "awaitAll"));
}

static void allocation_sites_come_from_the_heap_profile(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab"));
    struct client *client = read_from_outside(lab);
    lab_do(lab, "keep 128");
    lab_do(lab, "churn 256");
    lab_do(lab, "collect 2");
    json_t *snapshot =
        client_poll(client, "{'select':[{'table':'allocations','sort':'live_bytes'}]}");
    assert_contains(string_at(snapshot, "allocations/0/site"), "main.cacheBlock (lab.go:");
    /* The runtime's sampling has a standard error of 6% here. */
    assert_near(number_at(snapshot, "allocations/0/live_bytes"), 128 << 20, 0.35);
    json_t *churn = row_having(snapshot, "allocations", "site", "main.churn");
    assert_near(number_at(churn, "allocated_bytes"), 256 << 20, 0.35);
    assert_true(number_at(churn, "live_bytes") < 2 << 20);

    snapshot = client_poll(read_from_outside(START(lab_path("lab-stripped"))),
                           "{'select':[{'table':'allocations'}]}");
    assert_int_equal(json_array_size(at(snapshot, "allocations")), 0);
    assert_contains(string_at(snapshot, "about/allocations/note"), "runtime/pprof");
    assert_null(at(snapshot, "about/allocations/needs_deep"));
}

static struct client *read_relabelled(const char *version)
{
    const char *path = scratch(version);
    struct result copied =
        RUN("sh", "-c", "LC_ALL=C sed \"s/go1\\.[12][0-9]\\./$1./g\" \"$2\" >\"$3\"", "sh", version,
            lab_path("lab-stripped"), path);
    assert_int_equal(copied.status | chmod(path, 0755), 0);
    return read_from_outside(START(path));
}

static void a_version_that_is_not_known_gets_the_plain_view(void **state UNUSED)
{
    struct client *future = read_relabelled("go1.99");
    assert_string_equal(string_at(future->hello, "runtime"), "native");
    assert_contains(string_at(future->hello, "view_note"), "Built with go1.99");
    json_t *snapshot = client_poll(future, "{}");
    assert_null(at(snapshot, "gc/count"));
    assert_non_null(at(snapshot, "threads/0/cpu_ns"));

    const char *own = string_at(read_from_outside(START(lab_path("lab")))->hello, "version");
    struct client *mislabelled = read_relabelled(strcmp(own, "1.23") < 0 ? "go1.25" : "go1.20");
    assert_string_equal(string_at(mislabelled->hello, "runtime"), "native");
    assert_contains(string_at(mislabelled->hello, "view_note"), "not laid out like");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(collections_equal_the_runtimes_own_count),
                                       TEST(a_cycles_times_are_those_of_gctrace),
                                       TEST(the_memory_limit_is_a_reason),
                                       TEST(a_mutex_has_the_users_line_and_its_wait),
                                       TEST(goroutines_are_grouped_by_where_they_wait),
                                       TEST(allocation_sites_come_from_the_heap_profile),
                                       TEST(a_version_that_is_not_known_gets_the_plain_view)};
    return RUN_TESTS(tests);
}

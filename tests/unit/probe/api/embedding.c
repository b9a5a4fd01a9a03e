/* What an embedding runtime can tell beside heaps and locks, and the mistakes that it can make. */
#include <errno.h>
#include <string.h>

#include "tests/support/host.h"
#include "tests/support/seeded.h"
#include "tests/unit/probe/answer.h"

static void count_polls(void *gauge)
{
    static uint64_t polls;
    gctop_gauge_set(gauge, ++polls);
}

static void report_afterwards(void)
{
    gctop_heap *heap = gctop_heap_add("1", "main");
    gctop_describe_collector(GCTOP_ONE_HEAP, "asked");
    gctop_on_poll(count_polls, gctop_gauge_add(&(struct gctop_field){.key = "test.polls"}));
    gctop_gc_report(heap, "minor", "full", 1200000, 64);
    gctop_gc_report(NULL, "major", "asked", 5000, GCTOP_UNKNOWN);
    gctop_kept(700, 900);
    host_serve();
    host_pause(gctop_on_poll(NULL, NULL) == -EBUSY ? "timed" : "accepted late");
    gctop_gc_report(heap, "step", NULL, GCTOP_UNKNOWN, GCTOP_UNKNOWN);
    host_pause("untimed");
}

static void a_collection_is_reported_afterwards_with_or_without_its_time(void **state UNUSED)
{
    struct child *host = child_fork(report_afterwards);
    struct client *client = client_connect(host->pid);
    child_expect(host, "timed");
    json_t *snapshot = client_poll(client, "{}");
    assert_string_equal(string_at(client->hello, "pause_scope"), "heap");
    assert_string_equal(string_at(client->hello, "explicit_reason"), "asked");
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), 1205000);
    assert_int_equal(number_at(snapshot, "gc/stopped_ns"), 5000);
    assert_int_equal(number_at(snapshot, "gc/pause_hist_fine/1/0"), 8 * 20 + 1);
    assert_int_equal(number_at(snapshot, "gc/floor_bytes"), 700);
    assert_int_equal(number_at(snapshot, "gauges/0/value"), 1);
    assert_null(at(snapshot, "about/gc/covers"));

    child_send(host, "go");
    child_expect(host, "untimed");
    snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "gc/count"), 3);
    assert_int_equal(number_at(snapshot, "heaps/0/gc_count"), 2);
    assert_int_equal(number_at(snapshot, "heaps/0/gc_time_ns"), 1200000);
    assert_null(at(ROW(snapshot, "reasons", "kind", "step", "reason", "unknown"), "time_ns"));
    assert_null(at(snapshot, "recent/2/time_ns"));
    assert_string_equal(string_at(snapshot, "about/gc/covers/time_ns"), "timed collections only");
    assert_int_equal(number_at(snapshot, "gauges/0/value"), 2);
}

static bool ids_are_refused_only_while_in_use(void)
{
    static gctop_heap *heaps[5000];
    bool right = true;
    seeded_start();
    for (int round = 0; round < 40000; round++) {
        char id[16];
        long i = seeded_below(LENGTH(heaps));
        snprintf(id, sizeof id, "%ld", i);
        gctop_heap *heap = gctop_heap_add(id, NULL);
        right &= heaps[i] ? !heap && errno == EEXIST : heap != NULL;
        gctop_heap_remove(heaps[i]);
        heaps[i] = heap;
    }
    return right;
}

static void use_ids_twice(void)
{
    gctop_lock *first = gctop_lock_add("db", "a", NULL), *second = gctop_lock_add("db", "a", NULL);
    bool right = ids_are_refused_only_while_in_use();
    right &= gctop_heap_add("x\xfe", NULL) && !gctop_heap_add("x\xff", NULL);
    right &= gctop_lock_error(first) == 0 && gctop_lock_error(second) == -EEXIST;
    right &= gctop_lock_error(gctop_lock_add("other", "a", NULL)) == 0;
    gctop_lock_taken(second);
    host_serve();
    host_pause(right ? "right" : "wrong");
}

static void a_duplicate_id_is_an_error_and_the_pane_says_so(void **state UNUSED)
{
    struct child *host = child_fork(use_ids_twice);
    child_expect(host, "right");
    json_t *snapshot =
        client_poll(client_connect(host->pid), "{'select':[{'table':'locks','sort':'tries'}]}");
    assert_contains(string_at(snapshot, "about/heaps/note"), "in use");
    assert_contains(string_at(snapshot, "about/locks/note"), "in use");
    assert_contains(string_at(snapshot, "locks/0/id"), "a #");
    assert_int_equal(number_at(snapshot, "locks/0/tries"), 1);
}

static bool is_refused(const char *name, int error)
{
    return !gctop_table_add(name, NULL, NULL) && errno == error;
}

static void keep_queues(void)
{
    gctop_table *table = gctop_table_add("toy_queues", "Toy queues", "heaps");
    int depth =
        gctop_table_column(table, &(struct gctop_field){.key = "toy.depth", .label = "DEPTH"});
    for (int i = 0; i < 3; i++)
        gctop_row_set(gctop_row_add(table, textf("%d", i), textf("queue %d", i)), depth,
                      10 * (uint64_t)i);
    gctop_row_remove(gctop_row_add(table, "gone", NULL));
    bool right = is_refused("toy_queues", EEXIST) && is_refused("heaps", EINVAL) &&
                 is_refused("lock_owners", EINVAL) && is_refused("Toy_q\"", EINVAL);
    host_serve();
    host_pause(right && is_refused("toy_late", EBUSY) ? "right" : "wrong");
}

static void a_table_of_the_runtimes_own_prints_and_sorts(void **state UNUSED)
{
    struct child *host = child_fork(keep_queues);
    child_expect(host, "right");
    const char *csv = RUN(GCTOP, "-b", "-n1", "--pane", "toy_queues", "--format", "csv", "--sort",
                          "toy_queues.toy.depth", child_pid(host))
                          .out;
    assert_contains(csv, "toy.depth");
    assert_contains(csv, ",20");
    assert_contains(strstr(csv, "queue 2"), "queue 1");
    assert_lacks(csv, "gone");
}

static gctop_allocation allocate(const char *type, size_t bytes, const char *caller)
{
    uint64_t weight = gctop_allocation_weight(bytes);
    return weight ? gctop_allocation_begin(type, weight, (const char *[]){"vm.new", caller}, 2) : 0;
}

static void leak_a_known_amount(void)
{
    gctop_offer_allocations((const char *const[]){"vm.", NULL});
    host_serve();
    host_pause(allocate("blob", 1 << 30, "early") ? "sampled" : "off");
    for (int i = 0; i < 3000000; i++) {
        gctop_allocation_end(allocate("string", 3000, "render"));
        allocate("cart", 1000, "remember");
    }
    host_pause("done");
}

static void sampled_allocations_name_the_site_that_keeps_them(void **state UNUSED)
{
    struct child *host = child_fork(leak_a_known_amount);
    child_expect(host, "off");
    struct client *client = client_connect(host->pid);
    assert_true(json_is_true(at(client_poll(client, "{}"), "about/allocations/needs_deep")));
    client_poll(client, "{'deep':true}");
    child_send(host, "go");
    child_expect(host, "done");
    json_t *rows = at(client_poll(client, "{'deep':true}"), "allocations");
    assert_string_equal(string_at(rows, "0/site"), "remember");
    assert_string_equal(string_at(rows, "0/type"), "cart");
    assert_int_equal(number_at(rows, "1/live_bytes"), 0);
    /* The interval follows this machine's speed, so the bound follows the samples: six sigma. */
    double samples = number_at(rows, "0/samples"), share = samples > 1600 ? 0.15 : 0.6;
    assert_true(samples > 50);
    assert_near(number_at(rows, "0/live_bytes"), 3e9, share);
    assert_near(number_at(rows, "1/allocated_bytes"), 9e9, share);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_collection_is_reported_afterwards_with_or_without_its_time),
        TEST(a_duplicate_id_is_an_error_and_the_pane_says_so),
        TEST(a_table_of_the_runtimes_own_prints_and_sorts),
        TEST(sampled_allocations_name_the_site_that_keeps_them),
    };
    return RUN_TESTS(tests);
}

/* libgctop's heaps, collections and declarations, as a monitor sees them. */
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/support/host.h"
#include "tests/support/test.h"

static void collect_in_phases(void)
{
    gctop_heap *heap = gctop_heap_add("7", "worker");
    gctop_gc gc;
    gctop_gc_begin(&gc, heap, "major");
    gctop_gc_reason(&gc, "full");
    gctop_gc_reason(&gc, "asked");
    gctop_gc_reason(&gc, "full");
    gctop_gc_phase(&gc, "roots", GCTOP_MARK, GCTOP_STOPPED);
    usleep(2000);
    gctop_gc_phase(&gc, "trace", GCTOP_MARK, GCTOP_CONCURRENT);
    usleep(5000);
    gctop_gc_phase(&gc, "remark", GCTOP_MARK, GCTOP_STOPPED);
    gctop_gc_phase(&gc, "sweep", GCTOP_SWEEP, GCTOP_STOPPED);
    gctop_gc_yield(&gc);
    double began = test_now();
    usleep(50000);
    printf("yielded %.0f\n", (test_now() - began) * 1e9);
    gctop_gc_phase(&gc, "sweep", GCTOP_SWEEP, GCTOP_STOPPED);
    gctop_gc_end(&gc, 4096);
    host_serve();
    host_pause("done");
}

static double phase_ns(json_t *snapshot, const char *name)
{
    return number_at(ROW(snapshot, "phases", "name", name), "time_ns");
}

static void phases_add_up_and_only_stopped_ones_pause(void **state UNUSED)
{
    struct child *host = child_fork(collect_in_phases);
    double yielded_ns = strtod(child_expect(host, "yielded "), NULL), pauses = 0;
    struct client *client = client_connect(host->pid);
    json_t *snapshot = client_poll(client, "{}");
    double stopped_ns =
        phase_ns(snapshot, "roots") + phase_ns(snapshot, "remark") + phase_ns(snapshot, "sweep");
    assert_int_equal(number_at(snapshot, "gc/count"), 1);
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), stopped_ns);
    assert_int_equal(number_at(snapshot, "gc/concurrent_ns"), phase_ns(snapshot, "trace"));
    assert_int_equal(number_at(snapshot, "gc/time_ns"), stopped_ns + phase_ns(snapshot, "trace"));
    assert_true(phase_ns(snapshot, "roots") >= 2e6 && phase_ns(snapshot, "trace") >= 5e6);
    assert_true(number_at(snapshot, "gc/time_ns") + yielded_ns <=
                number_at(snapshot, "recent/0/at_ns"));
    for (size_t i = 0; i < json_array_size(at(snapshot, "gc/pause_hist")); i++)
        pauses += number_at(snapshot, textf("gc/pause_hist/%zu", i));
    assert_int_equal(pauses, 3);
    assert_true(json_is_false(at(ROW(snapshot, "phases", "name", "trace"), "stw")));

    assert_int_equal(json_array_size(at(snapshot, "reasons")), 2);
    assert_int_equal(
        number_at(ROW(snapshot, "reasons", "kind", "major", "reason", "full"), "count"), 1);
    assert_int_equal(number_at(ROW(snapshot, "reasons", "reason", "asked"), "time_ns"),
                     number_at(snapshot, "gc/time_ns"));
    assert_string_equal(string_at(snapshot, "recent/0/reason"), "full, asked");
    assert_int_equal(number_at(snapshot, "heaps/0/reclaimed_bytes"), 4096);
    assert_null(at(snapshot, "heaps/0/heap_bytes"));
    assert_null(at(snapshot, "gc/allocated_bytes"));
    assert_int_equal(json_array_size(at(client_poll(client, "{'since':1}"), "recent")), 0);
}

static void stop_the_world(void)
{
    gctop_gc gc;
    host_serve();
    gctop_gc_begin(&gc, NULL, "full");
    gctop_gc_reason(&gc, "asked");
    host_pause("stopped");
    gctop_gc_end(&gc, GCTOP_UNKNOWN);
    host_pause("running");
}

static void a_pause_shows_while_it_lasts(void **state UNUSED)
{
    struct child *host = child_fork(stop_the_world);
    struct client *client = client_connect(host->pid);
    child_expect(host, "stopped");
    assert_string_equal(string_at(client_poll(client, "{}"), "pause/reason"), "asked");
    child_send(host, "go");
    child_expect(host, "running");
    json_t *snapshot = client_poll(client, "{}");
    assert_null(at(snapshot, "pause"));
    assert_null(at(snapshot, "gc/reclaimed_bytes"));
    assert_int_equal(number_at(snapshot, "gc/pause_ns"), number_at(snapshot, "reasons/0/time_ns"));
}

static void declare(void)
{
    struct gctop_field mail = {
        .key = "test.mail", .label = "MAIL", .help = "Letters", .counter = true};
    int column = gctop_heap_column(&mail);
    int held = gctop_lock_column(&(struct gctop_field){
        .key = "test.held_ns", .label = "HELD", .unit = GCTOP_NS, .counter = true});
    gctop_gauge *gauge = gctop_gauge_add(&(struct gctop_field){.key = "test.queue"});
    gctop_gauge_add(&(struct gctop_field){.key = "test.never_set"});
    gctop_gauge_set(gauge, 3);
    gctop_gauge_limit(gauge, 9);
    gctop_setting("TEST_SIZE", "12");
    gctop_explain("full", "No room.");
    gctop_heap_count(gctop_heap_add("1", "a\xff\"\n"), column, 5);
    gctop_lock_count(gctop_lock_add("c", "1", NULL), held, 10);
    gctop_lock_count(gctop_lock_add("c", "2", NULL), held, 20);
    bool refused = gctop_heap_column(&mail) == -EEXIST;
    host_serve();
    refused &= gctop_heap_column(&(struct gctop_field){.key = "test.late"}) == -EBUSY;
    refused &= gctop_serve("again", NULL, NULL) == -EALREADY;
    host_pause(refused ? "refused" : "accepted");
}

static void declarations_reach_the_monitor(void **state UNUSED)
{
    struct child *host = child_fork(declare);
    struct client *client = client_connect(host->pid);
    child_expect(host, "refused");
    assert_true(json_equal(at(client->hello, "columns/0"),
                           parse("{'table':'heaps','key':'test.mail','label':'MAIL',"
                                 "'unit':'count','type':'counter','help':'Letters'}")));
    assert_string_equal(string_at(client->hello, "settings/TEST_SIZE"), "12");
    assert_string_equal(string_at(client->hello, "glossary/full"), "No room.");
    assert_int_equal(number_at(client->hello, "ppid"), getpid());
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "heaps/0/test.mail"), 5);
    assert_string_equal(string_at(snapshot, "heaps/0/name"), "a\uFFFD\"\n");
    assert_int_equal(number_at(snapshot, "lock_classes/0/test.held_ns"), 30);
    assert_int_equal(json_array_size(at(snapshot, "gauges")), 1);
    assert_int_equal(number_at(snapshot, "gauges/0/limit"), 9);
    assert_null(at(snapshot, "gc"));
}

static atomic_bool stopping;

static void *live_and_die(void *prefix)
{
    gctop_heap *ring[200] = {0};
    long collections = 0;
    for (size_t i = 0; !stopping; i++, collections++) {
        char id[32];
        gctop_gc gc;
        snprintf(id, sizeof id, "%s%zu", (char *)prefix, i);
        gctop_heap_remove(ring[i % 200]);
        gctop_heap *heap = ring[i % 200] = gctop_heap_add(id, "young");
        gctop_heap_set(heap, GCTOP_HEAP_BYTES, i);
        gctop_heap_rename(heap, id);
        gctop_gc_begin(&gc, heap, "minor");
        gctop_gc_reason(&gc, prefix);
        gctop_gc_end(&gc, 1);
        if (i % 128 == 0)
            usleep(100);
    }
    printf("collected %ld\n", collections);
    return NULL;
}

static void churn(void)
{
    host_serve();
    pthread_t one = host_thread(live_and_die, "a"), two = host_thread(live_and_die, "b");
    host_pause("churning");
    stopping = true;
    pthread_join(one, NULL);
    pthread_join(two, NULL);
    host_pause("done");
}

static void heaps_come_and_go_under_a_poll(void **state UNUSED)
{
    struct child *host = child_fork(churn);
    struct client *client = client_connect(host->pid);
    for (int i = 0; i < 200; i++) {
        json_t *heaps =
                   at(client_poll(client, "{'select':[{'table':'heaps','limit':20}]}"), "heaps"),
               *heap;
        size_t index;
        json_array_foreach (heaps, index, heap)
            assert_contains(textf("%s young", string_at(heap, "id")), string_at(heap, "name"));
    }
    child_send(host, "stop");
    double count = strtod(child_expect(host, "collected "), NULL);
    count += strtod(child_expect(host, "collected "), NULL);
    json_t *snapshot = client_poll(client, "{}");
    assert_int_equal(number_at(snapshot, "gc/count"), count);
    assert_int_equal(number_at(snapshot, "gc/reclaimed_bytes"), count);
    assert_int_equal(number_at(client_poll(client, "{'recent_limit':3}"), "recent/0/seq"),
                     count - 2);
    assert_true(number_at(snapshot, "about/heaps/population") <= 400);
    assert_int_equal(child_finish(host).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(phases_add_up_and_only_stopped_ones_pause),
        TEST(a_pause_shows_while_it_lasts),
        TEST(declarations_reach_the_monitor),
        TEST(heaps_come_and_go_under_a_poll),
    };
    return RUN_TESTS(tests);
}

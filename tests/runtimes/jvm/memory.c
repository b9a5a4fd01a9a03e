/* Allocation sites, direct memory and classes, against what the workload knows that it kept. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/jvm.h"

#define DEEP "{'deep':true,'select':[{'table':'allocations'},{'table':'jvm_classes'}]}"

static struct client *watch_deeply(struct child *lab)
{
    struct client *client = jvm_watch(lab);
    assert_true(json_is_true(at(client_poll(client, "{'select':[{'table':'allocations'}]}"),
                                "about/allocations/needs_deep")));
    UNTIL(*jvm_note(client_poll(client, DEEP), "allocations"));
    return client;
}

static double sum_at(json_t *snapshot, const char *table, const char *site, const char *key)
{
    json_t *row;
    size_t i;
    double sum = 0;
    json_array_foreach (at(snapshot, table), i, row)
        if (at(row, "site") && strstr(string_at(row, "site"), site))
            sum += json_number_value(json_object_get(row, key));
    return sum;
}

/* The first snapshot whose live bytes reflect a full collection from now on. */
static json_t *after_collection(struct child *lab, struct client *client)
{
    json_t *snapshot;
    double now_ns = number_at(client_poll(client, DEEP), "uptime_ns");
    jvm_do(lab, "gc");
    UNTIL(number_at(snapshot = client_poll(client, DEEP), "about/allocations/confirmed_ns") >
          now_ns);
    return snapshot;
}

/* A hundred megabytes make 400 samples or more, whose error is at most 5%. */
static void check_objects(const char *collector)
{
    struct child *lab = jvm_start(textf("-Xmx256m -Xcheck:jni -XX:+Use%sGC", collector));
    struct client *client = watch_deeply(lab);
    double kept = strtod(jvm_do(lab, "memory objects"), NULL);
    json_t *snapshot = after_collection(lab, client);
    assert_string_equal(string_at(snapshot, "allocations/0/type"), "long[]");
    assert_contains(string_at(snapshot, "allocations/0/site"), "Keeper.remember(");
    assert_contains(string_at(snapshot, "allocations/0/stack/1"), "Keeper.keepObjects(");
    assert_near(sum_at(snapshot, "allocations", "Keeper.remember(", "live_bytes"), kept, 0.5);
    assert_near(sum_at(snapshot, "allocations", "Keeper.render(", "allocated_bytes"), 3 * kept,
                0.5);
    assert_true(sum_at(snapshot, "allocations", "Keeper.render(", "live_bytes") < kept / 5);
    assert_near(number_at(snapshot, "gc/floor_bytes"), kept, 0.15);
    assert_int_equal(number_at(snapshot, "gc/limit_bytes"), 256 << 20);
    assert_true(number_at(snapshot, "about/gc/confirmed_ns") > 0);

    jvm_do(lab, "memory drop");
    jvm_do(lab, "gc");
    /* The list keeps its own array. */
    UNTIL(sum_at(client_poll(client, DEEP), "allocations", "Keeper.remember(", "live_bytes") <
          kept / 10);
    assert_lacks(child_finish(lab).out, "WARNING");
}

static void the_site_that_keeps_objects_is_told_from_one_that_drops_them(UNUSED void **state)
{
    check_objects("G1");
}

static void so_it_is_where_objects_move_in_a_full_collection(UNUSED void **state)
{
    check_objects("Serial");
}

static void a_humongous_object_is_marked_as_one(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=1");
    struct client *client = watch_deeply(lab);
    json_t *snapshot;
    UNTIL(jvm_do(lab, "memory huge") &&
          ROW(snapshot = client_poll(client, DEEP), "allocations", "type", "byte[] (humongous)") &&
          ROW(snapshot, "gauges", "name", "jvm.humongous_object_bytes"));
    assert_near(jvm_gauge(snapshot, "jvm.humongous_object_bytes"), 9 << 20, 1e-4);
}

static void direct_memory_has_its_site_until_it_is_freed(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:MaxDirectMemorySize=48m");
    struct client *client = watch_deeply(lab);
    double kept = strtod(jvm_do(lab, "memory buffers"), NULL);
    json_t *snapshot;
    UNTIL(jvm_gauge(snapshot = client_poll(client, DEEP), "jvm.direct_buffer_bytes") >= kept);
    json_t *row = ROW(snapshot, "allocations", "type", "direct memory");
    assert_contains(string_at(row, "site"), "Keeper.keepBuffers(");
    assert_near(number_at(row, "live_bytes"), kept, 0.15);
    assert_int_equal(number_at(ROW(snapshot, "gauges", "name", "jvm.direct_buffer_bytes"), "limit"),
                     48 << 20);
    if (jvm_release() == 8)
        assert_contains(jvm_note(snapshot, "allocations"), "JDK 11");

    jvm_do(lab, "memory drop");
    jvm_do(lab, "gc");
    UNTIL(number_at(ROW(client_poll(client, DEEP), "allocations", "type", "direct memory"),
                    "live_bytes") == 0);
}

static double loaded_at_site(struct client *client)
{
    return sum_at(client_poll(client, DEEP), "jvm_classes", "PageLoader.compile(", "jvm.classes");
}

static void classes_are_counted_by_name_and_loader_until_they_are_unloaded(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct client *client = watch_deeply(lab);
    double before = jvm_gauge(client_poll(client, DEEP), "jvm.classes");
    double kept = strtod(jvm_do(lab, "memory classes"), NULL);
    UNTIL(loaded_at_site(client) == kept - 1);
    json_t *snapshot = client_poll(client, DEEP);
    assert_non_null(
        ROW(snapshot, "jvm_classes", "jvm.class", "Keeper$Template* from Keeper$PageLoader"));
    assert_true(jvm_gauge(snapshot, "jvm.classes") >= before + kept);

    jvm_do(lab, "memory drop");
    jvm_do(lab, "gc");
    UNTIL(loaded_at_site(client) == 0);
}

static void the_heaps_addresses_are_named(UNUSED void **state)
{
    json_t *snapshot = client_poll(jvm_watch(jvm_start("-XX:+UseSerialGC")), "{}");
    json_t *heap = ROW(snapshot, "memory_ranges", "name", "Java heap");
    assert_int_equal(strtoull(string_at(heap, "end"), NULL, 16) -
                         strtoull(string_at(heap, "start"), NULL, 16),
                     64 << 20);
    assert_non_null(ROW(snapshot, "memory_ranges", "name", "compiled Java code"));
    assert_non_null(ROW(snapshot, "gauges", "name", "jvm.metaspace_bytes", "pane", "memory"));
}

static void the_live_size_does_not_outlast_the_watch(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "gc");
    assert_non_null(at(client_poll(client, "{}"), "gc/live_bytes"));
    UNTIL(!at(client_poll(client, "{'passive':true}"), "gc/live_bytes"));
}

static void a_full_heap_is_not_made_to_collect_for_each_sample(UNUSED void **state)
{
    struct child *lab = jvm_start("-XX:+UseSerialGC -XX:-UseTLAB -Xms16m -Xmx16m");
    struct client *client = jvm_watch(lab);
    child_send(lab, "memory fill");
    UNTIL(strstr(jvm_note(client_poll(client, "{}"), "threads"), "heap is full"));
    /* The workload itself may still be failing to allocate, up to five times in all. */
    double before = number_at(client_poll(client, "{}"), "gc/count"), after = before;
    for (double end = test_now() + 0.5; test_now() < end;)
        after = number_at(client_poll(client, "{}"), "gc/count");
    assert_in_range(after - before, 0, 20);
}

int main(void)
{
    const struct jvm_test all[] = {
        {TEST(the_site_that_keeps_objects_is_told_from_one_that_drops_them), .from = 11},
        {TEST(so_it_is_where_objects_move_in_a_full_collection), .from = 11},
        {TEST(a_humongous_object_is_marked_as_one), .from = 11},
        {TEST(direct_memory_has_its_site_until_it_is_freed)},
        {TEST(classes_are_counted_by_name_and_loader_until_they_are_unloaded)},
        {TEST(a_full_heap_is_not_made_to_collect_for_each_sample)},
        {TEST(the_heaps_addresses_are_named)},
        {TEST(the_live_size_does_not_outlast_the_watch)},
    };
    return JVM_RUN_TESTS(all);
}

/* Locks and their holders, against what the workload measured itself. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/jvm.h"

#define LEDGER "Lab$Ledger"

static void assert_one_wait(json_t *snapshot, const char *lock_class, const char *measured_ns,
                            const char *site)
{
    json_t *lock = ROW(snapshot, "locks", "class", lock_class), *bucket;
    assert_non_null(lock);
    assert_true(strtod(measured_ns, NULL) >= 300e6);
    assert_near(number_at(lock, "wait_ns"), strtod(measured_ns, NULL), 0.1);
    assert_near(number_at(lock, "max_ns"), strtod(measured_ns, NULL), 0.1);
    assert_string_equal(string_at(lock, "site"), site);
    assert_int_equal(number_at(lock, "waiters"), 0);
    assert_null(at(lock, "tries"));
    size_t i;
    double waits = 0;
    json_array_foreach (at(lock, "hist"), i, bucket)
        waits += json_number_value(bucket);
    assert_true(waits == number_at(lock, "collisions"));
}

static void check_holds(const char *flags)
{
    struct child *lab = jvm_start(flags);
    struct client *client = jvm_watch(lab);
    const char *monitor_ns = jvm_do(lab, "monitor"), *lock_ns = jvm_do(lab, "lock");
    json_t *snapshot = client_poll(client, "{}");
    assert_one_wait(snapshot, LEDGER, monitor_ns, jvm_site("enter", "monitor wait"));
    assert_one_wait(snapshot, "ReentrantLock", lock_ns, jvm_site("acquire", "lock wait"));
    struct result result = child_finish(lab);
    assert_string_equal(result.out,
                        textf("ready\ndid monitor %s\ndid lock %s\n", monitor_ns, lock_ns));
    assert_lacks(result.err, "JNI");
}

static void planted_holds_read_right_in_the_interpreter(UNUSED void **state)
{
    check_holds("-Xint -Xcheck:jni");
}

static void planted_holds_read_right_in_compiled_code(UNUSED void **state)
{
    check_holds("-Xcomp -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Lab::*'");
}

static void classes_and_shared_locks_are_named(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    struct client *client = jvm_watch(lab);
    const char *class_ns = jvm_do(lab, "class"), *shared_ns = jvm_do(lab, "rwlock");
    json_t *snapshot = client_poll(client, "{}");
    assert_one_wait(snapshot, LEDGER ".class", class_ns, jvm_site("enter", "monitor wait"));
    assert_one_wait(snapshot, "ReentrantReadWriteLock", shared_ns,
                    jvm_site("acquire", "lock wait"));
}

static void an_idle_pool_is_no_contention(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "idle");
    json_t *snapshot, *idler;
    UNTIL((idler = ROW(snapshot = client_poll(client, "{}"), "threads", "name", "idler", "state",
                       "waiting")));
    assert_contains(string_at(idler, "waiting_on"), "Condition @");
    UNTIL(ROW(snapshot = client_poll(client, "{}"), "waits", "name", "idler", "kind", "idle"));
    /* A hand-over may collide on the queue's lock, but the parked threads wait for none. */
    assert_false(at(idler, "lock_id"));
    assert_int_equal(json_number_value(at(snapshot, "about/locks/sums/waiters")), 0);
    assert_null(jvm_row_containing(snapshot, "locks", "class", "Condition"));
}

static double wait_of(struct client *client, const char *lock_class)
{
    return number_at(ROW(client_poll(client, "{}"), "lock_classes", "class", lock_class),
                     "wait_ns");
}

static void check_stuck(bool before_attach)
{
    static const char *const classes[] = {LEDGER, "ReentrantLock"};
    struct child *lab = jvm_start("-Xcheck:jni");
    double began = test_now();
    if (before_attach)
        jvm_do(lab, "stick");
    struct client *client = jvm_watch(lab);
    if (!before_attach)
        jvm_do(lab, "stick");
    for (size_t i = 0; i < 2; i++) {
        json_t *lock, *snapshot;
        UNTIL((lock = ROW(client_poll(client, "{}"), "locks", "class", classes[i], "holder",
                          "hog 😀")));
        assert_int_equal(number_at(lock, "waiters"), 1);
        assert_string_equal(string_at(lock, "site"), i ? jvm_site("acquire", "lock wait")
                                                       : jvm_site("enter", "monitor wait"));
        UNTIL(wait_of(client, classes[i]) > 200e6);
        const char *detail = textf("{'detail':{'table':'locks','class':'%s','id':'%s'}}",
                                   classes[i], string_at(lock, "id"));
        UNTIL(at(snapshot = client_poll(client, "%s", detail), "detail/stack"));
        assert_contains(test_defer(free, json_dumps(at(snapshot, "detail/stack"), 0)),
                        jvm_site("hog", "hog"));
    }
    json_t *thread = ROW(client_poll(client, "{}"), "threads", "name", "stuck on lock");
    assert_string_equal(string_at(thread, "state"), "blocked");
    assert_string_equal(string_at(thread, "site"), jvm_site("acquire", "lock wait"));
    assert_contains(string_at(thread, "waiting_on"), "ReentrantLock @");
    assert_true(number_at(thread, "wait_ns") > 150e6);

    jvm_do(lab, "release");
    UNTIL(number_at(client_poll(client, "{}"), "about/locks/sums/waiters") == 0);
    assert_true(wait_of(client, LEDGER) < (test_now() - began) * 1e9);
    assert_string_equal(child_finish(lab).out, "ready\ndid stick \ndid release \n");
}

static void a_stuck_lock_is_hot_at_once_with_its_holder(UNUSED void **state)
{
    check_stuck(false);
}

static void so_is_one_that_stuck_before_the_attach(UNUSED void **state)
{
    check_stuck(true);
}

static void a_wait_stops_growing_when_the_monitor_leaves(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "stick");
    UNTIL(number_at(client_poll(client, "{'passive':true}"), "about/locks/sums/waiters") == 0);
    jvm_do(lab, "release");
    double wait_ns = number_at(client_poll(client, "{'passive':true}"), "about/locks/sums/wait_ns");
    jvm_do(lab, "monitor");
    jvm_do(lab, "lock");
    assert_true(number_at(client_poll(client, "{'passive':true}"), "about/locks/sums/wait_ns") ==
                wait_ns);
}

static void locks_that_make_way_stay_in_their_class(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    struct client *client = jvm_watch(lab);
    double count = strtod(jvm_do(lab, "many"), NULL);
    json_t *total = ROW(client_poll(client, "{}"), "lock_classes", "class", LEDGER);
    /* A wait that a sample caught before its event came can count twice. */
    assert_near(number_at(total, "collisions"), count, 0.002);
    assert_in_range(number_at(total, "instances"), 3000, 4096);
}

static json_t *await_holder(struct client *client, const char *lock_class)
{
    json_t *snapshot, *holder;
    UNTIL((holder = ROW(
               snapshot = client_poll(client, "{'select':[{'table':'holders'},{'table':'locks'}]}"),
               "holders", "lock_class", lock_class)));
    assert_non_null(
        ROW(snapshot, "locks", "class", lock_class, "id", string_at(holder, "lock_id")));
    return holder;
}

static void waits_are_charged_to_the_holders_stack(UNUSED void **state)
{
    static const char *const classes[] = {LEDGER, "ReentrantLock"};
    struct child *lab = jvm_start("-Xcheck:jni");
    double began = test_now();
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "stick");
    for (size_t i = 0; i < 2; i++) {
        json_t *holder = await_holder(client, classes[i]);
        assert_string_equal(string_at(holder, "site"), jvm_site("hog", "hog"));
        assert_string_equal(string_at(holder, "thread"), "hog 😀");
        assert_contains(string_at(holder, "stack/-1"), "java.lang.Thread.run");
        assert_true(number_at(holder, "caused_wait_ns") < (test_now() - began) * 1e9);
    }
    assert_string_equal(child_finish(lab).out, "ready\ndid stick \n");
}

static void a_reader_that_holds_up_a_writer_is_named(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    jvm_do(lab, "reader");
    json_t *holder = await_holder(jvm_watch(lab), "ReentrantReadWriteLock");
    assert_contains(string_at(holder, "site"), "Stalls.export(");
    assert_string_equal(string_at(holder, "thread"), "reader");
}

static void virtual_threads_in_line_for_a_lock_are_seen_without_deep_probes(UNUSED void **state)
{
    struct child *lab = jvm_start("-Xcheck:jni");
    jvm_do(lab, "virtual queue");
    struct client *client = jvm_watch(lab);
    assert_contains(string_at(await_holder(client, "ReentrantLock"), "site"), "Stalls.export(");
    json_t *snapshot = client_poll(client, "{}"),
           *lock = ROW(snapshot, "locks", "class", "ReentrantLock");
    assert_int_equal(number_at(lock, "waiters"), 30);
    assert_contains(string_at(lock, "site"), "Stalls.update(");
    assert_int_equal(jvm_gauge(snapshot, "jvm.virtual_threads"), 31);
    assert_true(json_is_true(at(snapshot, "deep/permanent")));
    assert_string_equal(child_finish(lab).out, "ready\ndid virtual queue \n");
}

static void check_yields(bool profiler_first)
{
    struct child *lab = jvm_start("");
    if (profiler_first)
        jvm_do(lab, "profiler");
    struct client *client = jvm_watch(lab);
    assert_string_equal(jvm_do(lab, "profiler"), "true");
    json_t *snapshot;
    UNTIL(strstr(jvm_note(snapshot = client_poll(client, "{}"), "locks"), "Another agent"));
    assert_true(json_is_true(at(snapshot, "about/locks/lower_bound")));
    assert_string_equal(jvm_do(lab, "profiler"), "true");
    jvm_await_rest(client);
    assert_string_equal(jvm_do(lab, "profiler"), "true");
}

static void another_agents_hook_on_park_is_left_in_place(UNUSED void **state)
{
    check_yields(true);
    check_yields(false);
}

static void locks_are_deep_where_virtual_threads_run(UNUSED void **state)
{
    struct child *lab = jvm_start("");
    jvm_do(lab, "virtual");
    struct client *client = jvm_watch(lab);
    jvm_do(lab, "virtual");
    json_t *snapshot = client_poll(client, "{}");
    assert_true(json_is_true(at(snapshot, "about/locks/needs_deep")));
    assert_true(json_is_true(at(snapshot, "deep/permanent")));
    assert_null(ROW(snapshot, "locks", "class", LEDGER));

    UNTIL(!at(client_poll(client, "{'deep':true}"), "deep/permanent"));
    const char *measured_ns = jvm_do(lab, "virtual");
    assert_one_wait(client_poll(client, "{'deep':true}"), LEDGER, measured_ns,
                    jvm_site("enter", "monitor wait"));
}

int main(void)
{
    const struct jvm_test all[] = {
        {TEST(planted_holds_read_right_in_the_interpreter)},
        {TEST(planted_holds_read_right_in_compiled_code)},
        {TEST(classes_and_shared_locks_are_named)},
        {TEST(an_idle_pool_is_no_contention)},
        {TEST(a_stuck_lock_is_hot_at_once_with_its_holder)},
        {TEST(so_is_one_that_stuck_before_the_attach)},
        {TEST(a_wait_stops_growing_when_the_monitor_leaves)},
        {TEST(locks_that_make_way_stay_in_their_class)},
        {TEST(waits_are_charged_to_the_holders_stack)},
        {TEST(a_reader_that_holds_up_a_writer_is_named)},
        {TEST(virtual_threads_in_line_for_a_lock_are_seen_without_deep_probes), .from = 21},
        {TEST(another_agents_hook_on_park_is_left_in_place)},
        {TEST(locks_are_deep_where_virtual_threads_run), .from = 21},
    };
    return JVM_RUN_TESTS(all);
}

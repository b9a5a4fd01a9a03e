/* The waits that are not for a contended pthread lock, and which of them are a problem. */
#include "tests/runtimes/native/support.h"

#define WAITS "{'select':[{'table':'waits'},{'table':'locks'},{'table':'threads'}]}"

static void a_pool_is_told_from_workers_that_wait_for_jobs(void **state UNUSED)
{
    struct client *client = connect_when_ready(WATCHED(WORKLOAD("waits"), "pool"));
    json_t *snapshot;
    UNTIL(sum_from(snapshot = client_poll(client, WAITS), "waits", "take_jobs", "threads") == 3 &&
          sum_from(snapshot, "waits", "await_queue", "threads") == 3 &&
          at(ROW(snapshot, "waits", "kind", "pool"), "wait_ns"));
    assert_contains(string_at(ROW(snapshot, "waits", "kind", "pool"), "site"),
                    "run_query waits.c:");
    assert_string_equal(string_at(row_from(snapshot, "waits", "site", "take_jobs"), "kind"),
                        "idle");
    json_t *condition = row_from(snapshot, "waits", "site", "await_queue");
    assert_string_equal(string_at(condition, "kind"), "idle");
    assert_string_equal(string_at(condition, "waiting_on"), "a condition");
}

static void threads_parked_on_mutexes_are_no_contention(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("waits"), "parked");
    child_expect(child, "parked");
    struct client *client = client_connect(child->pid);
    json_t *snapshot;
    UNTIL(number_at(CLASS(snapshot = client_poll(client, WAITS), "gates"), "waiters") == 0);
    double wait_ns = number_at(CLASS(snapshot, "gates"), "wait_ns");
    assert_contains(string_at(ROW(snapshot, "threads", "state", "parked"), "waiting_on"), "gates");

    child_send(child, "");
    child_expect(child, "ready");
    json_t *gates = CLASS(client_poll(client, WAITS), "gates");
    assert_true(number_at(gates, "wait_ns") == wait_ns);
    assert_int_equal(number_at(gates, "waiters"), 0);
}

static void shards_that_one_thread_holds_are_contention(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("waits"), "parked", "100");
    child_expect(child, "parked");
    struct client *client = client_connect(child->pid);
    json_t *snapshot;
    UNTIL(number_at(CLASS(snapshot = client_poll(client, WAITS), "gates"), "wait_ns") > 3 * 3e8);
    assert_int_equal(number_at(CLASS(snapshot, "gates"), "waiters"), 3);
    /* The sampler sees these waits too, and must not count them again. */
    assert_int_equal(number_at(snapshot, "about/locks/population"), 3);
    assert_string_equal(string_at(ROW(snapshot, "waits", "kind", "lock"), "lock_class"), "gates");
}

static void a_lock_made_of_a_bare_futex_is_sampled(void **state UNUSED)
{
    struct client *client = connect_when_ready(WATCHED(WORKLOAD("waits"), "futex"));
    json_t *snapshot;
    UNTIL(CLASS(snapshot = client_poll(client, WAITS), "spin_word"));
    assert_contains(string_at(CLASS(snapshot, "spin_word"), "site"), "update_ledger waits.c:");
    assert_null(at(CLASS(snapshot, "spin_word"), "tries"));
    assert_contains(string_at(snapshot, "about/locks/note"), "sampled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_pool_is_told_from_workers_that_wait_for_jobs),
        TEST(threads_parked_on_mutexes_are_no_contention),
        TEST(shards_that_one_thread_holds_are_contention),
        TEST(a_lock_made_of_a_bare_futex_is_sampled),
    };
    return RUN_TESTS(tests);
}

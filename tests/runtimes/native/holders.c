/* Who is blamed for a lock's waits, with the program's own clock as the oracle. */
#include "tests/runtimes/native/support.h"

#define HOLDERS "{'select':[{'table':'holders'},{'table':'locks'},{'table':'threads'}]}"

static void check_blamed(const char *scene, const char *function, const char *lock_class)
{
    struct child *child = WATCHED(WORKLOAD("holders"), scene, "4");
    double caused_ns = expect_number(child, "caused ");
    json_t *snapshot = client_poll(connect_when_ready(child), HOLDERS);
    const char *site = textf("%s holders.c:", function);
    json_t *holder = row_from(snapshot, "holders", "site", site);
    assert_near(sum_from(snapshot, "holders", site, "caused_wait_ns"), caused_ns, 0.15);
    assert_true(number_at(holder, "holds") >= 4);
    assert_true(number_at(holder, "hold_ns") >= 4 * 8e7);
    assert_contains(string_at(holder, "lock_class"), lock_class);
    assert_contains(string_at(holder, "thread"), textf("(%d)", child->pid));
    assert_contains(stack_text(holder), "main holders.c:");
    assert_non_null(ROW(snapshot, "locks", "class", string_at(holder, "lock_class"), "id",
                        string_at(holder, "lock_id")));
}

static void a_holder_that_unlocks_by_a_tail_call_is_named(void **state UNUSED)
{
    check_blamed("wrapped", "take_inventory", "open_library");
}

static void a_busy_holder_that_is_called_through_a_pointer_is_named(void **state UNUSED)
{
    check_blamed("busy", "sort_by_title", "open_library");
}

static void a_hold_that_ends_in_a_wait_on_a_condition_is_named(void **state UNUSED)
{
    check_blamed("condition", "restock", "open_library");
}

static void a_reader_that_keeps_writers_waiting_is_named(void **state UNUSED)
{
    check_blamed("reader", "print_catalog", "catalog");
}

static void a_hold_that_has_not_ended_is_named_and_wrappers_are_skipped(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("holders"), "endless");
    child_expect(child, "holding");
    struct client *client = client_connect(child->pid);
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, HOLDERS), "holders/0"));
    assert_contains(stack_text(at(snapshot, "holders/0")), "await_delivery holders.c:");

    json_t *books = class_from(snapshot, "open_library holders.c:");
    assert_contains(string_at(books, "site"), "borrow_book holders.c:");
    assert_int_equal(number_at(class_from(snapshot, "open_workshop holders.c:"), "tries"), 1);
    json_t *victim = ROW(snapshot, "threads", "state", "blocked");
    assert_string_equal(string_at(victim, "lock_class"), string_at(books, "class"));
    assert_contains(string_at(victim, "stack/0"), "shelf_lock holders.c:");
}

static void a_running_thread_has_a_stack(void **state UNUSED)
{
    if (geteuid() != 0 && strtol(file_text("/proc/sys/kernel/perf_event_paranoid"), NULL, 10) > 2)
        skip();
    struct child *child = WATCHED(WORKLOAD("holders"), "spinning");
    child_expect(child, "holding");
    struct client *client = client_connect(child->pid);
    json_t *detail;
    UNTIL(
        at(detail = at(client_poll(client, "{'detail':{'table':'threads','id':'%d'}}", child->pid),
                       "detail"),
           "stack"));
    assert_contains(stack_text(detail), "count_forever holders.c:");
    UNTIL(sum_from(client_poll(client, HOLDERS), "holders", "count_forever", "caused_wait_ns") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_holder_that_unlocks_by_a_tail_call_is_named),
        TEST(a_busy_holder_that_is_called_through_a_pointer_is_named),
        TEST(a_hold_that_ends_in_a_wait_on_a_condition_is_named),
        TEST(a_reader_that_keeps_writers_waiting_is_named),
        TEST(a_hold_that_has_not_ended_is_named_and_wrappers_are_skipped),
        TEST(a_running_thread_has_a_stack),
    };
    return RUN_TESTS(tests);
}

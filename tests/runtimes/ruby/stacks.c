/* Stacks, waits and holders, against what Ruby itself says: once from the agent, and once from
 * outside. */
#include <string.h>

#include "tests/runtimes/ruby/ruby.h"

#define TABLES                                                                                     \
    "'select':[{'table':'threads'},{'table':'locks'},{'table':'waits'},{'table':'holders'}]"

static bool from_outside;

struct watch {
    struct client *client;
    json_t *said;
    bool deep;
};

static struct watch watch_waiting(const char *how, bool deep)
{
    if (!from_outside)
        ruby_load_agent();
    struct child *ruby = START(RUBY, WORKLOAD("waiting.rb"), how);
    json_t *said = ruby_hear(ruby, "ready");
    return (struct watch){.client =
                              from_outside ? ruby_from_outside(ruby) : client_connect(ruby->pid),
                          .said = said,
                          .deep = deep};
}

static json_t *look(struct watch watch)
{
    return client_poll(watch.client, "{'deep':%s," TABLES "}", watch.deep ? "true" : "false");
}

static const char *stack_text(json_t *row)
{
    return test_defer(free, json_dumps(at(row, "stack"), JSON_COMPACT));
}

/* The first row of this kind with threads in it now, whose stack has this text. */
static json_t *wait_in(json_t *snapshot, const char *method, const char *kind)
{
    size_t index;
    json_t *row;
    json_array_foreach (at(snapshot, "waits"), index, row)
        if (strstr(stack_text(row), method) && !strcmp(string_at(row, "kind"), kind) &&
            number_at(row, "threads"))
            return row;
    return NULL;
}

static double growth(json_t *before, json_t *after, const char *path)
{
    return json_number_value(at(after, path)) - json_number_value(at(before, path));
}

static void a_stack_has_the_lines_of_rubys_own_backtrace(void **state UNUSED)
{
    struct watch watch = watch_waiting("backtrace", false);
    json_t *thread, *line;
    UNTIL(at(thread = ROW(look(watch), "threads", "name", "a name of more than fifteen bytes"),
             "stack"));
    assert_string_equal(string_at(thread, "stack/0"), "Kernel#sleep");
    assert_string_equal(string_at(thread, "site"), "Shop::Till#long_method (long.rb:302)");
    assert_string_equal(string_at(thread, "waiting_on"), "Kernel#sleep");
    const char *rest = stack_text(thread);
    assert_contains(rest, "\"block in Shop::Till#count_coins (" WORKLOADS "waiting.rb:");
    assert_contains(rest, "\"Array#each\",\"Shop::Till#count_coins (");
    assert_contains(rest, "\"Shop.open (");
    size_t index;
    assert_int_equal(json_array_size(at(watch.said, "lines")), 5);
    json_array_foreach (at(watch.said, "lines"), index, line)
        assert_non_null(rest = strstr(rest, json_string_value(line)));
}

static void pools_are_told_from_workers_that_wait_for_a_job(void **state UNUSED)
{
    static const char *const waits[][2] = {{"use_desk", "pool"},     {"use_socket", "pool"},
                                           {"take_order", "idle"},   {"ThreadPool#work", "idle"},
                                           {"await_signal", "idle"}, {"await_reply", "idle"},
                                           {"Object#fill", "other"}, {"read_reply", "other"}};
    struct watch watch = watch_waiting("kinds", true);
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        UNTIL(wait_in(look(watch), waits[i][0], waits[i][1]));
    if (!from_outside) {
        UNTIL(wait_in(look(watch), "use_bare_queue", "pool"));
        UNTIL(wait_in(look(watch), "use_semaphore", "pool"));
    }
    json_t *snapshot = look(watch), *row;
    size_t index;
    json_array_foreach (at(snapshot, "waits"), index, row)
        if (!strcmp(string_at(row, "kind"), "pool"))
            assert_contains(stack_text(row), "Object#use_");
    assert_int_equal(number_at(wait_in(snapshot, "use_socket", "pool"), "threads"), 2);
}

static void a_wait_is_charged_to_the_stack_that_holds_the_lock(void **state UNUSED)
{
    static const char *const locks[][2] = {{"mutex", "Mutex"}, {"monitor", "Monitor"}};
    for (size_t i = 0; i < sizeof locks / sizeof *locks; i++) {
        struct watch watch = watch_waiting(locks[i][0], false);
        json_t *before, *after;
        UNTIL(ROW(before = look(watch), "holders", "lock_class", locks[i][1]));
        UNTIL(growth(before, after = look(watch), "about/holders/counted_ns") > 2e8);
        json_t *holder = ROW(after, "holders", "lock_class", locks[i][1]),
               *lock = ROW(after, "locks", "class", locks[i][1]);
        assert_contains(string_at(holder, "site"), "Object#rebuild_index (");
        assert_contains(string_at(holder, "thread"), "holder (");
        assert_string_equal(string_at(holder, "lock_id"), string_at(lock, "id"));
        assert_string_equal(string_at(lock, "holder"), string_at(holder, "thread"));
        assert_int_equal(number_at(lock, "waiters"), 3);
        assert_near(
            growth(ROW(before, "holders", "lock_class", locks[i][1]), holder, "caused_wait_ns"),
            3 * growth(before, after, "about/holders/counted_ns"), 0.01);
        assert_int_equal(number_at(wait_in(after, "add_entry", "lock"), "threads"), 3);
        assert_string_equal(string_at(ROW(after, "threads", "name", "waiter"), "lock_id"),
                            string_at(lock, "id"));
        assert_null(at(after, "deadlocks"));
    }
}

static void two_threads_that_wait_for_each_other_are_a_deadlock(void **state UNUSED)
{
    struct watch watch = watch_waiting("deadlock", false);
    json_t *deadlocks;
    UNTIL((deadlocks = at(look(watch), "deadlocks")));
    assert_int_equal(json_array_size(deadlocks), 1);
    assert_int_equal(json_array_size(at(deadlocks, "0/cycle")), 2);
    assert_contains(string_at(ROW(at(deadlocks, "0"), "cycle", "lock_class", "Monitor"), "thread"),
                    "left (");
    assert_contains(string_at(deadlocks, "0/cycle/1/site"), "lock_both");
}

/* Of the waits for the GVL, from when every thread has had a turn. */
static double hogged_share(const char *how, json_t **snapshot)
{
    struct watch watch = watch_waiting(how, false);
    json_t *before;
    UNTIL(json_number_value(at(before = look(watch), "about/holders/counted_ns")) > 5e8);
    UNTIL(growth(before, *snapshot = look(watch), "about/holders/sums/caused_wait_ns") > 1.5e9);
    return growth(ROW(before, "locks", "class", "GVL"), ROW(*snapshot, "locks", "class", "GVL"),
                  "ruby.hog_wait_ns") /
           growth(before, *snapshot, "about/holders/sums/caused_wait_ns");
}

static void a_hog_of_the_gvl_is_told_from_threads_that_take_turns(void **state UNUSED)
{
    json_t *snapshot;
    assert_true(hogged_share("hog", &snapshot) > 0.5);
    assert_contains(stack_text(ROW(snapshot, "holders", "lock_class", "GVL")), "Object#crunch");
    assert_true(hogged_share("equals", &snapshot) < 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_stack_has_the_lines_of_rubys_own_backtrace),
        TEST(pools_are_told_from_workers_that_wait_for_a_job),
        TEST(a_wait_is_charged_to_the_stack_that_holds_the_lock),
        TEST(two_threads_that_wait_for_each_other_are_a_deadlock),
        TEST(a_hog_of_the_gvl_is_told_from_threads_that_take_turns),
    };
    int failed = RUN_TESTS(tests);
    from_outside = true;
    return failed + RUN_TESTS(tests);
}

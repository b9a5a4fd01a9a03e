/* What the outside agent finds of a native program's locks, waits and stacks. */
#include <stdlib.h>

#include "tests/runtimes/outside/outside.h"

#define LOCK(snapshot, name) ROW(snapshot, "locks", "class", name)

static const char *stack_text(json_t *row)
{
    const char *text = "";
    size_t index;
    json_t *frame;
    json_array_foreach (at(row, "stack"), index, frame)
        text = textf("%s%.*s ", text, (int)strcspn(json_string_value(frame), " "),
                     json_string_value(frame));
    return text;
}

static void stacks_are_whole_however_it_was_compiled(void **state UNUSED)
{
    const char *const builds[] = {WAITS("O2"), WAITS("O0"), WAITS("framed"), WAITS("static")};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        struct child *program = START(builds[i], "contend");
        struct client *client = read_from_outside(program);
        json_t *snapshot, *holder, *waiter;
        UNTIL((snapshot = client_poll(client, "{}"),
               holder = row_having(snapshot, "holders", "site", "flush_ledger waits.c:"),
               waiter = row_having(snapshot, "threads", "site", "post_entry waits.c:"),
               holder && at(waiter, "lock_id") && at(LOCK(snapshot, "ledger_lock"), "holder")));
        assert_contains(stack_text(holder), "usleep flush_ledger post_entry clerk ");
        assert_contains(stack_text(waiter), "pthread_mutex_lock post_entry clerk ");
        assert_string_equal(string_at(waiter, "state"), "blocked");
        assert_string_equal(string_at(waiter, "lock_id"),
                            string_at(LOCK(snapshot, "ledger_lock"), "id"));
        assert_contains(string_at(LOCK(snapshot, "ledger_lock"), "holder"), "clerk (");
        assert_null(at(LOCK(snapshot, "ledger_lock"), "tries"));
        assert_null(at(snapshot, "deadlocks"));
        child_finish(program);
    }
}

static void a_stripped_program_has_offsets_for_names(void **state UNUSED)
{
    struct client *client = read_from_outside(START(WAITS("stripped"), "contend"));
    json_t *lock;
    UNTIL(at(lock = at(client_poll(client, "{}"), "locks/0"), "site"));
    assert_contains(string_at(lock, "id"), "waits-stripped+0x");
    assert_contains(string_at(lock, "site"), "waits-stripped+0x");
}

static double own_wait_ns(struct child *program)
{
    child_send(program, "");
    return strtod(child_expect(program, "waited "), NULL);
}

static double sampled_wait_ns(struct client *client)
{
    return number_or_none(LOCK(client_poll(client, "{}"), "ledger_lock"), "wait_ns");
}

/* The benchmark holds it to 10%. On a loaded machine, a woken thread also waits for a CPU. */
static void the_time_asleep_follows_the_programs_own_clock(void **state UNUSED)
{
    struct child *program = START(WAITS("O2"), "contend", "20");
    struct client *client = read_from_outside(program);
    UNTIL(sampled_wait_ns(client) > 0);
    double own_ns = own_wait_ns(program), sampled_ns = sampled_wait_ns(client);
    UNTIL(own_wait_ns(program) - own_ns > 5e9);
    assert_near(sampled_wait_ns(client) - sampled_ns, own_wait_ns(program) - own_ns, 0.4);
}

static void every_kind_of_lock_is_told_from_an_idle_wait(void **state UNUSED)
{
    static const struct {
        const char *site, *lock_class;
        int waiters;
        bool has_holder;
    } locks[] = {
        {.site = "take_mutex", .lock_class = "robust_lock", .waiters = 2, .has_holder = true},
        {.site = "take_mutex", .lock_class = "inheriting_lock", .waiters = 2, .has_holder = true},
        {.site = "take_mutex", .lock_class = "take_mutex ", .waiters = 2, .has_holder = true},
        {.site = "take_timed", .lock_class = "timed_lock", .waiters = 2, .has_holder = true},
        {.site = "relock", .lock_class = "relocked_lock", .waiters = 2, .has_holder = true},
        {.site = "_table", .lock_class = "table_lock", .waiters = 4, .has_holder = true},
        {.site = "take_rust", .lock_class = "rust_lock", .waiters = 2},
        {.site = "insert_record", .lock_class = "insert_record ", .waiters = 2},
        {.site = "futex", .lock_class = "bare_lock", .waiters = 1}};
    enum { COUNT = sizeof locks / sizeof *locks };
    struct child *program = START(WAITS("O2"), "kinds");
    struct client *client = read_from_outside(program);
    json_t *lock, *snapshot;
    for (size_t i = 0; i < COUNT; i++) {
        UNTIL(number_or_none(lock = row_having(client_poll(client, "{}"), "locks", "class",
                                               locks[i].lock_class),
                             "waiters") == locks[i].waiters);
        assert_contains(string_at(lock, "site"), locks[i].site);
        if (locks[i].has_holder)
            assert_contains(string_at(lock, "holder"), textf("(%d)", program->pid));
        else
            assert_null(at(lock, "holder"));
    }
    UNTIL((snapshot = client_poll(client, "{}"),
           row_having(snapshot, "locks", "site", "print_error") &&
               row_having(snapshot, "waits", "site", "await_job")));
    /* Those above and stderr's; not the condition, nor the event counter that stands at 2. */
    assert_int_equal(json_array_size(at(snapshot, "locks")), COUNT + 1);
    assert_string_equal(string_at(row_having(snapshot, "waits", "site", "await_job"), "kind"),
                        "idle");
    assert_null(at(snapshot, "deadlocks"));
}

static void a_deadlock_of_any_length_is_found(void **state UNUSED)
{
    for (int length = 1; length <= 3; length += 2) {
        struct child *program = START(WAITS("O2"), "deadlock", textf("%d", length));
        struct client *client = read_from_outside(program);
        json_t *deadlocks;
        UNTIL((deadlocks = at(client_poll(client, "{}"), "deadlocks")));
        assert_int_equal(json_array_size(deadlocks), 1);
        assert_int_equal(json_array_size(at(deadlocks, "0/cycle")), length);
        assert_contains(string_at(deadlocks, "0/cycle/0/site"), "pass_along waits.c:");
        assert_string_equal(string_at(deadlocks, "0/cycle/0/lock_class"), "ring");
    }
}

static void threads_parked_on_a_mutex_are_idle(void **state UNUSED)
{
    struct client *client = read_from_outside(START(WAITS("O2"), "park"));
    json_t *snapshot;
    UNTIL(number_or_none(ROW(snapshot = client_poll(client, "{}"), "waits", "kind", "idle",
                             "lock_class", "ring"),
                         "threads") > 0);
    assert_contains(string_at(ROW(snapshot, "threads", "state", "parked"), "site"), "take_mutex");
    UNTIL(number_at(snapshot = client_poll(client, "{}"), "about/locks/counted_ns") > 1.2e9 &&
          !ROW(snapshot, "threads", "state", "blocked"));
    double waited_ns = number_or_none(snapshot, "about/locks/sums/wait_ns");
    assert_true(number_or_none(client_poll(client, "{}"), "about/locks/sums/wait_ns") == waited_ns);
}

static void it_goes_on_after_the_main_thread_has_left(void **state UNUSED)
{
    struct child *program = START(WAITS("O2"), "leave");
    struct client *client = read_from_outside(program);
    child_send(program, "");
    UNTIL(ROW(client_poll(client, "{}"), "threads", "id", child_pid(program), "state", "ended"));
    double wait_ns = sampled_wait_ns(client);
    UNTIL(sampled_wait_ns(client) > wait_ns + 1e8);
    UNTIL(at(LOCK(client_poll(client, "{}"), "ledger_lock"), "holder"));

    struct child *late = START(WAITS("O2"), "leave");
    child_send(late, "");
    UNTIL(strstr(file_text(textf("/proc/%d/status", late->pid)), "zombie"));
    client = read_from_outside(late);
    assert_contains(string_at(client->hello, "name"), "leave");
    UNTIL(sampled_wait_ns(client) > 0);
}

static void the_last_figures_are_sent_as_it_ends(void **state UNUSED)
{
    struct child *program = START(WAITS("O2"), "contend");
    struct client *client = read_from_outside(program);
    UNTIL(sampled_wait_ns(client) > 0);
    assert_int_equal(child_finish(program).status, 0);
    json_t *last = client_read(client);
    assert_true(json_is_true(at(last, "final")));
    assert_true(number_at(LOCK(last, "ledger_lock"), "wait_ns") > 0);
    assert_null(client_read(client));
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(stacks_are_whole_however_it_was_compiled),
                                       TEST(a_stripped_program_has_offsets_for_names),
                                       TEST(the_time_asleep_follows_the_programs_own_clock),
                                       TEST(every_kind_of_lock_is_told_from_an_idle_wait),
                                       TEST(a_deadlock_of_any_length_is_found),
                                       TEST(threads_parked_on_a_mutex_are_idle),
                                       TEST(it_goes_on_after_the_main_thread_has_left),
                                       TEST(the_last_figures_are_sent_as_it_ends)};
    return RUN_TESTS(tests);
}

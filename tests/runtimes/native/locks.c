/* What the native agent counts, and the names that it gives. */
#include "tests/runtimes/native/support.h"

static void assert_counts(json_t *row, double tries, double collisions)
{
    assert_int_equal(number_at(row, "tries"), tries);
    assert_int_equal(number_at(row, "collisions"), collisions);
}

static void check_named(const char *program)
{
    struct child *child = WATCHED(program);
    char *rest;
    long hot_line = strtol(child_expect(child, "lines "), &rest, 10);
    long bucket_line = strtol(rest, NULL, 10);
    struct client *client = connect_when_ready(child);
    json_t *snapshot = client_poll(client, "{}"), *hot = CLASS(snapshot, "db::table_mu");
    const char *site = textf("db::update_row named.cc:%ld", hot_line);

    assert_string_equal(string_at(client->hello, "runtime"), "native");
    assert_string_equal(string_at(snapshot, "locks/0/class"), "db::table_mu");
    assert_int_equal(number_at(hot, "tries"), 100020);
    assert_true(number_at(hot, "collisions") >= 10);
    assert_true(number_at(hot, "wait_ns") >= 10 * 2e6);
    assert_true(number_at(hot, "max_ns") >= 2e6);
    assert_string_equal(string_at(hot, "site"), site);
    assert_counts(CLASS(snapshot, "db::config_mu"), 7, 0);
    assert_counts(CLASS(snapshot, "db::index_mu"), 8, 0);

    json_t *buckets = CLASS(snapshot, textf("db::Bucket::put named.cc:%ld", bucket_line));
    assert_counts(buckets, 10000, 0);
    assert_int_equal(number_at(buckets, "instances"), 10000);

    assert_counts(class_from(snapshot, "db::Journal::append"), 5, 0);
    assert_counts(class_from(snapshot, "db::Cursor::advance"), 1, 0);
    assert_int_equal(number_at(snapshot, "about/locks/population"), 3 + 10000 + 2);

    double in_histogram = 0;
    for (size_t i = 0; i < json_array_size(at(hot, "hist")); i++)
        in_histogram += number_at(hot, textf("hist/%zu", i));
    assert_int_equal(in_histogram, number_at(hot, "collisions"));
    snapshot = client_poll(client, "{'detail':{'table':'locks','class':'db::table_mu'}}");
    assert_int_equal(json_array_size(at(snapshot, "detail/sites")), 1);
    assert_int_equal(number_at(snapshot, "detail/sites/0/count"), in_histogram);
}

static void names_and_lines_without_optimisation(void **state UNUSED)
{
    check_named(WORKLOAD("named-O0"));
}

static void names_and_lines_through_inlining(void **state UNUSED)
{
    check_named(WORKLOAD("named-O2"));
}

static void names_and_lines_from_a_separate_debug_file(void **state UNUSED)
{
    check_named(WORKLOAD("named-split"));
}

static void names_and_lines_at_a_fixed_address_with_gaps_and_split_dwarf(void **state UNUSED)
{
    check_named(WORKLOAD("named-odd"));
}

static void a_stripped_site_is_an_offset_that_addr2line_takes(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("named-stripped"));
    long hot_line = (long)expect_number(child, "lines ");
    json_t *snapshot = snapshot_when_ready(child);
    const char *site = string_at(snapshot, "locks/0/site");
    assert_int_equal(number_at(snapshot, "locks/0/tries"), 100020);
    assert_contains(site, "named-stripped+0x");
    assert_contains(string_at(snapshot, "about/locks/note"), "debug symbols");
    assert_contains(RUN("addr2line", "-i", "-e", WORKLOAD("named-O2"), strchr(site, '+') + 1).out,
                    textf("named.cc:%ld", hot_line));
}

static void a_program_replaced_on_disk_keeps_its_own_names(void **state UNUSED)
{
    RUN("cp", WORKLOAD("named-O2"), scratch("service"));
    struct child *child = WATCHED(scratch("service"));
    child_expect(child, "ready");
    RUN("cp", "--remove-destination", WORKLOAD("locks"), scratch("service"));
    json_t *snapshot = client_poll(client_connect(child->pid), "{}");
    assert_contains(string_at(CLASS(snapshot, "db::table_mu"), "site"), "named.cc:");
}

static void try_timed_and_c11_forms_are_counted(void **state UNUSED)
{
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("locks"), "forms"));
    assert_counts(CLASS(snapshot, "first"), 7, 3);
    assert_counts(CLASS(snapshot, "c11"), 5, 2);
    assert_counts(CLASS(snapshot, "table"), 14, 6);
    assert_true(number_at(CLASS(snapshot, "table"), "wait_ns") > 0);
    assert_int_equal(number_at(snapshot, "about/locks/sums/waiters"), 0);
}

/* Under a shell, so that the eight threads also race to set the agent up. */
static void tries_are_exact_among_many_threads(void **state UNUSED)
{
    json_t *found = FOLLOW("--", "sh", "-c", "\"$0\" stampede; true", WORKLOAD("locks"));
    assert_int_equal(json_array_size(found), 1);
    assert_int_equal(number_at(ROW(found, "0/locks", "class", "first"), "tries"), 160000);
    assert_int_equal(number_at(ROW(found, "0/locks", "class", "table"), "tries"), 160000);
    assert_int_equal(number_at(ROW(found, "0/locks", "class", "table"), "instances"), 1);
}

static void a_wait_in_progress_shows_its_holder_and_site(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks"), "stuck");
    child_expect(child, "stuck");
    struct client *client = client_connect(child->pid);
    json_t *snapshot;
    UNTIL(number_at(snapshot = client_poll(client, "{}"), "locks/0/wait_ns") > 3e8);
    json_t *lock = CLASS(snapshot, "first"), *waiter = ROW(snapshot, "threads", "name", "waiter");
    assert_int_equal(number_at(lock, "waiters"), 1);
    assert_string_equal(string_at(lock, "holder"), textf("holder (%d)", child->pid));
    assert_contains(string_at(lock, "site"), "wait_for_first locks.c:");
    assert_string_equal(string_at(waiter, "state"), "blocked");
    assert_contains(string_at(waiter, "waiting_on"), "first locks+0x");
    assert_true(number_at(waiter, "cpu_ns") > 0);
    assert_null(at(snapshot, "deadlocks"));
    snapshot =
        client_poll(client, "{'detail':{'table':'threads','id':'%s'}}", string_at(waiter, "id"));
    assert_string_equal(string_at(snapshot, "detail/stack/0"), string_at(lock, "site"));

    child_send(child, "");
    double waited_ns = expect_number(child, "waited ");
    lock = CLASS(client_poll(client, "{}"), "first");
    assert_near(number_at(lock, "wait_ns"), waited_ns, 0.1);
    assert_int_equal(number_at(lock, "waiters"), 0);
    assert_null(at(lock, "holder"));
}

static void sleep_on_a_condition_is_not_contention(void **state UNUSED)
{
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("locks"), "condition"));
    json_t *sleeper = ROW(snapshot, "threads", "name", "sleeper");
    assert_counts(CLASS(snapshot, "first"), 1, 0);
    assert_int_equal(number_at(CLASS(snapshot, "first"), "wait_ns"), 0);
    assert_int_equal(number_at(sleeper, "wait_ns"), 0);
    assert_string_not_equal(string_at(sleeper, "state"), "blocked");
}

static void assert_two_lock_deadlock(struct client *client)
{
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, "{}"), "deadlocks"));
    assert_int_equal(json_array_size(at(snapshot, "deadlocks")), 1);
    json_t *cycle = at(snapshot, "deadlocks/0/cycle");
    assert_int_equal(json_array_size(cycle), 2);
    bool forward_is_first = strstr(string_at(cycle, "0/thread"), "forward");
    json_t *forward = json_array_get(cycle, !forward_is_first);
    json_t *backward = json_array_get(cycle, forward_is_first);
    assert_contains(string_at(forward, "thread"), "forward (");
    assert_contains(string_at(forward, "waiting_on"), "table ");
    assert_contains(string_at(forward, "site"), "first_then_table locks.c:");
    assert_contains(string_at(backward, "thread"), "backward (");
    assert_contains(string_at(backward, "waiting_on"), "first ");
}

static void a_deadlock_is_reported_within_two_refreshes(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks"), "deadlock");
    struct client *client = connect_when_ready(child);
    json_t *lines = parse_lines(RUN(GCTOP, "-b", "-n2", "--format", "json", child_pid(child)).out);
    assert_int_equal(json_array_size(at(lines, "1/deadlocks/0/cycle")), 2);
    assert_two_lock_deadlock(client);
}

static void a_deadlock_shows_while_the_program_is_stopped(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks"), "deadlock");
    child_expect(child, "ready");
    kill(child->pid, SIGSTOP);
    assert_two_lock_deadlock(client_connect(child->pid));
}

static void a_deadlock_shows_after_many_threads_have_come_and_gone(void **state UNUSED)
{
    assert_two_lock_deadlock(
        connect_when_ready(WATCHED(WORKLOAD("locks"), "late-deadlock", "400")));
}

static void cycles_of_one_and_of_many_are_found(void **state UNUSED)
{
    for (size_t diners = 1; diners <= 1100; diners += 1099) {
        struct client *client =
            connect_when_ready(WATCHED(WORKLOAD("locks"), "philosophers", textf("%zu", diners)));
        json_t *snapshot;
        UNTIL(at(snapshot = client_poll(client, "{}"), "deadlocks"));
        assert_int_equal(json_array_size(at(snapshot, "deadlocks/0/cycle")), diners);
        assert_int_equal(number_at(CLASS(snapshot, "forks"), "instances"), diners);
    }
}

static json_t *assert_two_waits_and_no_deadlock(struct child *child)
{
    struct client *client = connect_when_ready(child);
    json_t *snapshot;
    UNTIL(number_at(snapshot = client_poll(client, "{}"), "locks/1/wait_ns") > 4e8);
    assert_int_equal(number_at(snapshot, "about/locks/sums/waiters"), 2);
    assert_null(at(snapshot, "deadlocks"));
    return snapshot;
}

static void a_cycle_with_a_timeout_is_no_deadlock(void **state UNUSED)
{
    assert_two_waits_and_no_deadlock(WATCHED(WORKLOAD("locks"), "deadlock", "1"));
}

static void a_stale_holder_makes_no_deadlock(void **state UNUSED)
{
    assert_two_waits_and_no_deadlock(WATCHED(WORKLOAD("locks"), "stale-holder"));
}

static void a_reused_address_is_one_instance(void **state UNUSED)
{
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("locks"), "reused"));
    assert_int_equal(number_at(snapshot, "about/locks/population"), 1);
    assert_int_equal(number_at(snapshot, "locks/0/tries"), 1000);
}

static void destroyed_locks_stay_in_their_class(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks"), "churn");
    child_expect(child, "churning");
    struct client *client = client_connect(child->pid);
    UNTIL(json_array_size(at(client_poll(client, "{}"), "lock_classes")) == 2);
    double before = 0;
    for (int i = 0; i < 200; i++) {
        double tries = number_at(class_from(client_poll(client, "{}"), "make_request"), "tries");
        assert_true(tries >= before);
        before = tries;
    }
    child_send(child, "");
    double rounds = expect_number(child, "rounds ");
    json_t *snapshot = client_poll(client, "{}");
    assert_counts(class_from(snapshot, "make_session_lock locks.c:"), rounds, 0);
    assert_counts(class_from(snapshot, "make_request_lock locks.c:"), 3 * rounds, 0);
    assert_int_equal(number_at(snapshot, "about/locks/population"), 0);
}

static void a_million_locks_are_all_counted(void **state UNUSED)
{
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("locks"), "many", "1000000"));
    assert_int_equal(number_at(class_from(snapshot, "make_session_lock"), "instances"), 1000000);
    assert_counts(class_from(snapshot, "make_session_lock"), 2000000, 0);
    assert_null(at(snapshot, "about/locks/dropped"));
}

static void locks_past_the_limit_are_counted_as_dropped(void **state UNUSED)
{
    setenv("GCTOP_MAX_LOCKS", "3000", 1);
    json_t *snapshot = snapshot_when_ready(WATCHED(WORKLOAD("locks"), "many", "5000"));
    assert_int_equal(number_at(snapshot, "about/locks/population"), 3000);
    assert_int_equal(number_at(snapshot, "about/locks/dropped"), 2000);
    assert_contains(string_at(snapshot, "about/locks/note"), "GCTOP_MAX_LOCKS");
}

static void a_limit_on_file_size_shrinks_the_table_and_is_named(void **state UNUSED)
{
    const char *script = "exec prlimit --fsize=$1 \"$0\" many 200000";
    json_t *snapshot =
        snapshot_when_ready(WATCHED("sh", "-c", script, WORKLOAD("locks"), "31000000"));
    assert_true(number_at(snapshot, "about/locks/population") > 1000);
    assert_true(number_at(snapshot, "about/locks/dropped") > 1000);
    assert_contains(string_at(snapshot, "about/locks/note"), "ulimit -f");

    struct child *child = WATCHED("sh", "-c", script, WORKLOAD("locks"), "100000");
    child_expect(child, "ready");
    assert_contains(explanation(child), "ulimit -f");
}

static void a_passive_poll_gets_the_sums(void **state UNUSED)
{
    struct client *client = connect_when_ready(WATCHED(WORKLOAD("locks"), "forms"));
    json_t *snapshot = client_poll(client, "{'passive':true,'select':[]}");
    assert_int_equal(number_at(snapshot, "about/locks/sums/tries"), 7 + 5 + 14);
    assert_null(at(snapshot, "gc"));
    assert_contains(string_at(snapshot, "about/heaps/note"), "no garbage collector");
}

static void memcached_under_load_shows_its_lock_classes(void **state UNUSED)
{
    const char *socket = scratch("cache");
    /* As root it insists on being told a user. */
    struct child *child = WATCHED("memcached", "-s", socket, "-t", "4", "-u", "root");
    int fd;
    UNTIL((fd = client_dial(socket)) >= 0);
    close(fd);
    assert_int_equal(RUN(WORKLOAD("cache_load"), socket, "250").status, 0);
    json_t *snapshot = client_poll(client_connect(child->pid), "{}"), *row, *item_locks = NULL;
    size_t index;
    json_array_foreach (at(snapshot, "lock_classes"), index, row)
        if (!item_locks || number_at(row, "instances") > number_at(item_locks, "instances"))
            item_locks = row;
    /* With four threads it has 2^12 item locks, and each of the 100,000 requests takes one. */
    assert_int_equal(number_at(item_locks, "instances"), 4096);
    assert_true(number_at(item_locks, "tries") >= 100000);
    assert_true(json_array_size(at(snapshot, "lock_classes")) >= 5);
    assert_true(number_at(snapshot, "about/threads/population") >= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_and_lines_without_optimisation),
        TEST(names_and_lines_through_inlining),
        TEST(names_and_lines_from_a_separate_debug_file),
        TEST(names_and_lines_at_a_fixed_address_with_gaps_and_split_dwarf),
        TEST(a_stripped_site_is_an_offset_that_addr2line_takes),
        TEST(a_program_replaced_on_disk_keeps_its_own_names),
        TEST(try_timed_and_c11_forms_are_counted),
        TEST(tries_are_exact_among_many_threads),
        TEST(a_wait_in_progress_shows_its_holder_and_site),
        TEST(sleep_on_a_condition_is_not_contention),
        TEST(a_deadlock_is_reported_within_two_refreshes),
        TEST(a_deadlock_shows_while_the_program_is_stopped),
        TEST(a_deadlock_shows_after_many_threads_have_come_and_gone),
        TEST(cycles_of_one_and_of_many_are_found),
        TEST(a_cycle_with_a_timeout_is_no_deadlock),
        TEST(a_stale_holder_makes_no_deadlock),
        TEST(a_reused_address_is_one_instance),
        TEST(destroyed_locks_stay_in_their_class),
        TEST(a_million_locks_are_all_counted),
        TEST(locks_past_the_limit_are_counted_as_dropped),
        TEST(a_limit_on_file_size_shrinks_the_table_and_is_named),
        TEST(a_passive_poll_gets_the_sums),
        TEST(memcached_under_load_shows_its_lock_classes),
    };
    return RUN_TESTS(tests);
}

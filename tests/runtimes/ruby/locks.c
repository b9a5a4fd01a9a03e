/* The GVL, Mutex and Monitor in the Ruby agent, against what the workload itself measured. */
#include "tests/runtimes/ruby/ruby.h"

struct watch {
    struct child *ruby;
    struct client *client;
    bool deep;
};

static json_t *look(const struct watch *watch)
{
    return ruby_poll(watch->client, watch->deep);
}

/* Only 3.1 needs deep probes to time a Mutex. */
static struct watch contend(const char *how, bool times_mutexes)
{
    ruby_load_agent();
    struct watch watch = {START(RUBY, WORKLOAD("locks.rb"), how)};
    ruby_hear(watch.ruby, "ready");
    watch.client = client_connect(watch.ruby->pid);
    watch.deep = times_mutexes && ruby_version() == 301;
    look(&watch);
    child_send(watch.ruby, "go");
    return watch;
}

static double growth(json_t *before, json_t *after, const char *field)
{
    return number_at(after, field) - number_at(before, field);
}

static json_t *spinner(json_t *snapshot, int number)
{
    return ROW(snapshot, "threads", "name", textf("spinner %d", number));
}

static bool all_spin(json_t *snapshot)
{
    for (int i = 0; i < 3; i++)
        if (!json_number_value(at(spinner(snapshot, i), "ruby.hold_ns")))
            return false;
    return true;
}

static void three_spinners_each_wait_two_thirds(void **state UNUSED)
{
    struct watch watch = contend("spin", false);
    json_t *before, *after;
    ruby_hear(watch.ruby, "spinning");
    UNTIL(all_spin(before = look(&watch)));
    UNTIL(growth(before, after = look(&watch), "uptime_ns") > 2.4e9);

    const char *clock = ruby_version() == 301 ? "about/locks/counted_ns" : "uptime_ns";
    double span_ns = growth(before, after, clock);
    for (int i = 0; i < 3; i++) {
        json_t *was = spinner(before, i), *is = spinner(after, i);
        print_message("spinner %d waited %.3f\n", i, growth(was, is, "wait_ns") / span_ns);
        assert_near(growth(was, is, "wait_ns") / span_ns, 2.0 / 3, 0.15);
        assert_near((growth(was, is, "wait_ns") + growth(was, is, "ruby.hold_ns")) / span_ns, 1,
                    0.05);
    }
    json_t *was = ROW(before, "locks", "class", "GVL"), *is = ROW(after, "locks", "class", "GVL");
    assert_near(growth(was, is, "wait_ns") / span_ns, 2, 0.1);
    assert_near(growth(was, is, "ruby.hold_ns") / span_ns, 1, 0.1);
    if (ruby_version() == 301) {
        assert_contains(string_at(after, "about/locks/note"), "estimate");
        assert_null(at(is, "collisions"));
    } else {
        assert_true(growth(was, is, "collisions") >= 10);
        assert_true(json_array_size(at(is, "hist")) > 26);
    }
    UNTIL(ROW(look(&watch), "threads", "state", "waiting", "waiting_on", "GVL"));
    UNTIL(ROW(look(&watch), "threads", "state", "has GVL"));
}

static void an_idle_program_waits_for_nothing(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby = START(RUBY, "-e", "loop { sleep 0.001 }");
    struct watch watch = {ruby, client_connect(ruby->pid)};
    json_t *snapshot;
    UNTIL(number_at(snapshot = look(&watch), "uptime_ns") > 5e8 && at(snapshot, "locks/0"));
    assert_int_equal(number_at(ROW(snapshot, "locks", "class", "GVL"), "wait_ns"), 0);
}

/* Returns the lock's row, and the line that the workload gave as its own. */
static json_t *planted(const char *how, const char *lock_class, const char **line)
{
    struct watch watch = contend(how, true);
    json_t *during;
    ruby_hear(watch.ruby, "waiting");
    UNTIL(json_number_value(
              at(ROW(during = look(&watch), "locks", "class", lock_class), "wait_ns")) > 5e7);
    assert_int_equal(number_at(ROW(during, "locks", "class", lock_class), "waiters"), 1);
    child_send(watch.ruby, "release");

    json_t *measured = ruby_hear(watch.ruby, "measured");
    json_t *lock = ROW(look(&watch), "locks", "class", lock_class);
    *line = textf("%s:%g", WORKLOAD("locks.rb"), number_at(measured, "line"));
    print_message("%s: %.4f of the wait\n", how,
                  number_at(lock, "wait_ns") / number_at(measured, "waited"));
    assert_in_range(number_at(lock, "wait_ns"), 0.9 * number_at(measured, "held"),
                    1.1 * number_at(measured, "waited"));
    assert_string_equal(string_at(lock, "site"), *line);
    assert_int_equal(number_at(lock, "waiters"), 0);
    assert_int_equal(number_at(lock, "collisions"), 1);
    assert_null(at(lock, "tries"));

    json_t *waiter = ROW(during, "threads", "name", "waiter");
    assert_string_equal(string_at(waiter, "waiting_on"),
                        textf("%s %s", lock_class, string_at(lock, "id")));
    assert_string_equal(string_at(waiter, "site"), *line);
    assert_true(number_at(waiter, "wait_ns") > 5e7);
    return lock;
}

static void a_planted_wait_is_timed_on_its_line(void **state UNUSED)
{
    static const char *const ways[][2] = {
        {"synchronize", "Mutex"}, {"lock", "Mutex"}, {"monitor", "Monitor"}, {"mixin", "Monitor"}};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const char *line, *id = string_at(planted(ways[i][0], ways[i][1], &line), "id");
        assert_string_equal(id, line);
    }
}

static void a_librarys_lock_names_the_applications_line(void **state UNUSED)
{
    const char *line;
    assert_contains(string_at(planted("library", "Mutex", &line), "id"), "/singleton.rb:");
}

static void sleeping_inside_a_lock_is_no_wait_for_it(void **state UNUSED)
{
    struct watch watch = contend("innocent", true);
    ruby_hear(watch.ruby, "measured");
    assert_null(ROW(look(&watch), "locks", "class", "Mutex"));
}

static void lines_past_the_limit_share_a_row(void **state UNUSED)
{
    struct watch watch = contend("lines", true);
    ruby_hear(watch.ruby, "measured");
    json_t *snapshot = client_poll(watch.client, "{'select':[{'table':'locks','limit':2000}]}");
    assert_int_equal(number_at(ROW(snapshot, "lock_classes", "class", "Mutex"), "collisions"),
                     1100);
    assert_int_equal(number_at(ROW(snapshot, "locks", "id", "(other sites)"), "collisions"),
                     1100 - 1024);
}

static void answers_come_while_an_extension_holds_the_gvl(void **state UNUSED)
{
    struct watch watch = contend("stuck", false);
    json_t *snapshot;
    ruby_hear(watch.ruby, "stuck");
    UNTIL(json_number_value(
              at(ROW(snapshot = look(&watch), "threads", "name", "victim", "waiting_on", "GVL"),
                 "wait_ns")) > 2e8);
    json_t *gvl = ROW(snapshot, "locks", "class", "GVL");
    assert_true(number_at(gvl, "wait_ns") > 1.5e8);
    assert_contains(string_at(gvl, "holder"), child_pid(watch.ruby));
}

static void ruby_behaves_as_it_does_bare(void **state UNUSED)
{
    struct result bare = RUN(RUBY, WORKLOAD("manners.rb"));
    assert_int_equal(bare.status, 3);
    assert_contains(bare.out, "Mutex trap: \"can't be called from trap context\"");
    assert_contains(bare.out, "Monitor fibers: [0, 0, 1, -1, 2, -2]");
    ruby_load_agent();
    for (int deep = 0; deep < 2; deep++) {
        struct child *ruby = START(RUBY, "-e", "$stdin.gets; load ARGV[0]", WORKLOAD("manners.rb"));
        ruby_poll(client_connect(ruby->pid), deep);
        struct result watched = child_finish(ruby);
        assert_string_equal(watched.out, bare.out);
        assert_string_equal(watched.err, bare.err);
        assert_int_equal(watched.status, bare.status);
    }
}

static void deep_probes_end_with_their_monitor(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby = START(RUBY, "-e",
                               "$stdout.sync = true; loop { GC.start; sleep 0.01; "
                               "puts \"owner #{Mutex.instance_method(:lock).owner}\" }");
    struct client *deep = client_connect(ruby->pid), *passive = client_connect(ruby->pid);
    UNTIL(at(ruby_poll(deep, true), "phases/0"));
    if (ruby_version() == 301)
        child_expect(ruby, "owner Gctop::");
    client_close(deep);
    child_expect(ruby, "owner Thread::Mutex");
    if (ruby_version() >= 303)
        return;

    json_t *before, *after;
    UNTIL(at(before = client_poll(passive, "{'passive':true}"), "about/phases/needs_deep"));
    UNTIL(growth(before, after = client_poll(passive, "{'passive':true}"), "gc/count") > 2);
    assert_true(json_equal(at(before, "phases"), at(after, "phases")));
    assert_int_equal(growth(before, after, "about/phases/counted_ns"), 0);
    assert_null(at(after, "gc/max_ns"));
    assert_null(at(after, "gc/pause_ns"));
    assert_null(at(after, "phases/0/time_ns"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(three_spinners_each_wait_two_thirds),
        TEST(an_idle_program_waits_for_nothing),
        TEST(a_planted_wait_is_timed_on_its_line),
        TEST(a_librarys_lock_names_the_applications_line),
        TEST(sleeping_inside_a_lock_is_no_wait_for_it),
        TEST(lines_past_the_limit_share_a_row),
        TEST(answers_come_while_an_extension_holds_the_gvl),
        TEST(ruby_behaves_as_it_does_bare),
        TEST(deep_probes_end_with_their_monitor),
    };
    return RUN_TESTS(tests);
}

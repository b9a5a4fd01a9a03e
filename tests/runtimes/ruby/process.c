/* The Ruby agent through a process's life: loading, fork, exec, daemons and every way to end. */
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/runtimes/ruby/ruby.h"

static struct child *family(const char *what)
{
    ruby_load_agent();
    struct child *ruby = START(RUBY, WORKLOAD("family.rb"), what);
    ruby_hear(ruby, "ready");
    return ruby;
}

static bool serves(pid_t pid)
{
    return access(client_path(pid), F_OK) == 0;
}

static size_t count_sockets(void)
{
    size_t count = 0;
    DIR *folder = opendir(scratch(""));
    for (struct dirent *entry; (entry = readdir(folder));)
        count += strstr(entry->d_name, ".sock") != NULL;
    closedir(folder);
    return count;
}

/* Returns the child's hello. */
static json_t *assert_counts_from_its_own_start(struct child *ruby)
{
    child_send(ruby, "go");
    json_t *born = ruby_hear(ruby, "child");
    struct client *client = client_connect((pid_t)number_at(born, "pid"));
    assert_in_range(number_at(ruby_poll(client, false), "gc/count"), 0, 3);
    child_send(ruby, "collect");
    json_t *counters = ruby_hear(ruby, "collected"), *snapshot = ruby_poll(client, false);
    assert_int_equal(number_at(ROW(snapshot, "reasons", "reason", "explicit"), "count"), 3);
    assert_null(ROW(snapshot, "reasons", "reason", "startup"));
    assert_int_equal(number_at(snapshot, "gc/count") +
                         ruby_gauge(snapshot, "ruby.inherited_count", "value"),
                     number_at(counters, "count"));
    assert_true(ruby_gauge(snapshot, "ruby.allocated_objects", "value") < 10000);
    UNTIL(at(ROW(ruby_poll(client, false), "locks", "class", "GVL"), "ruby.hold_ns"));
    ruby_final(ruby, client);
    return client->hello;
}

static void a_forked_worker_is_a_target_of_its_own(void **state UNUSED)
{
    struct child *ruby = family("fork");
    json_t *hello = assert_counts_from_its_own_start(ruby);
    assert_string_equal(string_at(hello, "name"), "worker one");
    assert_int_equal(number_at(hello, "ppid"), ruby->pid);
    assert_int_equal(count_sockets(), 0);
}

static void so_is_one_forked_by_a_thread(void **state UNUSED)
{
    assert_counts_from_its_own_start(family("thread"));
}

static void so_is_a_daemon(void **state UNUSED)
{
    assert_counts_from_its_own_start(family("daemon"));
}

static void a_command_that_becomes_a_daemon_is_followed_to_its_end(void **state UNUSED)
{
    struct result result = RUN(GCTOP, "-b", "--format", "json", "--", RUBY, "-e",
                               "Process.daemon(true, true); sleep 0.2; 7.times { GC.start }");
    json_t *last = at(parse_lines(result.out), "-1");
    assert_int_equal(number_at(ROW(last, "reasons", "reason", "explicit"), "count"), 7);
}

static void a_worker_that_only_sleeps_appears(void **state UNUSED)
{
    struct child *ruby = family("silent");
    child_send(ruby, "go");
    struct client *client = client_connect((pid_t)number_at(ruby_hear(ruby, "child"), "pid"));
    assert_true(number_at(ruby_poll(client, false), "about/heaps/sums/heap_bytes") > 0);
}

static void a_child_that_only_execs_never_serves(void **state UNUSED)
{
    struct child *ruby = family("spawn");
    child_send(ruby, "go");
    ruby_hear(ruby, "spawned");
    assert_int_equal(count_sockets(), 1);
    assert_true(number_at(ruby_poll(client_connect(ruby->pid), false), "gc/count") >= 20);
}

static void a_child_can_add_a_hook_after_a_fork_in_mid_event(void **state UNUSED)
{
    const char *program = "Thread.new { loop { sleep 0.001 } }; sleep 0.01; "
                          "puts \"status #{Process.wait2(fork_inside_hook)[1].to_i}\"";
    ruby_load_agent();
    struct child *ruby =
        START(RUBY, "-r", built("tests/workloads/ruby/fork_hook.so"), "-e", program);
    assert_string_equal(child_expect(ruby, "status "), "0");
}

static void exec_starts_again_under_the_same_pid(void **state UNUSED)
{
    struct child *ruby = family("exec");
    struct client *before = client_connect(ruby->pid);
    child_send(ruby, "go");
    ruby_hear(ruby, "ready");
    assert_null(client_read(before));
    assert_string_not_equal(string_at(client_connect(ruby->pid)->hello, "instance"),
                            string_at(before->hello, "instance"));
}

static void a_signal_or_an_exception_still_gives_final_figures(void **state UNUSED)
{
    static const struct {
        const char *what;
        int signal, status;
    } ends[] = {
        {"sleep", SIGTERM, 128 + SIGTERM}, {"sleep", SIGINT, 128 + SIGINT}, {"raise", 0, 1}};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        struct child *ruby = family(ends[i].what);
        struct client *client = client_connect(ruby->pid);
        child_send(ruby, "go");
        kill(ruby->pid, ends[i].signal);
        assert_true(number_at(ruby_final(ruby, client), "gc/count") >= 20);
        assert_int_equal(ruby->status, ends[i].status);
        assert_false(serves(ruby->pid));
    }
}

static void exit_bang_ends_at_once(void **state UNUSED)
{
    struct child *ruby = family("exit!");
    struct client *client = client_connect(ruby->pid);
    assert_int_equal(child_finish(ruby).status, 5);
    assert_null(client_read(client));
}

static void the_next_agent_clears_a_stale_socket(void **state UNUSED)
{
    ruby_load_agent();
    RUN(RUBY, "-e", "Process.wait(fork { sleep 0; exit! })");
    assert_int_equal(count_sockets(), 1);
    RUN(RUBY, "-e", "1");
    assert_int_equal(count_sockets(), 0);
}

static void one_require_line_is_enough(void **state UNUSED)
{
    const char *program = "Thread.new { sleep }; 9.times { GC.start }; require ARGV[0]; "
                          "GC.start; say 'counters', gc_figures; listen";
    struct child *ruby = START(RUBY, "-w", "-r./tests/workloads/ruby/talk", "-e", program,
                               built("lib/gctop/ruby/gctop"));
    json_t *counters = ruby_hear(ruby, "counters");
    json_t *snapshot = ruby_poll(client_connect(ruby->pid), false);
    assert_int_equal(number_at(snapshot, "gc/count"), number_at(counters, "count"));
    assert_int_equal(number_at(ROW(snapshot, "reasons", "reason", "explicit"), "count"), 1);
    assert_string_equal(child_finish(ruby).err, "");
}

static void a_ruby_that_cannot_load_the_agent_still_runs(void **state UNUSED)
{
    file_write(scratch("gctop.rb"), file_text(built("lib/gctop/ruby/gctop.rb")));
    file_write(scratch("gctop.so"), "built for another machine");
    setenv("RUBYLIB", scratch(""), 1);
    struct result result = RUN(RUBY, "-rgctop", "-e", "print 1");
    assert_string_equal(result.out, "1");
    assert_string_equal(result.err, "");
    assert_contains(RUN(RUBY, "-w", "-rgctop", "-e", "1").err, "the agent was not loaded");
}

static void a_newer_ruby_is_listed_and_left_alone(void **state UNUSED)
{
    ruby_load_agent();
    setenv("LD_PRELOAD", built("tests/workloads/ruby/future.so"), 1);
    struct child *ruby = START(RUBY, "--disable-gems", WORKLOAD("steady.rb"));
    child_expect(ruby, "ready");
    json_t *snapshot = ruby_poll(client_connect(ruby->pid), true);
    assert_null(at(snapshot, "gc"));
    assert_contains(string_at(snapshot, "about/reasons/note"), "3.1 to 4.0");
    assert_int_equal(child_finish(ruby).status, 7);
}

static void a_socket_that_cannot_be_made_harms_nothing(void **state UNUSED)
{
    ruby_load_agent();
    setenv("GCTOP_DIR", scratch(textf("%0120d", 0)), 1);
    struct result result = RUN(RUBY, "-e", "GC.start; Process.wait(fork { GC.start }); exit 4");
    assert_int_equal(result.status, 4);
    assert_string_equal(result.err, "");
}

/* The agent calls GC.stat_heap after a poll, and any call is a place where Ruby may raise. */
static void no_exception_is_lost_inside_the_agent(void **state UNUSED)
{
    ruby_load_agent();
    struct child *ruby = START(RUBY, WORKLOAD("interrupts.rb"));
    ruby_hear(ruby, "ready");
    struct client *client = client_connect(ruby->pid);
    for (int i = 0; i < 20; i++) {
        ruby_hear(ruby, "waiting");
        client_poll(client, "{'passive':true,'select':[]}");
        kill(ruby->pid, SIGUSR1);
    }
    START(GCTOP, "-b", "-d", "0.1", child_pid(ruby));
    json_t *arrived = ruby_hear(ruby, "arrived");
    assert_int_equal(number_at(arrived, "trapped"), 20);
    assert_int_equal(number_at(arrived, "raised"), 5);
}

static void a_soak_ends_whole(void **state UNUSED)
{
    const char *chosen = getenv("SOAK_ROUNDS"), *rounds = chosen ? chosen : "6";
    ruby_load_agent();
    struct child *ruby = START(RUBY, WORKLOAD("soak.rb"), rounds);
    ruby_hear(ruby, "ready");
    for (unsigned visit = 0; !strstr(file_text(ruby->out_path), "counters "); visit++) {
        if (child_ended(ruby))
            fail_msg("it ended with %d:\n%.3000s", ruby->status, file_text(ruby->err_path));
        assert_true(visit < 1000 * strtoul(rounds, NULL, 10));
        struct client *client = client_connect(ruby->pid);
        for (unsigned poll = 0; poll <= visit % 5; poll++) {
            ruby_poll(client, visit % 3);
            usleep(5000);
        }
        client_close(client);
    }
    json_t *counters = ruby_hear(ruby, "counters");
    json_t *snapshot = ruby_final(ruby, client_connect(ruby->pid));
    assert_int_equal(number_at(snapshot, "gc/count"), number_at(counters, "count"));
    assert_int_equal(ruby_gauge(snapshot, "ruby.major_count", "value"),
                     number_at(counters, "major_gc_count"));
    assert_int_equal(number_at(snapshot, "about/locks/sums/waiters"), 0);
    assert_int_equal(ruby->status, 0);
}

/* This crashes 3.1.2 and 3.2.2 if a GC hook is on. */
static void a_ractor_starts_safely_under_deep_probes(void **state UNUSED)
{
    struct result result =
        RUN(GCTOP, "-b", "--deep", "--", RUBY, "-W0", "-r./tests/workloads/ruby/talk", "-e",
            "GC.stress = true; exit ractor_result(Ractor.new { 6 })");
    assert_int_equal(result.status, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_forked_worker_is_a_target_of_its_own),
        TEST(so_is_one_forked_by_a_thread),
        TEST(so_is_a_daemon),
        TEST(a_command_that_becomes_a_daemon_is_followed_to_its_end),
        TEST(a_worker_that_only_sleeps_appears),
        TEST(a_child_that_only_execs_never_serves),
        TEST(a_child_can_add_a_hook_after_a_fork_in_mid_event),
        TEST(exec_starts_again_under_the_same_pid),
        TEST(a_signal_or_an_exception_still_gives_final_figures),
        TEST(exit_bang_ends_at_once),
        TEST(the_next_agent_clears_a_stale_socket),
        TEST(one_require_line_is_enough),
        TEST(a_ruby_that_cannot_load_the_agent_still_runs),
        TEST(a_newer_ruby_is_listed_and_left_alone),
        TEST(a_socket_that_cannot_be_made_harms_nothing),
        TEST(no_exception_is_lost_inside_the_agent),
        TEST(a_soak_ends_whole),
        TEST(a_ractor_starts_safely_under_deep_probes),
    };
    return RUN_TESTS(tests);
}

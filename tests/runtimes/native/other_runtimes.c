/* One `gctop run` for everything: each process appears once, under its best agent. */
#include "tests/runtimes/native/support.h"

/* Each program prints the setting that the user's own variable gave it, and ends. */
struct other {
    const char *runtime, *variable, *value, *command;
};

static const struct other ruby = {"ruby", "RUBYOPT", "-W0",
                                  "ruby -e 'puts \"kept #{$VERBOSE.nil?}\"; sleep 0.6'"};
static const struct other erlang = {
    "erlang", "ERL_AFLAGS", "-mine true",
    "erl -noshell -eval '{ok, [[V]]} = init:get_argument(mine), io:format(\"kept ~s~n\", [V]), "
    "timer:sleep(600), init:stop().'"};
static const struct other jvm = {"jvm", "JAVA_TOOL_OPTIONS", "-Dmine=true",
                                 "java tests/workloads/native/Kept.java"};

static void assert_alone(const struct other *other, const char *script)
{
    struct result result = RUN(GCTOP, "-b", "--format", "json", "--", "env", "sh", "-c", script);
    json_t *lines = parse_lines(result.out), *line;
    size_t index;
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "kept true");
    assert_true(json_array_size(lines) > 0);
    json_array_foreach (lines, index, line) {
        assert_string_equal(string_at(line, "target/runtime"), other->runtime);
        assert_int_equal(number_at(line, "target/pid"), number_at(lines, "0/target/pid"));
    }
}

static void check(const struct other *other)
{
    setenv(other->variable, other->value, 1);
    assert_alone(other, textf("exec %s", other->command));
    assert_alone(other, textf("%s && true", other->command));

    /* It takes over the socket of a native program that becomes it. */
    struct child *child = WATCHED(WORKLOAD("locks"), "become");
    struct client *before = client_connect(child->pid);
    child_send(child, other->command);
    expect_final(before);
    assert_string_equal(string_at(client_connect(child->pid)->hello, "runtime"), other->runtime);
    assert_lacks(file_text(textf("/proc/%d/maps", child->pid)), "memfd:gctop");
}

static void ruby_is_left_to_its_own_agent(void **state UNUSED)
{
    check(&ruby);
}

static void erlang_is_left_to_its_own_agent(void **state UNUSED)
{
    check(&erlang);
}

static void a_jvm_is_left_to_its_own_agent(void **state UNUSED)
{
    check(&jvm);
}

static void a_jdk_tool_is_a_jvm_too(void **state UNUSED)
{
    json_t *found = FOLLOW("--", "javac", "-version");
    assert_int_equal(json_array_size(found), 1);
    assert_string_equal(string_at(found, "0/target/runtime"), "jvm");
}

static void a_native_child_of_another_runtime_is_served(void **state UNUSED)
{
    json_t *found =
        FOLLOW("--", "ruby", "-e", "system(*ARGV); sleep 0.2", WORKLOAD("locks"), "job", "1");
    assert_int_equal(json_array_size(found), 2);
    assert_string_not_equal(string_at(found, "0/target/runtime"),
                            string_at(found, "1/target/runtime"));
}

static void agent_native_shows_the_locks_of_a_stock_erlang_vm(void **state UNUSED)
{
    json_t *found = FOLLOW("--agent", "native", "--limit", "200", "--", "erl", "-noshell", "+S",
                           "2", "-eval", "halt().");
    json_t *row;
    size_t index;
    double run_queue_tries = 0, allocator_tries = 0;
    assert_int_equal(json_array_size(found), 1);
    json_array_foreach (at(found, "0/locks"), index, row) {
        if (strstr(string_at(row, "class"), "erts_init_scheduling"))
            run_queue_tries += number_at(row, "tries");
        if (strstr(string_at(row, "class"), "erts_alcu_start"))
            allocator_tries += number_at(row, "tries");
    }
    assert_true(run_queue_tries > 100);
    assert_true(allocator_tries > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(ruby_is_left_to_its_own_agent),
        TEST(erlang_is_left_to_its_own_agent),
        TEST(a_jvm_is_left_to_its_own_agent),
        TEST(a_jdk_tool_is_a_jvm_too),
        TEST(a_native_child_of_another_runtime_is_served),
        TEST(agent_native_shows_the_locks_of_a_stock_erlang_vm),
    };
    return RUN_TESTS(tests);
}

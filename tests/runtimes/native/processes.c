/* Which processes of a `gctop run` the native agent serves, and which it leaves to others. */
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "tests/runtimes/native/support.h"

static void a_short_job_gives_its_final_figures(void **state UNUSED)
{
    struct result result = RUN(GCTOP, "-b", "--format", "json", "--", WORKLOAD("locks"), "job");
    json_t *found = finals(result);
    assert_int_equal(result.status, 3);
    assert_int_equal(json_array_size(found), 1);
    assert_contains(string_at(found, "0/target/name"), "locks job");
    assert_int_equal(number_at(ROW(found, "0/locks", "class", "first"), "tries"), 41);
}

static void a_command_with_no_lock_says_so(void **state UNUSED)
{
    json_t *found = FOLLOW("--", "sleep", "0.05");
    assert_contains(string_at(found, "0/about/locks/note"), "no pthread or C11 lock");
}

static void a_script_shows_only_its_threaded_job(void **state UNUSED)
{
    const char *script = "ls / | cat >/dev/null; \"$0\" job; env \"$0\" job 1; sleep 0.01; true";
    json_t *found = FOLLOW("--", "env", "sh", "-c", script, WORKLOAD("locks"));
    assert_int_equal(json_array_size(found), 1);
    assert_contains(string_at(found, "0/target/name"), "locks job 1");
    assert_int_equal(number_at(found, "0/locks/0/tries"), 42);
}

static void a_wrapper_that_waits_is_no_target(void **state UNUSED)
{
    json_t *found = FOLLOW("--", "timeout", "60", WORKLOAD("locks"), "job", "1");
    assert_int_equal(json_array_size(found), 1);
    assert_lacks(string_at(found, "0/target/name"), "timeout");
}

static void a_child_on_its_way_to_exec_is_no_target(void **state UNUSED)
{
    json_t *found = FOLLOW("--", WORKLOAD("locks"), "spawner");
    assert_int_equal(json_array_size(found), 1);
    assert_int_equal(json_array_size(at(found, "0/locks")), 1);
}

static void a_command_that_takes_no_lock_gets_no_region(void **state UNUSED)
{
    struct result result = child_finish(WATCHED("sh", "-c", "cat /proc/self/maps; true"));
    assert_contains(result.out, "libgctop-native.so");
    assert_lacks(result.out, "memfd:gctop");
}

static void the_monitor_waits_for_a_program_but_explains_a_shell(void **state UNUSED)
{
    struct child *program = WATCHED(WORKLOAD("locks"), "reused");
    child_expect(program, "ready");
    assert_int_equal(RUN(GCTOP, "-b", "-n1", child_pid(program)).status, 0);
    struct child *shell = WATCHED("sh", "-c", "echo ready; read line");
    child_expect(shell, "ready");
    struct result result = RUN(GCTOP, "-b", "-n1", "--agent", "native", child_pid(shell));
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "it is a shell");
}

static void a_forked_child_is_a_target_of_its_own(void **state UNUSED)
{
    for (int without_handlers = 0; without_handlers < 2; without_handlers++) {
        struct child *parent = WATCHED(WORKLOAD("locks"), "family", textf("%d", without_handlers));
        pid_t pid = expect_pid(parent, "child ");
        struct client *child = client_connect(pid);
        assert_int_equal(number_at(child->hello, "ppid"), parent->pid);
        assert_int_equal(number_at(client_poll(child, "{}"), "locks/0/tries"), 30);
        struct client *client = client_connect(parent->pid);
        UNTIL(number_at(client_poll(client, "{}"), "locks/0/tries") == 111);
        kill(pid, SIGKILL);
        UNTIL(!has_socket(pid));
        assert_true(has_socket(parent->pid));
    }
}

static void check_daemon(const char *scene)
{
    struct child *command = WATCHED(WORKLOAD("locks"), scene);
    UNTIL(strchr(file_text(command->out_path), '\n'));
    pid_t pid = expect_pid(command, "daemon ");
    /* Longer than a server with nothing to serve would stay. */
    RUN("sleep", "0.5");
    child_send(command, "");
    struct client *client = client_connect(pid);
    assert_int_equal(number_at(client_poll(client, "{}"), "locks/0/tries"), 5);
    pid_t server = server_pid(client);
    child_finish(command);
    UNTIL(!is_running(server));
}

static void a_daemon_is_served_long_after_the_command_has_ended(void **state UNUSED)
{
    check_daemon("daemon");
    check_daemon("retitled-daemon");
}

static struct client *become(const char *command, struct child **child)
{
    *child = WATCHED(WORKLOAD("locks"), "become");
    struct client *before = client_connect((*child)->pid);
    child_send(*child, command);
    expect_final(before);
    return before;
}

static void an_exec_starts_the_counts_again(void **state UNUSED)
{
    struct child *child;
    struct client *before = become(textf("'%s' forms", WORKLOAD("locks")), &child);
    struct client *after = connect_when_ready(child);
    assert_string_not_equal(string_at(after->hello, "instance"),
                            string_at(before->hello, "instance"));
    assert_int_equal(number_at(CLASS(client_poll(after, "{}"), "first"), "tries"), 7);
}

static void an_exec_hands_the_socket_to_a_better_agent(void **state UNUSED)
{
    struct child *child;
    become(textf("'%s' run", WORKLOAD("embedder")), &child);
    assert_string_equal(string_at(connect_when_ready(child)->hello, "runtime"), "embedder");
}

static void a_program_with_libgctop_appears_once(void **state UNUSED)
{
    const char *programs[] = {WORKLOAD("embedder"), WORKLOAD("embedder-shared")};
    for (size_t i = 0; i < 2; i++) {
        json_t *found = FOLLOW("--", "env", programs[i], "run");
        assert_int_equal(json_array_size(found), 1);
        assert_string_equal(string_at(found, "0/target/runtime"), "embedder");
    }
}

static void a_program_with_libgctop_keeps_the_counting_of_its_other_locks(void **state UNUSED)
{
    const char *programs[] = {WORKLOAD("embedder"), WORKLOAD("embedder-shared")};
    for (size_t i = 0; i < 2; i++) {
        struct client *client = connect_when_ready(WATCHED(programs[i], "mixed"));
        const char *poll = "{'select':[{'table':'locks'},{'table':'holders'}]}";
        json_t *snapshot;
        UNTIL(at(client_poll(client, "%s", poll), "holders/0"));
        snapshot = client_poll(client, "%s", poll);
        assert_string_equal(string_at(client->hello, "runtime"), "embedder");
        assert_int_equal(number_at(CLASS(snapshot, "own"), "tries"), 1);
        assert_int_equal(number_at(snapshot, "locks/0/tries"), 2);
        assert_int_equal(number_at(snapshot, "locks/0/collisions"), 1);
        assert_null(CLASS(snapshot, "own_lock"));
        assert_null(CLASS(snapshot, "library"));
        assert_string_equal(string_at(snapshot, "holders/0/lock_id"),
                            string_at(snapshot, "locks/0/id"));
        /* The first program is stripped. */
        assert_contains(string_at(snapshot, "holders/0/site"),
                        i ? "mixed embedder.c:" : "embedder+0x");
    }
}

static void the_agent_gives_way_to_a_libgctop_loaded_later(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("host"), WORKLOAD("embedder.so"));
    assert_string_equal(string_at(client_connect(child->pid)->hello, "runtime"), "native");
    child_send(child, "");
    assert_string_equal(child_expect(child, "serving "), "0");
    struct client *client = client_connect(child->pid);
    assert_string_equal(string_at(client->hello, "runtime"), "embedder");
    UNTIL(CLASS(client_poll(client, "{}"), "host_lock"));
}

static void agent_native_takes_precedence_over_libgctop(void **state UNUSED)
{
    json_t *found = FOLLOW("--agent", "native", "--", WORKLOAD("embedder"), "run");
    assert_int_equal(json_array_size(found), 1);
    assert_string_equal(string_at(found, "0/target/runtime"), "native");
}

static void running_twice_changes_nothing(void **state UNUSED)
{
    setenv("LD_PRELOAD", "libm.so.6", 1);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
    const char *show = "echo $LD_PRELOAD $ASAN_OPTIONS";
    const char *once = child_finish(WATCHED("sh", "-c", show)).out;
    assert_contains(once, "libgctop-native.so:libm.so.6 ");
    assert_string_equal(child_finish(WATCHED(GCTOP, "run", "--", "sh", "-c", show)).out, once);
    json_t *snapshot = snapshot_when_ready(WATCHED(GCTOP, "run", "--", WORKLOAD("locks"), "forms"));
    assert_int_equal(number_at(CLASS(snapshot, "first"), "tries"), 7);
}

static const char *install_in(const char *name)
{
    const char *script = "mkdir \"$0\" && cd \"$1\" && cp --parents bin/gctop "
                         "lib/gctop/libgctop-native.so libexec/gctop/native-server \"$0\"";
    assert_int_equal(RUN("sh", "-c", script, scratch(name), built(".")).status, 0);
    return scratch(textf("%s/bin/gctop", name));
}

static void a_prefix_may_have_a_space_but_no_colon(void **state UNUSED)
{
    struct child *child = START(install_in("my tools"), "run", "--", WORKLOAD("locks"), "forms");
    assert_int_equal(number_at(CLASS(snapshot_when_ready(child), "first"), "tries"), 7);
    assert_string_equal(child_finish(child).err, "");

    struct result result = RUN(install_in("a:b"), "run", "--", WORKLOAD("locks"), "job");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "plainer name");
    assert_lacks(result.err, "ld.so");
}

/* The server may not read the program's memory here, as under Yama's default setting. */
static void a_user_without_ptrace_rights_still_sees_deadlocks(void **state UNUSED)
{
    const char *gctop = install_in("prefix"), *program = scratch("prefix/locks");
    RUN("cp", WORKLOAD("locks"), program);
    chmod(scratch("."), 0777);
    const char **command = ARGV("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                gctop, "run", "--", program, "private-deadlock");
    struct client *client = connect_when_ready(child_start(command + (geteuid() ? 4 : 0)));
    json_t *snapshot;
    UNTIL(at(snapshot = client_poll(client, "{}"), "deadlocks"));
    assert_contains(string_at(CLASS(snapshot, "first"), "holder"), "forward (");
    assert_int_equal(
        child_finish(START(gctop, "-b", "-n1", textf("%.0f", number_at(client->hello, "pid"))))
            .status,
        0);
}

static void a_static_program_runs_and_is_explained(void **state UNUSED)
{
    struct child *child = WATCHED(WORKLOAD("locks-static"), "forms");
    child_expect(child, "ready");
    struct result watching = RUN(GCTOP, "-b", "-n1", child_pid(child));
    assert_int_equal(watching.status, 0);
    assert_contains(watching.err, "statically linked");
    struct result result = child_finish(child);
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "statically linked");
}

static void a_setgid_program_runs_and_is_explained(void **state UNUSED)
{
    const char *program = scratch("privileged");
    gid_t groups[64] = {getgid()};
    int count = geteuid() ? getgroups(64, groups) : 1;
    gid_t other = geteuid() ? groups[groups[0] == getgid() && count > 1] : 65534;
    RUN("cp", WORKLOAD("locks"), program);
    if (other == getgid() || chown(program, -1, other) != 0 || chmod(program, 02700 | S_IXGRP) != 0)
        skip();
    struct result result = child_finish(WATCHED(program, "job"));
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "setuid, setgid");
    assert_lacks(result.err, "ld.so");
}

static void a_program_for_another_processor_is_explained(void **state UNUSED)
{
    RUN("cp", WORKLOAD("locks"), scratch("foreign"));
    int fd = open(scratch("foreign"), O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, &(Elf64_Half){EM_VAX}, 2, offsetof(Elf64_Ehdr, e_machine)), 2);
    close(fd);
    assert_contains(child_finish(WATCHED(scratch("foreign"))).err, "another processor");
}

static void a_process_without_the_secret_is_not_served(void **state UNUSED)
{
    const char *script = "name=${GCTOP_NATIVE%%,*} rest=${GCTOP_NATIVE#*,*,}; "
                         "GCTOP_NATIVE=$name,1,$rest \"$0\" job 1; GCTOP_NATIVE=x \"$0\" job 1; "
                         "\"$0\" job 2";
    json_t *found = FOLLOW("--", "sh", "-c", script, WORKLOAD("locks"));
    assert_int_equal(json_array_size(found), 1);
    assert_contains(string_at(found, "0/target/name"), "job 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_short_job_gives_its_final_figures),
        TEST(a_command_with_no_lock_says_so),
        TEST(a_script_shows_only_its_threaded_job),
        TEST(a_wrapper_that_waits_is_no_target),
        TEST(a_child_on_its_way_to_exec_is_no_target),
        TEST(a_command_that_takes_no_lock_gets_no_region),
        TEST(the_monitor_waits_for_a_program_but_explains_a_shell),
        TEST(a_forked_child_is_a_target_of_its_own),
        TEST(a_daemon_is_served_long_after_the_command_has_ended),
        TEST(an_exec_starts_the_counts_again),
        TEST(an_exec_hands_the_socket_to_a_better_agent),
        TEST(a_program_with_libgctop_appears_once),
        TEST(a_program_with_libgctop_keeps_the_counting_of_its_other_locks),
        TEST(the_agent_gives_way_to_a_libgctop_loaded_later),
        TEST(agent_native_takes_precedence_over_libgctop),
        TEST(running_twice_changes_nothing),
        TEST(a_prefix_may_have_a_space_but_no_colon),
        TEST(a_user_without_ptrace_rights_still_sees_deadlocks),
        TEST(a_static_program_runs_and_is_explained),
        TEST(a_setgid_program_runs_and_is_explained),
        TEST(a_program_for_another_processor_is_explained),
        TEST(a_process_without_the_secret_is_not_served),
    };
    return RUN_TESTS(tests);
}

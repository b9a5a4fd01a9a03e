/* The rights that the outside agent keeps, and what it shows and says without them. */
#include <libgen.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/procfs.h"
#include "tests/runtimes/outside/outside.h"
#include "tests/support/sandbox.h"

static pid_t child_of(pid_t pid)
{
    return (pid_t)strtol(file_text(textf("/proc/%d/task/%d/children", pid, pid)), NULL, 10);
}

static struct procfs_status status_of(pid_t pid)
{
    struct procfs_status status;
    assert_true(procfs_status(pid, &status));
    return status;
}

/* The agent makes its socket once it is no longer root. */
static void open_the_folder(void)
{
    assert_int_equal(chmod(dirname(textf("%s", client_path(1))), 0777), 0);
}

static void expect_the_hot_lock(struct client *client)
{
    json_t *lock;
    UNTIL(at(lock = ROW(client_poll(client, "{}"), "locks", "class", "ledger_lock"), "holder"));
    assert_contains(string_at(lock, "holder"), "clerk (");
}

static struct child *start_agent_as_root(struct child *program)
{
    open_the_folder();
    child_expect(program, "ready");
    struct child *agent = START(OUTSIDE, "--listen", child_pid(program));
    expect_the_hot_lock(client_connect(program->pid));
    assert_int_equal(status_of(agent->pid).real_uid, USER_UID);
    assert_int_equal(status_of(agent->pid).permitted_capabilities, 0);
    return agent;
}

static void only_a_small_reader_keeps_the_right_to_a_daemon(void **state UNUSED)
{
    sandbox_require();
    struct child *program = START(WAITS("O2"), "step-down", textf("%d", USER_UID));
    struct child *agent = start_agent_as_root(program);
    pid_t reader = child_of(agent->pid);
    assert_int_equal(status_of(reader).permitted_capabilities,
                     1 << CAP_SYS_PTRACE | 1 << CAP_DAC_READ_SEARCH);
    assert_contains(file_text(textf("/proc/%d/status", program->pid)), "TracerPid:\t0\n");
    child_finish(program);
    assert_int_equal(child_finish(agent).status, 0);
    UNTIL(!procfs_status(reader, &(struct procfs_status){0}));
}

static void root_reads_a_users_program_as_that_user(void **state UNUSED)
{
    sandbox_require();
    start_agent_as_root(START(AS(USER_UID), WAITS("O2"), "contend"));
}

static void a_confined_roots_files_are_parsed_as_nobody(void **state UNUSED)
{
    sandbox_require();
    start_agent_as_root(START("setpriv", "--bounding-set", "-all", WAITS("O2"), "contend"));
}

static void owners_are_found_in_another_pid_namespace(void **state UNUSED)
{
    sandbox_require();
    struct child *outer = START("unshare", "--pid", "--fork", WAITS("O2"), "contend");
    child_expect(outer, "ready");
    pid_t pid = child_of(outer->pid);
    START(OUTSIDE, "--listen", textf("%d", pid));
    expect_the_hot_lock(client_connect(pid));
}

static void expect_refusal(struct child *program, const char *cause, const char *cure)
{
    struct client *client = client_connect(program->pid);
    json_t *snapshot = client_poll(client, "{}");
    assert_contains(string_at(client->hello, "view_note"), cause);
    assert_contains(string_at(snapshot, "about/locks/note"), cure);
    json_t *thread = ROW(snapshot, "threads", "id", child_pid(program));
    assert_true(number_at(thread, "cpu_ns") > 0);
    assert_null(at(thread, "wait_ns"));
    assert_null(at(snapshot, "locks"));
}

static void a_refusal_leaves_the_threads_and_names_the_cure(void **state UNUSED)
{
    sandbox_require();
    open_the_folder();
    struct child *daemon = START(WAITS("O2"), "step-down", textf("%d", USER_UID));
    child_expect(daemon, "ready");
    START(AS(USER_UID), OUTSIDE, "--listen", child_pid(daemon));
    expect_refusal(daemon, "has changed its user", "as root");

    struct child *other = START(AS(USER_UID), WAITS("O2"), "contend");
    child_expect(other, "ready");
    START(AS(STRANGER_UID), OUTSIDE, "--listen", child_pid(other));
    expect_refusal(other, "belongs to another user", "as that user");
}

static void a_program_that_a_deploy_replaced_keeps_its_names(void **state UNUSED)
{
    const char *path = scratch("server");
    assert_int_equal(RUN("cp", WAITS("O2"), path).status, 0);
    struct child *program = START(path, "contend");
    child_expect(program, "ready");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(RUN("cp", WAITS("stripped"), path).status, 0);
    START(OUTSIDE, "--listen", child_pid(program));
    expect_the_hot_lock(client_connect(program->pid));
}

int main(void)
{
    sandbox_enter();
    const struct CMUnitTest tests[] = {TEST(only_a_small_reader_keeps_the_right_to_a_daemon),
                                       TEST(root_reads_a_users_program_as_that_user),
                                       TEST(a_confined_roots_files_are_parsed_as_nobody),
                                       TEST(owners_are_found_in_another_pid_namespace),
                                       TEST(a_refusal_leaves_the_threads_and_names_the_cure),
                                       TEST(a_program_that_a_deploy_replaced_keeps_its_names)};
    return RUN_TESTS(tests);
}

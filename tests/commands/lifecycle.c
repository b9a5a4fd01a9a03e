/* The monitor keeps its target through forks and execs, harms no command, and can always be ended.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/stand_down.h"
#include "tests/support/mock.h"
#include "tests/support/term.h"
#include "tests/support/test.h"

#define PROGRAM built("tests/workloads/process/lifecycle")
#define JSON_BATCH GCTOP, "-b", "--format", "json", "-d", "0.05"

static void a_daemon_is_followed(void **state UNUSED)
{
    const char *starters[] = {"exec \"$0\" daemon", "\"$0\" daemon; true"};
    struct child *monitors[2];
    for (size_t i = 0; i < 2; i++)
        monitors[i] = START(JSON_BATCH, "--", "sh", "-c", starters[i], PROGRAM);
    for (size_t i = 0; i < 2; i++) {
        struct result result = child_finish(monitors[i]);
        assert_int_equal(result.status, 0);
        assert_int_equal(number_at(parse_lines(result.out), "-1/locks/0/tries"), 42);
    }
}

static void a_helper_that_is_left_running_is_not_waited_for(void **state UNUSED)
{
    const char *script = "sleep 600 & echo \"helper $!\"; exec \"$0\" </dev/null";
    struct child *monitor =
        START(JSON_BATCH, "-o", scratch("out"), "--", "sh", "-c", script, PROGRAM);
    pid_t helper = (pid_t)strtol(child_expect(monitor, "helper "), NULL, 10);
    assert_int_equal(child_finish(monitor).status, 0);
    assert_int_equal(kill(helper, 0), 0);
}

static void an_agent_that_ends_on_two_connections_is_heard_once(void **state UNUSED)
{
    const char *script =
        "for call in 1 2; do printf '%s\\n' \"$0\" \"$1\" | "
        "socat -t 60 - \"UNIX-CONNECT:$GCTOP_MONITOR,shut-none\" >/dev/null; done; true";
    struct result result =
        RUN(JSON_BATCH, "--agent", "none", "--", "sh", "-c", script,
            "{\"gctop\":1,\"instance\":\"one\"}", "{\"final\":true,\"gc\":{\"count\":3}}");
    assert_int_equal(result.status, 0);
    json_t *lines = parse_lines(result.out);
    assert_int_equal(json_array_size(lines), 1);
    assert_int_equal(number_at(lines, "0/gc/count"), 3);
}

static void an_exec_is_followed_by_pid(void **state UNUSED)
{
    struct child *program = START(GCTOP, "run", "--", PROGRAM, "exec");
    child_expect(program, "ready");
    struct child *monitor = START(JSON_BATCH, child_pid(program));
    child_expect(monitor, "lifecycle exec");
    child_send(program, "");
    child_expect(monitor, "lifecycle second");
    child_finish(program);
    struct result result = child_finish(monitor);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
}

static void a_process_whose_main_thread_has_exited_is_watched(void **state UNUSED)
{
    struct child *program = START(GCTOP, "run", "--", PROGRAM, "main-exits");
    UNTIL(strstr(file_text(textf("/proc/%d/stat", program->pid)), ") Z "));
    json_t *lines = parse_lines(RUN(JSON_BATCH, "-n1", child_pid(program)).out);
    assert_true(number_at(lines, "0/host/rss_bytes") > 0);
    json_t *rows =
        parse_lines(RUN(GCTOP, "list", "--format", "json", "--filter", "main-exits").out);
    assert_int_equal(number_at(rows, "0/0/pid"), program->pid);
}

static void stand_down(void)
{
    stand_down_note("toy", "the program has a profiler of its own");
    puts("ready");
    pause();
}

static void an_agent_that_stood_down_is_explained(void **state UNUSED)
{
    struct child *program = child_fork(stand_down);
    child_expect(program, "ready");
    assert_contains(RUN(GCTOP, "-b", "-n1", child_pid(program)).err,
                    "the toy agent stood down: the program has a profiler of its own");
}

static void a_full_disk_does_not_end_the_command(void **state UNUSED)
{
    const char *commands[] = {"record", "-b"};
    for (size_t i = 0; i < 2; i++) {
        struct child *monitor = START(GCTOP, commands[i], "-o", "/dev/full", "--", "sh", "-c",
                                      "\"$0\"; echo finished", PROGRAM);
        UNTIL(strstr(file_text(monitor->err_path), "goes on"));
        struct result result = child_finish(monitor);
        assert_contains(result.out, "finished");
        assert_contains(result.err, "No space left");
        assert_int_equal(result.status, 1);
    }
}

static void a_closed_pipe_and_a_kill_are_announced(void **state UNUSED)
{
    const char *script = "trap '' TERM; \"$0\" -b -d 0.05 -- \"$1\" | head -n 1";
    struct child *pipeline = START("sh", "-c", script, GCTOP, PROGRAM);
    UNTIL(child_ended(pipeline));
    const char *errors = child_finish(pipeline).err;
    assert_contains(errors, textf("reader has gone, so %s is being ended", PROGRAM));
    assert_contains(errors, textf("killed %s", PROGRAM));
}

static void a_command_goes_on_while_the_screen_is_stopped(void **state UNUSED)
{
    assert_int_equal(mkfifo(scratch("go"), 0600), 0);
    const char *script =
        "echo started; read -r line <\"$0\"; seq 500000; touch \"$0.done\"; exec sleep 600";
    struct term *term = TERM(80, 24, "--agent", "none", "--", "sh", "-c", script, scratch("go"));
    SEE(term, "started");
    kill(term->child->pid, SIGSTOP);
    file_write(scratch("go"), "\n");
    UNTIL(access(scratch("go.done"), F_OK) == 0);
    kill(term->child->pid, SIGCONT);
    SEE(term, "500000");
}

static void a_refused_target_leaves_the_output_file_alone(void **state UNUSED)
{
    const char *commands[] = {"-b", "report"};
    file_write(scratch("kept"), "precious\n");
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(RUN(GCTOP, commands[i], "-o", scratch("kept"), "999999999").status, 1);
        assert_int_equal(RUN(GCTOP, commands[i], "-o", scratch("new"), "999999999").status, 1);
    }
    assert_int_equal(RUN(GCTOP, "diff", "-o", scratch("kept"), "LICENSE", "LICENSE").status, 1);
    assert_string_equal(file_text(scratch("kept")), "precious\n");
    assert_int_not_equal(access(scratch("new"), F_OK), 0);
}

static void an_interrupted_report_of_a_recording_gives_no_result(void **state UNUSED)
{
    assert_int_equal(
        RUN(GCTOP, "record", "-n2", "-d0.01", "-o", scratch("whole"), mock_start(NULL, "{}")->pid)
            .status,
        0);
    assert_int_equal(mkfifo(scratch("slow"), 0600), 0);
    struct child *report = START(GCTOP, "report", scratch("slow"));
    struct child *writer =
        START("sh", "-c", "exec 3>\"$1\"; cat \"$0\" >&3; echo sent; read -r line",
              scratch("whole"), scratch("slow"));
    child_expect(writer, "sent");
    kill(report->pid, SIGINT);
    child_finish(writer);
    struct result result = child_finish(report);
    assert_string_equal(result.out, "");
    assert_int_equal(result.status, 128 + SIGINT);
}

static void a_monitor_that_nobody_reads_can_be_ended(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, textf("{'heaps':[{'id':'%09000d'}]}", 1));
    assert_int_equal(mkfifo(scratch("pipe"), 0600), 0);
    int reader = open(scratch("pipe"), O_RDONLY | O_NONBLOCK | O_CLOEXEC), unread = 0;
    int capacity = fcntl(reader, F_SETPIPE_SZ, getpagesize());
    struct child *monitor = START(JSON_BATCH, "-o", scratch("pipe"), mock->pid);
    UNTIL(ioctl(reader, FIONREAD, &unread) == 0 && unread > capacity / 2);
    kill(monitor->pid, SIGTERM);
    UNTIL(child_ended(monitor));
    close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_daemon_is_followed),
        TEST(a_helper_that_is_left_running_is_not_waited_for),
        TEST(an_agent_that_ends_on_two_connections_is_heard_once),
        TEST(an_exec_is_followed_by_pid),
        TEST(a_process_whose_main_thread_has_exited_is_watched),
        TEST(an_agent_that_stood_down_is_explained),
        TEST(a_full_disk_does_not_end_the_command),
        TEST(a_closed_pipe_and_a_kill_are_announced),
        TEST(a_command_goes_on_while_the_screen_is_stopped),
        TEST(a_refused_target_leaves_the_output_file_alone),
        TEST(an_interrupted_report_of_a_recording_gives_no_result),
        TEST(a_monitor_that_nobody_reads_can_be_ended),
    };
    return RUN_TESTS(tests);
}

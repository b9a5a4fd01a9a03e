/* Bad input, from the user or from an agent: each gets one clear line and a status. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/mock.h"
#include "tests/support/test.h"

static void assert_refusal(struct result result, int status, const char *words)
{
    assert_contains(result.err, words);
    assert_int_equal(result.status, status);
    assert_int_equal(strncmp(result.err, "gctop: ", 7), 0);
    assert_string_equal(strchr(result.err, '\n'), "\n");
}

static void wrong_usage_is_status_2(void **state UNUSED)
{
    assert_refusal(RUN(GCTOP, "--frob"), 2, "unknown option --frob");
    assert_refusal(RUN(GCTOP, "-b", "-d"), 2, "-d needs a value");
    assert_refusal(RUN(GCTOP, "-b", "-d", "0", "x"), 2, "-d takes seconds");
    assert_refusal(RUN(GCTOP, "-b", "-n", "many", "x"), 2, "a whole number");
    assert_refusal(RUN(GCTOP, "-b", "--format", "xml", "x"), 2, "text, json, csv or folded");
    assert_refusal(RUN(GCTOP, "-b", "--limit", "10001", "x"), 2, "10000");
    assert_refusal(RUN(GCTOP, "-b"), 2, "needs a TARGET");
    assert_refusal(RUN(GCTOP, "-b", "--"), 2, "a command must follow");
    assert_refusal(RUN(GCTOP, "ruby", "app.rb"), 2, "put -- before it");
    assert_refusal(RUN(GCTOP, "--format", "json", "x"), 2, "add -b");
    assert_refusal(RUN(GCTOP, "list", "--deep"), 2, "does not apply");
    assert_refusal(RUN(GCTOP, "run"), 2, "needs a command");
    assert_refusal(RUN(GCTOP, "run", "--agent", "cobol", "--", "true"), 2, "no agent called");
    assert_refusal(RUN(GCTOP, "-b", "--sort", "heaps.colour", mock_start(NULL, "{}")->pid), 2,
                   "heaps has id name heap_bytes");
}

static void help_and_version_go_to_standard_output(void **state UNUSED)
{
    assert_string_equal(RUN(GCTOP, "--version").out, "gctop " GCTOP_VERSION "\n");
    struct result help = RUN(GCTOP, "list", "--help");
    assert_int_equal(help.status, 0);
    assert_contains(help.out, "--format");
    assert_lacks(help.out, "--deep");
}

static void completion_follows_the_option_table(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, "{}");
    assert_contains(RUN(GCTOP, "--complete", "").out, "record\tadd its samples");
    assert_contains(RUN(GCTOP, "--complete", "record", "--").out, "--overwrite\t");
    assert_lacks(RUN(GCTOP, "--complete", "list", "--").out, "--overwrite");
    assert_contains(RUN(GCTOP, "--complete", "-b", "--format", "=", "").out, "json\ncsv\n");
    assert_contains(RUN(GCTOP, "--complete", "run", "--agent", "").out, "native\n");
    assert_string_equal(RUN(GCTOP, "--complete", "-o", "").out, ":files\n");
    assert_string_equal(RUN(GCTOP, "--complete", "run", "--", "x").out, ":command 3\n");
    assert_contains(RUN(GCTOP, "--complete", "-d", "2", "").out, textf("%s\t", mock->pid));
    assert_string_equal(mock_polls(mock), "");
}

static void a_target_that_is_not_there(void **state UNUSED)
{
    struct mock *dead = mock_start(NULL, "{}");
    kill(dead->child->pid, SIGKILL);
    child_finish(dead->child);
    assert_refusal(RUN(GCTOP, "-b", dead->pid), 1, "no such process");
    assert_refusal(RUN(GCTOP, "99999999999999999999"), 1, "no such process");
    assert_refusal(RUN(GCTOP, "-b", dead->socket), 1, "stale socket");
    assert_refusal(RUN(GCTOP, "-b", scratch("absent")), 1, "no such pid, socket or recording");
    assert_refusal(RUN(GCTOP, "-b", scratch("")), 1, "neither a socket nor a recording");
    assert_refusal(RUN(GCTOP, "-b", scratch(textf("%0100d.sock", 1))), 1, "too long");
    assert_refusal(RUN(GCTOP, "-b", "--", scratch("absent")), 127, "cannot run");
    setenv("GCTOP_DIR", scratch(textf("%0100d", 1)), 1);
    assert_refusal(RUN(GCTOP, "run", "--", "true"), 1, "too long");
}

static void a_pid_with_no_agent_gets_a_line_to_paste(void **state UNUSED)
{
    struct child *plain = START("sh", "-c", "printf '<%s>' \"$@\"; echo; read line", "sh",
                                "it's $HOME", "", "two\nlines\033");
    child_expect(plain, "lines");
    struct result result = RUN(GCTOP, "-b", "--agent", "native", child_pid(plain));
    assert_refusal(result, 1, "has no gctop agent");
    setenv("PATH", textf("%s:%s", built("bin"), getenv("PATH")), 1);
    assert_string_equal(RUN("bash", "-c", strstr(result.err, "gctop run -- ")).out,
                        file_text(plain->out_path));
}

static void a_rewritten_title_is_not_offered_as_a_command(void **state UNUSED)
{
    struct child *worker =
        START("bash", "-c", "exec -a 'puma: cluster worker 0' sh -c 'echo ready; read line'");
    child_expect(worker, "ready");
    assert_refusal(RUN(GCTOP, "-b", "--agent", "native", child_pid(worker)), 1,
                   "gctop run -- COMMAND");
}

static void another_user_s_process_is_no_permission(void **state UNUSED)
{
    if (geteuid() != 0)
        skip();
    struct mock *mock = mock_start(NULL, "{}");
    /* By descriptor, as that user may not reach the build folder. */
    const char *as_nobody = "exec setpriv --reuid 65534 --regid 65534 --clear-groups "
                            "/proc/self/fd/9 -b --agent native \"$1\" 9<\"$0\"";
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    assert_refusal(RUN("sh", "-c", as_nobody, GCTOP, mock->pid), 1, "no permission");
    assert_refusal(RUN("sh", "-c", as_nobody, GCTOP, mock->socket), 1, "no permission");
}

static void no_terminal_points_to_batch(void **state UNUSED)
{
    assert_refusal(RUN(GCTOP, mock_start(NULL, "{}")->pid), 1, "-b");
    assert_refusal(RUN(GCTOP, "demo"), 1, "-b");
    assert_refusal(RUN(GCTOP), 1, "-b");
}

/* Under a cap on memory, which a sanitizer's shadow would not fit in. */
static struct child *watch(const char *target)
{
#ifdef __SANITIZE_ADDRESS__
    return START(GCTOP, "-b", "-n3", "-d0.01", target);
#else
    return START("prlimit", "--as=268435456", GCTOP, "-b", "-n3", "-d0.01", target);
#endif
}

static void assert_faulty(const char *hello, const char *snapshot, const char *words)
{
    assert_refusal(child_finish(watch(mock_start(hello, snapshot)->socket)), 1, words);
}

static char *repeated(const char *piece, size_t count)
{
    char *text = test_defer(free, malloc(strlen(piece) * count + 1)), *end = text;
    while (count--)
        end = stpcpy(end, piece);
    return text;
}

static void a_peer_that_is_no_agent_of_ours(void **state UNUSED)
{
    assert_faulty("SSH-2.0-OpenSSH\033[2J", "{}", "not a gctop agent");
    assert_faulty("{'status':'ok'}", "{}", "not a gctop agent");
    assert_refusal(child_finish(watch(mock_start("{'gctop':1,'pid':1}", "{}")->pid)), 1,
                   "speaks for another process");
    assert_faulty("{'gctop':2}", "{}", "upgrade gctop");
    assert_faulty("{'gctop':1,'error':'go away'}", "{}", "refused: go away");
}

static void an_agent_that_lies_about_types(void **state UNUSED)
{
    assert_faulty(NULL, "{'gc':{'count':", "not a JSON object");
    assert_faulty(NULL, "{'gc':{'count':'many'}}", "gc.count that is not a number");
    assert_faulty(NULL, "{'gc':{'pause_hist':[-1]}}", "pause_hist");
    assert_faulty(NULL, "{'heaps':{'id':'a'}}", "heaps that is not an array");
    assert_faulty(NULL, "{'heaps':[7]}", "not an object");
    assert_faulty(NULL, "{'locks':[{'id':'a'}]}", "locks with no class");
    assert_faulty(NULL, "{'heaps':[{'id':'\xff'}]}", "not a JSON object");
    assert_faulty(NULL, "{'pid':1}", "changed its pid");
}

static void an_agent_that_sends_too_much(void **state UNUSED)
{
    assert_faulty(NULL, textf("{'a':'%s'}", repeated("0123456789abcdef", 1 << 20)), "16 MiB");
    assert_faulty(NULL, textf("{'heaps':[%s{}]}", repeated("{'id':'x'},", 1000000)),
                  "too many rows");
    assert_faulty(NULL, textf("{'heaps':[%s{}]}", repeated("{'id':'x'},", 60000)),
                  "more than 50000 rows");
    assert_faulty(NULL, textf("{'a':%s}", repeated("[", 100000)), "depth");
}

static void dribble(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch("dribble"));
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        return;
    puts("listening");
    for (int fd = accept(listener, NULL, NULL); write(fd, "{", 1) == 1;)
        usleep(100000);
}

static void an_agent_that_hangs_dribbles_or_is_stopped(void **state UNUSED)
{
    struct mock *stopped = mock_start(NULL, "{}");
    kill(stopped->child->pid, SIGSTOP);
    child_expect(child_fork(dribble), "listening");
    struct child *monitors[] = {watch(mock_start(NULL, "")->pid), watch(scratch("dribble")),
                                watch(stopped->pid)};
    assert_refusal(child_finish(monitors[0]), 1, "no whole answer");
    assert_refusal(child_finish(monitors[1]), 1, "no hello");
    assert_refusal(child_finish(monitors[2]), 1, "is stopped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(wrong_usage_is_status_2),
        TEST(help_and_version_go_to_standard_output),
        TEST(completion_follows_the_option_table),
        TEST(a_target_that_is_not_there),
        TEST(a_pid_with_no_agent_gets_a_line_to_paste),
        TEST(a_rewritten_title_is_not_offered_as_a_command),
        TEST(another_user_s_process_is_no_permission),
        TEST(no_terminal_points_to_batch),
        TEST(a_peer_that_is_no_agent_of_ours),
        TEST(an_agent_that_lies_about_types),
        TEST(an_agent_that_sends_too_much),
        TEST(an_agent_that_hangs_dribbles_or_is_stopped),
    };
    return RUN_TESTS(tests);
}

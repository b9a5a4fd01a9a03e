/* The picker, commands that the screen starts, and targets that end or come back. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/host.h"
#include "tests/support/toy.h"

static const char *self;

/* A master with three workers, of which the second is stuck on a lock. */
static int server(void)
{
    char name[32] = "master";
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i <= 3 && *name == 'm'; i++)
        if (fork() == 0)
            snprintf(name, sizeof name, "worker %d", i);
    gctop_serve("test", "1", name);
    gctop_lock *lock = gctop_lock_add("pool", NULL, NULL);
    gctop_wait wait;
    if (strcmp(name, "worker 2") == 0)
        gctop_wait_begin(&wait, lock, "stuck.c:1");
    printf("\033[1m%s is %d\033[0m\n", name, getpid());
    return pause();
}

static void the_picker_nests_workers_and_sorts_the_sick_one_first(void **state UNUSED)
{
    START(self, "server");
    struct term *term = TERM(100, 24, "-d", "0.2", "--filter", "test");
    SEE(term, "└ worker 3");
    SEE_BELOW(term, " master ", "└ worker 1");
    term_type(term, "L");
    SEE_BELOW(term, " master ", "└ worker 2");
    term_type(term, "/\025worker 2\r");
    UNTIL(strstr(term_selection(term), "worker 2"));
    term_type(term, "\r");
    SEE(term, "test 1  worker 2");
    term_type(term, "/\025\r");
    SEE(term, "stuck.c:1");
    term_type(term, ESC);
    SEE(term, "runtimes on this machine");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void the_picker_switches_nothing_on(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = TERM(100, 24, "-d", "0.1", "--deep", "--filter", "shop");
    UNTIL(strstr(term_line(term, " shop "), "7.2  3.0ms   1.0M   41.0"));
    assert_contains(mock_polls(mock), "\"passive\":true");
    assert_lacks(mock_polls(mock), "deep");
    kill(mock->child->pid, SIGKILL);
    SEE_NO(term, " toy ");
}

static void the_picker_says_how_to_reach_a_runtime_with_no_agent(void **state UNUSED)
{
    assert_int_equal(RUN("cp", "/bin/sh", scratch("ruby")).status, 0);
    assert_int_equal(RUN("cp", "/bin/sh", scratch("beam.smp")).status, 0);
    START(scratch("ruby"), "-c", "read line");
    START(scratch("beam.smp"), "-c", "read line");
    struct term *term = TERM(160, 24, "-d", "0.1", "--filter", scratch(""));
    UNTIL(strstr(term_line(term, "beam.smp -c"), "Enter to attach"));
    UNTIL(strstr(term_selection(term), "Enter to open"));
    term_type(term, "\r");
    SEE(term, "outside");
}

static void the_picker_names_a_node_that_has_no_agent(void **state UNUSED)
{
    const char *node = textf("shop%d@localhost", getpid());
    assert_int_equal(RUN("cp", "/bin/sh", scratch("beam.smp")).status, 0);
    START(scratch("beam.smp"), "-c", "read line", "-sname", node);
    struct term *term = TERM(80, 24, "-d", "0.1", "--filter", node);
    UNTIL(strstr(term_selection(term), "Enter to attach"));
    assert_contains(term_selection(term), textf("erlang  %s ", node));
}

static void an_empty_picker_says_how_to_start(void **state UNUSED)
{
    if (geteuid() != 0)
        skip();
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    struct term *term = term_start(
        80, 24, true, ARGV("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", GCTOP));
    SEE(term, "No runtime is running here");
    SEE(term, "gctop demo");
}

static void a_tree_opens_on_its_picker_and_quitting_ends_all_of_it(void **state UNUSED)
{
    struct term *term = TERM(100, 24, "-d", "0.1", "--", self, "server");
    SEE(term, "the command's processes");
    SEE(term, "4 of 4");
    term_type(term, "\r7");
    SEE(term, " worker 3 is ");
    const char *stat =
        textf("/proc/%ld/stat",
              strtol(term_line(term, " worker 3 is ") + strlen(" worker 3 is "), NULL, 10));
    assert_contains(file_text(stat), ") S ");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
    assert_lacks(file_text(stat), ") S ");
}

static void a_command_that_is_slow_to_end_is_killed_only_on_request(void **state UNUSED)
{
    struct term *term =
        TERM(80, 24, "--", "sh", "-c",
             "trap 'echo flushing' TERM; echo \"shell is $$\"; while :; do sleep 0.05; done");
    UNTIL((term_type(term, "7"), term_y(term, "shell is ") >= 0));
    const char *stat = textf("/proc/%ld/stat",
                             strtol(term_line(term, "shell is ") + strlen(" shell is "), NULL, 10));
    term_type(term, "q");
    SEE(term, "flushing");
    SEE(term, "Waiting for it to end");
    SEE(term, "Kill it?");
    assert_contains(file_text(stat), "(sh) ");
    term_type(term, "nqy");
    assert_int_equal(term_finish(term), 0);
    assert_lacks(file_text(stat), ") S ");
}

static void open_a_member_and_go_back(struct term *term, long pid)
{
    SEE(term, "─ 9 Processes");
    SEE(term, "stuck.c:1");
    term_type(term, textf("9/%ld\r", pid));
    SEE(term, " 1 of ");
    term_type(term, "\r");
    SEE(term, "test 1  worker 2");
    SEE(term, "stuck.c:1");
    SEE_NO(term, "9 Service");
    term_type(term, ESC);
    SEE(term, "─ 9 Processes");
}

static void a_parent_with_workers_opens_as_one_service_live_and_recorded(void **state UNUSED)
{
    struct child *master = START(self, "server");
    for (int i = 0; i < 4; i++)
        child_expect(master, " is ");
    long pid = strtol(strstr(file_text(master->out_path), "worker 2 is ") + strlen("worker 2 is "),
                      NULL, 10);
    open_a_member_and_go_back(TERM(100, 24, "-d", "0.1", child_pid(master)), pid);

    const char *path = scratch("tree.zst");
    struct child *recorder =
        START(GCTOP, "record", "--tree", "-d", "0.1", "-o", path, child_pid(master));
    UNTIL(strstr(RUN(GCTOP, "-b", path).out, "stuck.c:1"));
    kill(recorder->pid, SIGINT);
    child_finish(recorder);
    struct term *term = TERM(100, 24, "-d", "60", path);
    SEE(term, "t time");
    term_type(term, "t100%\r");
    open_a_member_and_go_back(term, pid);
}

static int job(void)
{
    gctop_heap_set(gctop_heap_add("1", "leftover"), GCTOP_HEAP_BYTES, 1);
    host_serve();
    return 3;
}

static void a_command_that_ends_leaves_its_final_figures_and_its_status(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "--", self, "job");
    SEE(term, "The command ended with status 3. These are its final figures.");
    SEE(term, "leftover");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 3);

    term = TERM(80, 24, "--", scratch("absent"));
    assert_int_equal(term_finish(term), 127);
    SEE(term, "cannot run");
}

static void it_keeps_the_last_figures_and_reconnects_to_the_same_path(void **state UNUSED)
{
    struct mock *first = mock_start(TOY_HELLO, TOY),
                *second = mock_start(NULL, "{'heaps':[{'id':'1','name':'reborn'}]}");
    struct term *term = TERM(80, 24, "-d", "0.1", first->socket);
    SEE(term, "largest");
    kill(first->child->pid, SIGKILL);
    SEE(term, "ENDED");
    SEE(term, "no final snapshot");
    SEE(term, "largest");
    assert_int_equal(rename(second->socket, first->socket), 0);
    SEE(term, "reborn");
    SEE(term, "live 0.1s");
}

static void a_fault_before_the_first_sample_is_one_line_on_a_restored_terminal(void **state UNUSED)
{
    struct term *term = TERM(120, 24, mock_start("{'gctop':9}", "{}")->pid);
    assert_int_equal(term_finish(term), 1);
    SEE(term, "upgrade gctop");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_picker_nests_workers_and_sorts_the_sick_one_first),
        TEST(the_picker_switches_nothing_on),
        TEST(the_picker_says_how_to_reach_a_runtime_with_no_agent),
        TEST(the_picker_names_a_node_that_has_no_agent),
        TEST(an_empty_picker_says_how_to_start),
        TEST(a_tree_opens_on_its_picker_and_quitting_ends_all_of_it),
        TEST(a_parent_with_workers_opens_as_one_service_live_and_recorded),
        TEST(a_command_that_is_slow_to_end_is_killed_only_on_request),
        TEST(a_command_that_ends_leaves_its_final_figures_and_its_status),
        TEST(it_keeps_the_last_figures_and_reconnects_to_the_same_path),
        TEST(a_fault_before_the_first_sample_is_one_line_on_a_restored_terminal),
    };
    self = argv[0];
    if (argc > 1)
        return strcmp(argv[1], "job") == 0 ? job() : server();
    return RUN_TESTS(tests);
}

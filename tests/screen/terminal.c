/* The faults that other monitors have shipped, and terminals of every sort. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tests/support/toy.h"

static void it_ends_when_the_terminal_goes_with_or_without_sighup(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    for (int controlling = 0; controlling <= 1; controlling++) {
        struct term *term = term_start(80, 24, controlling, ARGV(GCTOP, "-d", "60", mock->pid));
        SEE(term, "largest");
        term_hang_up(term);
        UNTIL(child_ended(term->child));
        assert_int_equal(term->child->status, 0);
    }
}

static void the_terminal_is_restored_after_any_signal(void **state UNUSED)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGSEGV, SIGABRT};
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct term *term = toy_watch(mock, 80, 24);
        assert_true(term->alternate && term->mouse && !term_is_restored(term));
        kill(term->child->pid, signals[i]);
        assert_int_equal(term_finish(term), i < 3 ? 0 : 128 + signals[i]);
    }
}

static void visit_help(struct term *term)
{
    term_type(term, "?");
    SEE_NO(term, "largest");
    term_type(term, "?");
    SEE(term, "largest");
}

static long count_writes(pid_t pid)
{
    const char *counters = file_text(textf("/proc/%d/io", pid));
    assert_contains(counters, "syscw:");
    return strtol(strstr(counters, "syscw:") + strlen("syscw:"), NULL, 10);
}

/* Over SSH each write is a packet, and a frame in pieces flickers. */
static void a_frame_is_not_written_in_pieces(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "60", mock_start(TOY_HELLO, TOY)->pid);
    SEE(term, "largest");
    long before = count_writes(term->child->pid);
    visit_help(term);
    assert_in_range(count_writes(term->child->pid) - before, 1, 15);
}

static bool is_stopped(pid_t pid)
{
    return strstr(file_text(textf("/proc/%d/stat", pid)), ") T ");
}

static void an_outside_sigtstp_gives_the_terminal_back_until_sigcont(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    kill(term->child->pid, SIGTSTP);
    UNTIL(is_stopped(term->child->pid) && term_is_restored(term));
    kill(term->child->pid, SIGCONT);
    SEE(term, "largest");
    UNTIL((term_text(term), term->mouse));
    term_type(term, "\003");
    assert_int_equal(term_finish(term), 0);
}

static void ctrl_z_suspends_under_a_shell_and_ctrl_l_redraws(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term =
        term_start(80, 24, true,
                   ARGV("sh", "-mc", "\"$0\" -d 60 $1; echo back in the shell; read line; fg",
                        GCTOP, mock->pid));
    SEE(term, "largest");
    term_type(term, "\032");
    SEE(term, "back in the shell");
    assert_true(term_is_restored(term));
    term_type(term, "\n");
    SEE(term, "largest");
    /* Coming back draws the screen afresh once more, which would wipe the noise too early. */
    visit_help(term);
    dprintf(term->slave, "\033[H\033[2Jnoise");
    SEE(term, "noise");
    term_type(term, "\f");
    SEE(term, "largest");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void every_view_survives_every_size(void **state UNUSED)
{
    static const char *const views[] = {"1", "2\r", "3",  "4\r", "5",  "6",
                                        "8", "?",   "2s", "2C",  "1/x"};
    static const int sizes[][2] = {{1, 1},   {60, 15},  {2, 40}, {300, 1},
                                   {61, 16}, {700, 90}, {80, 24}};
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    for (size_t view = 0; view < sizeof views / sizeof *views; view++) {
        term_type(term, views[view]);
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            size_t before = term->byte_count;
            term_resize(term, sizes[i][0], sizes[i][1]);
            UNTIL((term_y(term, ""), term->byte_count > before));
        }
    }
    term_type(term, "\rq");
    assert_int_equal(term_finish(term), 0);
}

static void strange_names_keep_the_columns_and_reach_no_terminal(void **state UNUSED)
{
    struct term *term = toy_watch(
        mock_start(TOY_HELLO,
                   TOY_WITH("'heaps':[{'id':'1','name':'"
                            "日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語日本"
                            "語日本語','heap_bytes':901},"
                            "{'id':'2','name':'\\u0301cafe\\u0301 "
                            "\\ud83d\\ude00','heap_bytes':902},{'id':'3','name':'\\u001b]0;"
                            "owned\\u0007\\u009b2J\\u202e\\t\\n','heap_bytes':903},"
                            "{'id':'4','name':'huge','heap_bytes':9223372036854775807}]")),
        80, 24);
    term_type(term, "2");
    SEE(term, "?]0;owned??2J???");
    SEE(term, "901B");
    assert_contains(term_line(term, "901B"), "…");
    int x = term_x(term, "901B");
    assert_int_equal(term_x(term, "902B"), x);
    assert_int_equal(term_x(term, "903B"), x);
    assert_string_equal(term_line(term, "huge") + x, "8.0E");
    assert_lacks(term->bytes, "\033]0;owned");
}

static void a_counter_that_resets_shows_no_rate(void **state UNUSED)
{
    struct mock *mock =
        mock_start(NULL, "{'heaps':[{'id':'1','name':'worker','gc_count':900000}]}");
    struct term *term = TERM(80, 24, "-d", "60", mock->pid);
    SEE(term, "worker   900k      -");
    mock_say(mock, "{'heaps':[{'id':'1','name':'worker','gc_count':3}]}");
    term_type(term, "M");
    SEE(term, "worker      3      -");
}

static void the_screen_lives_on_while_the_target_is_stopped(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = toy_watch(mock, 80, 24);
    kill(mock->child->pid, SIGSTOP);
    SEE(term, "NO ANSWER");
    SEE(term, "stopped by a signal");
    term_type(term, "5");
    SEE(term, "patient");
    kill(mock->child->pid, SIGCONT);
    SEE(term, "live 0.1s");
}

static void colours_keep_the_terminal_s_background_and_no_color_has_none(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = toy_watch(mock, 80, 24);
    VTermScreenCell title = term_cell(term, 1, 0);
    assert_false(VTERM_COLOR_IS_DEFAULT_FG(&title.fg));
    assert_lacks(term->bytes, "48;5;");
    setenv("NO_COLOR", "1", 1);
    term = toy_watch(mock, 80, 24);
    SEE(term, "q quit");
    assert_lacks(term->bytes, "38;5;");
    assert_contains(term_selection(term), "largest");
}

static void assert_plain_ascii(struct term *term)
{
    SEE(term, "7.2%");
    SEE(term, "HEAPv");
    term_type(term, "4");
    SEE(term, "WAITS 1us~1s");
    term_type(term, "3");
    SEE(term, "Pauses by length");
    for (const char *at = term->bytes; *at; at++)
        assert_false(*at & 0x80);
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void ascii_the_c_locale_and_a_vt100_work(void **state UNUSED)
{
    struct mock *mock =
        mock_start(TOY_HELLO, TOY_WITH("'heaps':[{'id':'1','name':'né','heap_bytes':1}]"));
    assert_plain_ascii(TERM(80, 24, "--ascii", "-d0.1", mock->pid));
    setenv("LC_ALL", "C", 1);
    assert_plain_ascii(TERM(80, 24, "-d0.1", mock->pid));
    setenv("TEST_TERM", "vt100", 1);
    assert_plain_ascii(TERM(80, 24, "-d0.1", mock->pid));
    setenv("TEST_TERM", "dumb", 1);
    struct term *term = TERM(80, 24, mock->pid);
    assert_int_equal(term_finish(term), 1);
    SEE(term, "cannot draw on TERM=dumb");
}

static void write_settings(const char *text)
{
    assert_int_equal(RUN("mkdir", "-p", scratch("gctop")).status, 0);
    file_write(scratch("gctop/config"), text);
}

static void settings_are_read_as_people_type_them(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    write_settings("\xef\xbb\xbf# mine\r\n\r\nInterval = 0.2s # fast\r\n  SORT: toy.mail,\xc2\xa0"
                   "locks.wait_ns\r\ncolors = \"None\"\r\n"
                   "mouse = off\r\r[Columns]\r\nheaps = name, toy.mail");
    struct term *term = TERM(80, 24, mock->pid);
    SEE(term, "live 0.2s");
    SEE(term, " ID NAME      MAIL▼\n 1  middling      9\n");
    SEE_BELOW(term, "WAIT▼", " calm ");
    assert_false(term->mouse);
    assert_lacks(term->bytes, "38;5;");
    term = TERM(80, 24, "-d", "0.5", mock->pid);
    SEE(term, "live 0.5s");
}

static void a_bad_setting_is_named_with_its_line(void **state UNUSED)
{
    static const char *const cases[][2] = {
        {"\n\ninterval = soon\n", "line 3: interval takes seconds"},
        {"# a\nspeed = 2\n", "line 2: speed is no setting"},
        {"mouse = yes\njust words\n", "line 2: expected NAME = VALUE"},
        {"[columns]\nlocks = colour\n", "line 2: locks has no column \"colour\""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_settings(cases[i][0]);
        struct term *term = TERM(200, 24, "demo");
        assert_int_equal(term_finish(term), 2);
        SEE(term, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_ends_when_the_terminal_goes_with_or_without_sighup),
        TEST(the_terminal_is_restored_after_any_signal),
        TEST(a_frame_is_not_written_in_pieces),
        TEST(an_outside_sigtstp_gives_the_terminal_back_until_sigcont),
        TEST(ctrl_z_suspends_under_a_shell_and_ctrl_l_redraws),
        TEST(every_view_survives_every_size),
        TEST(strange_names_keep_the_columns_and_reach_no_terminal),
        TEST(a_counter_that_resets_shows_no_rate),
        TEST(the_screen_lives_on_while_the_target_is_stopped),
        TEST(colours_keep_the_terminal_s_background_and_no_color_has_none),
        TEST(ascii_the_c_locale_and_a_vt100_work),
        TEST(settings_are_read_as_people_type_them),
        TEST(a_bad_setting_is_named_with_its_line),
    };
    return RUN_TESTS(tests);
}

/* Choosing what a table shows: its sort, its columns, its filter and its grouping. */
#include <string.h>

#include "tests/support/toy.h"

#define F2 "\033OQ"
#define F3 "\033OR"
#define F6 "\033[17~"
#define RIGHT "\033OC"
#define LEFT "\033OD"

static struct term *open_toy(void)
{
    return toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
}

static void f6_and_f2_choose_the_sort_and_the_columns_from_a_list(void **state UNUSED)
{
    struct term *term = open_toy();
    term_type(term, "2" F6);
    UNTIL(strstr(term_selection(term), "▼ HEAP"));
    term_type(term, "G");
    UNTIL(strstr(term_selection(term), "Letters waiting"));
    term_type(term, "\r");
    SEE_BELOW(term, "MAIL▼", "middling");

    term_type(term, F2);
    SEE(term, "[x] GCs");
    term_click(term, 0, 5, term_y(term, "[x] GCs"));
    SEE(term, "[ ] GCs");
    SEE(term, "heaps = id name heap_bytes gc_count_per_s toy.mail");
    term_type(term, ESC);
    SEE(term, " ID NAME       HEAP   GC/s  MAIL▼\n");
}

static void a_filter_takes_alternatives_and_exclusions_for_one_table(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = toy_watch(mock, 80, 24);
    term_type(term, "/larg|SMALL\r");
    SEE(term, "2 of 3 match");
    SEE_BELOW(term, "largest", "smallest");
    SEE(term, " busy ");
    UNTIL(strstr(mock_polls(mock), "\"filter\":\"SMALL\""));
    term_type(term, "/\025!larg\r");
    SEE_BELOW(term, "HEAP▼", "middling");
    SEE(term, "smallest");
    assert_lacks(mock_polls(mock), "!larg");
    term_type(term, ESC);
    SEE(term, "largest");

    term = TERM(80, 24, "--filter", "larg|small", mock->pid);
    SEE(term, "nothing matches the filter");
}

static void f3_moves_to_a_row_and_hides_none(void **state UNUSED)
{
    struct term *term = open_toy();
    term_type(term, "2" F3 "est");
    UNTIL(strstr(term_selection(term), "largest"));
    term_type(term, F3);
    UNTIL(strstr(term_selection(term), "smallest"));
    SEE(term, "middling");
    term_type(term, "x");
    SEE(term, "None of the 3 rows");
}

static void right_shows_the_columns_that_do_not_fit(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    term_type(term, "4");
    SEE(term, "app.c:7");
    assert_lacks(term_text(term), "INSTANCES");
    term_type(term, RIGHT);
    SEE_BELOW(term, "<LOCK INSTANCES", " busy         2 ");
    term_type(term, LEFT LEFT);
    SEE(term, "no more columns");
    SEE(term, "app.c:7");
}

static void a_key_that_does_nothing_says_so_and_is_not_offered(void **state UNUSED)
{
    struct term *term = TERM(160, 24, mock_start(NULL, "{'locks':[{'class':'m','id':'1'}]}")->pid);
    SEE(term, "L locks");
    SEE(term, "q quit");
    assert_lacks(term_text(term), "M heap");
    assert_lacks(term_text(term), "D deep");
    assert_lacks(term_text(term), "3 GC");
    term_type(term, "B");
    SEE(term, "That key does nothing here");
    term_type(term, "6s");
    SEE(term, "That key is for a table");
}

static void c_adds_up_heaps_and_a_runtime_has_keys_of_its_own(void **state UNUSED)
{
    struct mock *mock = mock_start(
        "{'gctop':1,'runtime':'erlang','pid':$,'groupings':{'heaps':['name','application']},'"
        "columns':["
        "{'table':'heaps','key':'beam.mailbox','label':'MSGQ','priority':1},"
        "{'table':'heaps','key':'beam.reductions','label':'REDS','type':'counter','priority':2}]}",
        "{'uptime_ns':@1000000000,'heaps':[{'id':'1','name':'big','heap_bytes':99,'beam.mailbox':0,"
        "'beam.reductions':@1},"
        "{'id':'2','name':'behind','heap_bytes':9,'beam.mailbox':70,'beam.reductions':@2},"
        "{'id':'3','name':'busy','heap_bytes':1,'beam.mailbox':1,'beam.reductions':@900}],"
        "'heaps_by_name':[{'id':'worker:init/"
        "1','members':40}],'heaps_by_application':[{'id':'shop_app','members':3}]}");
    struct term *term = TERM(120, 30, "-d", "0.1", mock->pid);
    SEE(term, "B backlog");
    term_type(term, "B");
    SEE_BELOW(term, "MSGQ▼", "behind");
    term_type(term, "W");
    SEE_BELOW(term, "REDS/s▼", "busy");
    term_type(term, "\r");
    UNTIL(strstr(term_line(term, "─ MSGQ "), "─ REDS/s "));
    term_type(term, "2c");
    SEE(term, "worker:init/1");
    UNTIL(strstr(mock_polls(mock), "\"group\":\"name\""));
    term_type(term, "c");
    SEE(term, "shop_app");
    term_type(term, "c");
    SEE(term, "behind");
}

static void one_busy_moment_does_not_lift_a_row_and_quiet_locks_give_way(void **state UNUSED)
{
    const char *lines = "{\"gctop_recording\":1}\n{\"target\":1,\"hello\":{\"gctop\":1}}\n";
    for (int second = 1; second <= 6; second++)
        lines =
            textf("%s{\"target\":1,\"time\":\"2030-01-01T10:00:0%d.000Z\",\"uptime_ns\":%"
                  "d000000000,\"locks\":["
                  "{\"class\":\"steady\",\"id\":\"1\",\"wait_ns\":%d00000000},{\"class\":\"spiky\","
                  "\"id\":\"1\",\"wait_ns\":%d},"
                  "{\"class\":\"q1\",\"id\":\"1\",\"tries\":9,\"collisions\":0},{\"class\":\"q2\","
                  "\"id\":\"1\",\"tries\":8,\"collisions\":0}]}\n",
                  lines, second, second, 5 * second, second < 6 ? 1 : 700000001);
    file_write(scratch("spike.jsonl"), lines);
    struct term *term = TERM(80, 24, "-d", "60", scratch("spike.jsonl"));
    SEE(term, "replay");
    term_type(term, "Lt100%\r");
    UNTIL(strstr(term_line(term, " spiky "), " 70.0"));
    SEE_BELOW(term, " steady ", " spiky ");
    SEE(term, "1 more were never contended");
    assert_lacks(term_text(term), "q2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(f6_and_f2_choose_the_sort_and_the_columns_from_a_list),
        TEST(a_filter_takes_alternatives_and_exclusions_for_one_table),
        TEST(f3_moves_to_a_row_and_hides_none),
        TEST(right_shows_the_columns_that_do_not_fit),
        TEST(a_key_that_does_nothing_says_so_and_is_not_offered),
        TEST(c_adds_up_heaps_and_a_runtime_has_keys_of_its_own),
        TEST(one_busy_moment_does_not_lift_a_row_and_quiet_locks_give_way),
    };
    return RUN_TESTS(tests);
}

/* What the panes show, and what the keys and the mouse do to them. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/toy.h"

static void the_overview_at_80x24(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = toy_watch(mock, 80, 24);
    assert_contains(term_line(term, "toy 2"), textf(" toy 2  shop  pid %s  up ", mock->pid));
    assert_contains(term_line(term, "toy 2"), "live 0.1s");
    term_type(term, "z ");
    term_type(term, "j");
    SEE(term, "PAUSED");
    SEE(term, "─ 2 Heaps ──────────────────────────────────────────────────────────────────────\n"
              " ID NAME      HEAP▼    GCs   GC/s   MAIL\n"
              " 2  largest    1.0M      0      1      0\n"
              " 1  middling   2.0K      0     30      9\n"
              " 3  smallest    10B      0      2      4\n");
    assert_contains(term_line(term, " Locks "), "41.0%");
    assert_contains(term_line(term, "─ 3 GC"), "Phases");
    assert_contains(term_line(term, "─ 4 Locks"), "by class");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
    assert_false(child_ended(mock->child));
}

static void the_demo_moves_and_m_l_and_t_bring_the_worst_to_the_top(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "demo", "-d", "0.2");
    SEE(term, "cart_cache");
    SEE(term, "heap full");
    SEE(term, "mark ");
    static const char *const moving[] = {"order_router", "minor heap full", "│ sweep",
                                         "run_queue "};
    for (size_t i = 0; i < 4; i++) {
        const char *before = term_line(term, moving[i]);
        UNTIL(strcmp(term_line(term, moving[i]), before) != 0);
    }
    term_type(term, "RM");
    SEE_BELOW(term, "HEAP▼", "cart_cache");
    term_type(term, "T");
    SEE_BELOW(term, "TIME▼", "minor heap full");
    term_type(term, "7");
    SEE(term, "sale on");
    term_type(term, "L");
    SEE_BELOW(term, "WAIT%▼", "inventory");
    term_type(term, "MD");
    SEE(term, "DELAY");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void every_column_sorts_both_ways(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    static const char *const steps[][3] = {
        {">", "GCs▼", "middling"},  {">", "GC/s▼", "middling"}, {"R", "GC/s▲", "largest"},
        {">", "MAIL▼", "middling"}, {">", "ID▲", "middling"},   {">", "NAME▲", "largest"},
        {"R", "NAME▼", "smallest"}, {"<", "ID▲", "middling"},   {"M", "HEAP▼", "largest"}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        term_type(term, steps[i][0]);
        SEE_BELOW(term, steps[i][1], steps[i][2]);
    }
}

static void locks_show_what_lcnt_shows_by_class_instance_and_owner(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 120, 24);
    term_type(term, "L");
    SEE(term, " LOCK INSTANCES  TRIES  TRY/s BLOCKED BLOCKED/s BLOCKED%   WAIT WAIT%▼ AVG-WAIT%");
    SEE_BELOW(term, "WAIT%▼", " busy         2 ");
    assert_contains(term_line(term, " busy "), "    3.0 ");
    assert_contains(term_line(term, " busy "), " 41.0      41.0       1   ▃   ▇");
    term_type(term, "c");
    SEE_BELOW(term, "WAIT%▼", " busy one");
    term_type(term, "c");
    SEE(term, "by owner");
    SEE_BELOW(term, "WAIT%▼", " bo ");
}

static void the_gc_pane_has_reasons_phases_a_timeline_and_a_histogram(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 160, 48);
    term_type(term, "3");
    SEE(term, "Recent collections");
    SEE(term, "Longest pause of each sample");
    SEE_BELOW(term, "TIME▼", "major full");
    assert_contains(term_line(term, "marking"), "concurrent");
    assert_contains(term_line(term, "sweeping"), "55.6 ███");
    assert_contains(term_line(term, "Phases"), ", concurrent ");
    assert_contains(term_line(term, "Pauses by length"), "p50 ≤1.0ms  p90 ≤1.0ms  p99 ≤3.0ms");
    assert_contains(term_line(term, " now "), "524µs  1.0ms  2.1ms");
    SEE(term, "3.0ms│");
}

static void the_selection_follows_its_row_and_a_dead_row_lingers(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = toy_watch(mock, 80, 24);
    term_type(term, "2" DOWN DOWN);
    UNTIL(strstr(term_selection(term), "smallest"));
    term_type(term, "R");
    SEE_BELOW(term, "HEAP▲", "smallest");
    assert_contains(term_selection(term), "smallest");
    mock_say(mock, TOY_WITH("'heaps':[{'id':'3','name':'smallest','heap_bytes':9999999},{'id':'2','"
                            "name':'largest','heap_bytes':5}]"));
    SEE(term, " gone");
    assert_contains(term_line(term, " gone"), "middling");
    assert_contains(term_selection(term), "smallest");
    SEE_NO(term, "middling");
    term_type(term, "g");
    UNTIL(strstr(term_selection(term), "largest"));
}

static void scrolling_and_filtering_reach_the_whole_population(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "demo", "--processes", "5000");
    SEE(term, "of 5,000");
    term_type(term, "2");
    term_type(term, "G");
    SEE(term, "top 2000 of 5,000");
    term_type(term, "/4998");
    SEE(term, "1 of 5,000 match");
    SEE(term, " 4998 customer");
    term_type(term, "x\r");
    SEE(term, "nothing matches the filter");
    term_type(term, ESC);
    SEE(term, "customer");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void details_of_a_heap_a_reason_and_a_lock(void **state UNUSED)
{
    struct mock *mock = mock_start(
        TOY_HELLO,
        TOY_WITH(
            TOY_HEAPS
            ",'detail':{'table':'heaps','id':'2','fields':{'knob':'233'},'stack':['main:12']}"));
    struct term *term = toy_watch(mock, 120, 60);
    term_type(term, "M\r");
    SEE(term, "Heaps: 2");
    SEE(term, "knob  233");
    SEE(term, "main:12");
    SEE(term, "1.0M│");
    assert_contains(term_line(term, "─ HEAP "), "─ GC/s ");
    UNTIL(strstr(mock_polls(mock), "\"detail\":{\"table\":\"heaps\",\"id\":\"2\"}"));

    term_type(term, "T\r");
    SEE(term, "It ran out of room.");
    SEE(term, "Its recent collections");

    term_type(term, "L\r");
    SEE(term, "Instances");
    SEE(term, "app.c:7");
    SEE(term, "p50 ≤2.1ms");
    SEE(term, "4.1µs");
    SEE_BELOW(term, "WAITING ON", "patient");
    assert_contains(term_line(term, " busy one "), "hog");
    term_type(term, ESC);
    SEE(term, "by class");
}

static void a_lock_s_detail_lists_its_own_waiters_alone(void **state UNUSED)
{
    struct term *term = TERM(
        120, 40, "--group", "instance",
        mock_start(
            NULL,
            "{'locks':[{'class':'Mutex','id':'#1','wait_ns':9},{'class':'Mutex','id':'#12','wait_"
            "ns':1}],"
            "'threads':[{'id':'1','name':'by name','waiting_on':'Mutex #1'},"
            "{'id':'2','name':'longer id','waiting_on':'Mutex #12'},"
            "{'id':'3','name':'longer class','waiting_on':'MutexPool #1'},"
            "{'id':'4','name':'by identity','waiting_on':'db','lock_class':'Mutex','lock_id':'#1'},"
            "{'id':'5','name':'namesake','waiting_on':'Mutex "
            "#1','lock_class':'Mutex','lock_id':'#7'}]}")
            ->pid);
    SEE(term, "Mutex #12");
    term_type(term, "4\r");
    SEE(term, "Locks: Mutex #1 ");
    SEE(term, "by name");
    SEE(term, "by identity");
    SEE_NO(term, "longer");
    SEE_NO(term, "namesake");
}

static void an_agent_s_own_table_shows_and_sorts_in_the_pane_that_it_names(void **state UNUSED)
{
    struct mock *mock = mock_start(
        "{'gctop':1,'runtime':'toy','pid':$,'tables':[{'name':'toy_queues','title':'Toy "
        "queues','pane':'heaps'}],"
        "'columns':[{'table':'toy_queues','key':'toy.depth','label':'DEPTH'}]}",
        TOY_WITH(TOY_HEAPS
                 ",'toy_queues':[{'id':'inbox','toy.depth':3},{'id':'outbox','toy.depth':70}]"));
    struct term *term = toy_watch(mock, 80, 24);
    assert_lacks(term_text(term), "Toy queues");
    term_type(term, "2");
    SEE(term, "Toy queues");
    SEE_BELOW(term, "DEPTH", "outbox");
    term_type(term, "\tR");
    SEE_BELOW(term, "DEPTH", "inbox");
    term_type(term, "\r");
    SEE(term, "Toy queues: inbox");
}

static void z_counts_from_now_and_then_from_the_start(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    term_type(term, "4z");
    SEE(term, " calm      0      0       0        -      0");
    assert_contains(term_line(term, "toy 2"), "since ");
    term_type(term, "z");
    SEE(term, " calm   1.0k      0     500     50.0 15m00s");
}

static void history_goes_back_to_a_spike_in_every_pane_while_polls_go_on(void **state UNUSED)
{
    struct mock *mock =
        mock_start(TOY_HELLO, TOY_WITH("'heaps':[{'id':'9','name':'spike','heap_bytes':7}],'waits':"
                                       "[{'id':'pool.c:3','threads':40}]"));
    struct term *term = toy_watch(mock, 80, 24);
    mock_say(mock, TOY);
    SEE_NO(term, "spike");
    term_type(term, " ");
    SEE(term, "PAUSED");
    const char *held = term_line(term, "middling");
    size_t polls = strlen(mock_polls(mock));
    UNTIL(strlen(mock_polls(mock)) > polls + 3000);
    assert_string_equal(term_line(term, "middling"), held);
    term_type(term, "[");
    UNTIL(strcmp(term_line(term, "middling"), held) != 0);
    term_type(term, "]");
    SEE(term, held);
    term_type(term, "{");
    SEE(term, "spike");
    term_type(term, "5");
    SEE(term, "40 pool.c:3");
    term_type(term, " ");
    SEE(term, "live 0.1s");
    SEE_NO(term, "pool.c:3");
    term_type(term, "+");
    SEE(term, "live 0.2s");
    term_type(term, "-");
    SEE(term, "live 0.1s");
}

static void a_key_that_polls_early_adds_no_sample_to_the_history(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    struct term *term = TERM(80, 24, "-d", "60", mock->pid);
    for (int count = 30; count <= 150; count += 30) {
        SEE(term, textf("middling   2.0K %6d", count));
        term_type(term, count < 150 ? "M" : "[");
    }
    SEE(term, "middling   2.0K     30");
}

static void deep_says_its_cost_and_asks_first_if_that_is_for_good(void **state UNUSED)
{
    struct mock *mock = mock_start(
        TOY_HELLO,
        TOY_WITH(TOY_HEAPS
                 ",'deep':{'on':false,'adds':'lock times','cost':'a slower VM','permanent':true},"
                 "'about':{'locks':{'needs_deep':true}}"));
    struct term *term = toy_watch(mock, 80, 24);
    SEE(term, "D adds lock times (cost: a slower VM)");
    term_type(term, "D");
    SEE(term, "cannot be undone");
    term_type(term, "n");
    SEE_NO(term, "cannot be undone");
    assert_lacks(mock_polls(mock), "deep");
    term_type(term, "Dy");
    UNTIL(strstr(mock_polls(mock), "\"deep\":true"));
}

static void the_mouse_sorts_selects_scrolls_and_switches_panes(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 80, 24);
    term_click(term, 0, term_x(term, "MAIL"), term_y(term, "MAIL"));
    SEE_BELOW(term, "MAIL▼", "middling");
    term_click(term, 0, term_x(term, "MAIL"), term_y(term, "MAIL"));
    SEE_BELOW(term, "MAIL▲", "largest");
    term_click(term, 65, 5, term_y(term, "largest"));
    UNTIL(strstr(term_selection(term), "middling"));
    term_click(term, 0, 5, term_y(term, " calm "));
    UNTIL(strstr(term_selection(term), "calm"));
    term_click(term, 0, 5, term_y(term, " calm "));
    SEE(term, "Locks: calm");
    term_type(term, "1");
    SEE(term, "─ 3 GC");
    term_click(term, 0, 5, term_y(term, "─ 3 GC"));
    SEE(term, "Recent collections");
    term_click(term, 0, term_x(term, "5 Threads"), term_y(term, "5 Threads"));
    SEE(term, "patient");
    term_click(term, 0, term_x(term, "q quit"), 23);
    assert_int_equal(term_finish(term), 0);
}

static void tab_goes_through_tables_and_help_explains_this_pane_s_columns(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 160, 60);
    term_type(term, "\t");
    UNTIL(term_cell(term, 0, term_y(term, "major full")).attrs.reverse);
    term_type(term, "2?");
    SEE(term, "MAIL        Letters waiting");
    assert_contains(term_text(term), "Count from now");
    assert_lacks(term_text(term), "BLOCKED%");
    term_type(term, "4?");
    SEE(term, "BLOCKED%    Those as a share of all attempts");
}

static void the_layout_serves_from_60x15_to_200x60(void **state UNUSED)
{
    struct term *term = toy_watch(mock_start(TOY_HELLO, TOY), 60, 15);
    SEE(term, "largest");
    SEE(term, "major full");
    SEE(term, " busy ");
    SEE(term, "q quit");
    term_resize(term, 59, 15);
    SEE(term, "gctop needs 60x15; this is 59x15");
    term_resize(term, 200, 60);
    SEE(term, "Waiting for all locks");
    assert_contains(term_line(term, "─ 2 Heaps"), "5 Threads");
    assert_contains(term_line(term, " 41.0 "), "app.c:7");
}

static void columns_and_panes_that_a_runtime_cannot_fill_give_way(void **state UNUSED)
{
    struct mock *mock = mock_start(
        NULL, "{'locks':[{'class':'m','id':'1','wait_ns':@1,'site':'a/long/path/to/file.c:12'}],"
              "'threads':[{'id':'1','name':'only'}],'deadlocks':[{'cycle':[{'thread':'A','waiting_"
              "on':'x'},{'thread':'B','waiting_on':'y'}]}]}");
    struct term *term = TERM(80, 24, mock->pid);
    SEE(term, "a/long/path/to/file.c:12");
    SEE(term, "─ 5 Threads");
    SEE(term, "deadlock: A waits for x, held by B, which waits for y");
    assert_lacks(term_text(term), "TRIES");
    assert_lacks(term_text(term), "Heaps");
    term_type(term, "2");
    SEE(term, "this runtime's agent does not report any");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_overview_at_80x24),
        TEST(the_demo_moves_and_m_l_and_t_bring_the_worst_to_the_top),
        TEST(every_column_sorts_both_ways),
        TEST(locks_show_what_lcnt_shows_by_class_instance_and_owner),
        TEST(the_gc_pane_has_reasons_phases_a_timeline_and_a_histogram),
        TEST(the_selection_follows_its_row_and_a_dead_row_lingers),
        TEST(scrolling_and_filtering_reach_the_whole_population),
        TEST(details_of_a_heap_a_reason_and_a_lock),
        TEST(a_lock_s_detail_lists_its_own_waiters_alone),
        TEST(an_agent_s_own_table_shows_and_sorts_in_the_pane_that_it_names),
        TEST(z_counts_from_now_and_then_from_the_start),
        TEST(history_goes_back_to_a_spike_in_every_pane_while_polls_go_on),
        TEST(a_key_that_polls_early_adds_no_sample_to_the_history),
        TEST(deep_says_its_cost_and_asks_first_if_that_is_for_good),
        TEST(the_mouse_sorts_selects_scrolls_and_switches_panes),
        TEST(tab_goes_through_tables_and_help_explains_this_pane_s_columns),
        TEST(the_layout_serves_from_60x15_to_200x60),
        TEST(columns_and_panes_that_a_runtime_cannot_fill_give_way),
    };
    return RUN_TESTS(tests);
}

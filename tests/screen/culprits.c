/* At 80x24 the screen names the code at fault: holders, waits, stacks and allocation sites. */
#include <string.h>

#include "tests/support/toy.h"

#define HELLO                                                                                      \
    "{'gctop':1,'runtime':'toy','pid':$,'name':'shop','selectable':['holders','allocations']}"

// clang-format off
#define STALLED \
    "{'uptime_ns':@1000000000," \
    "'locks':[{'class':'org.example.shop.storage.Store','id':'#1','wait_ns':@200000000,'collisions':@1,'tries':@9," \
    "'site':'org.example.shop.storage.Store.put(Store.java:40)'}]," \
    "'holders':[{'id':'h1','lock':'Store #1','lock_class':'org.example.shop.storage.Store','lock_id':'#1'," \
    "'site':'org.example.shop.storage.Store.sweep(Store.java:71)','caused_wait_ns':@200000000," \
    "'stack':['java.io.File.delete(File.java:9)','org.example.shop.storage.Store.sweep(Store.java:71)','Janitor.run(Janitor.java:5)']}," \
    "{'id':'h2','lock':'Other #1','lock_class':'Other','lock_id':'#1','site':'Other.hold','caused_wait_ns':@1}]," \
    "'threads':[{'id':'1','name':'clerk','state':'running','cpu_ns':@1,'stack':['Till.ring(Till.java:3)']}]," \
    "'waits':[{'id':'Pool.take','kind':'idle','threads':40},{'id':'Orders.load','kind':'other','threads':2,'stack':['Socket.read','Orders.load']}]}"
// clang-format on

static void holders_stand_in_the_overview_the_pane_and_the_detail(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "0.1", mock_start(HELLO, STALLED)->pid);
    SEE_BELOW(term, "HELD BY", "Store.sweep");
    assert_contains(term_line(term, "Store.sweep"), ":71");
    assert_contains(term_line(term, "Store.sweep"), "Janitor.run");
    assert_contains(term_line(term, "Store.put"), ":40");
    term_type(term, "4");
    SEE(term, "Other.hold");
    term_type(term, "\r");
    SEE(term, "Store #1 ─");
    SEE_BELOW(term, "File.delete", "> org.example.shop.storage.Store.sweep(Store.java:71)");
    SEE(term, "Janitor.run(Janitor.java:5)");
    SEE_NO(term, "Other.hold");
}

static void idle_workers_come_last_and_a_stack_is_one_key_away(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "0.1", mock_start(HELLO, STALLED)->pid);
    SEE(term, "Store.sweep");
    term_type(term, "5");
    SEE_BELOW(term, "Orders.load", "Pool.take");
    term_type(term, "\r");
    SEE(term, "Esc goes back");
    SEE(term, "Till.ring(Till.java:3)");
    term_type(term, "5\033[Z\r");
    SEE(term, "Socket.read");
    SEE(term, "Esc goes back");
}

static void a_tall_screen_has_the_stack_of_the_selected_row(void **state UNUSED)
{
    struct term *term = TERM(160, 48, "-d", "0.1", mock_start(HELLO, STALLED)->pid);
    SEE(term, "Store.sweep");
    term_type(term, "5");
    SEE_BELOW(term, "Stack of the selected row", "Till.ring(Till.java:3)");
    SEE(term, "CPU of all threads");
    term_type(term, "\033[Z");
    SEE_BELOW(term, "Stack of the selected row", "Socket.read");
    term_type(term, "j");
    SEE(term, "This sample has none for it.");
}

static void the_memory_pane_splits_rss_and_a_ranks_sites_by_growth(void **state UNUSED)
{
    struct term *term = TERM(
        80, 24, "-d", "0.1",
        mock_start(
            HELLO,
            "{'uptime_ns':@1000000000,'gauges':[{'name':'toy.classes','label':'classes','value':"
            "812,'pane':'memory'}],"
            "'allocations':[{'id':'1','site':'cache.c:9','live_bytes':900000000000},"
            "{'id':'2','site':'leak.c:4','live_bytes':@2048,'stack':['leak.c:4','main.c:1']}]}")
            ->pid);
    SEE(term, "8 Memory");
    term_type(term, "8");
    SEE(term, "Thread stacks");
    SEE(term, "classes 812");
    SEE_BELOW(term, "LIVE▼", "cache.c:9");
    term_type(term, "1A");
    SEE_BELOW(term, "GROWTH/s▼", "leak.c:4");
    term_type(term, "\r");
    SEE(term, "Allocation sites: leak.c:4");
    SEE(term, "main.c:1");
}

static void a_replay_shows_the_stack_that_was_kept_when_advice_fired(void **state UNUSED)
{
    const char *path = scratch("night.jsonl");
    file_write(
        path,
        "{\"gctop_recording\":1}\n{\"target\":1,\"hello\":{\"gctop\":1}}\n"
        "{\"target\":1,\"time\":\"2030-01-01T03:00:00.000Z\",\"advice\":[{\"rule\":\"big\","
        "\"summary\":\"s\","
        "\"evidence\":\"e\",\"meaning\":\"m\",\"remedy\":\"r\",\"culprit\":{\"table\":\"heaps\","
        "\"row\":{\"id\":\"importer\"},\"detail\":{\"stack\":[\"load_all (import.c:9)\"]}}}]}\n");
    struct term *term = TERM(80, 24, "-d", "60", path);
    SEE(term, "! s");
    term_type(term, "6\r");
    SEE(term, "Heaps: importer");
    SEE(term, "as the advice saw it");
    SEE(term, "load_all (import.c:9)");
}

static void a_view_from_outside_says_so_and_what_it_lacks(void **state UNUSED)
{
    struct term *term = TERM(80, 24,
                             mock_start("{'gctop':1,'runtime':'native','pid':$,'view':'outside','"
                                        "view_note':'gctop run adds exact counts'}",
                                        "{}")
                                 ->pid);
    SEE(term, "from outside");
    SEE(term, "gctop run adds exact counts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(holders_stand_in_the_overview_the_pane_and_the_detail),
        TEST(idle_workers_come_last_and_a_stack_is_one_key_away),
        TEST(a_tall_screen_has_the_stack_of_the_selected_row),
        TEST(the_memory_pane_splits_rss_and_a_ranks_sites_by_growth),
        TEST(a_replay_shows_the_stack_that_was_kept_when_advice_fired),
        TEST(a_view_from_outside_says_so_and_what_it_lacks),
    };
    return RUN_TESTS(tests);
}

/* Who is blamed when threads wait, and when nobody is. */
#include "tests/unit/advice/staged.h"

static const char *busy_lock(int second)
{
    return textf("'locks':[{'class':'db','id':'1','collisions':%d,'wait_ns':%de9,"
                 "'site':'put (store.c:12)'}]",
                 20 * second, 4 * second);
}

static const char *holder(const char *id, const char *stack, double caused_s, int holds)
{
    return textf("{'id':'%s','lock_class':'db','lock_id':'1','site':'%s','stack':[%s],"
                 "'caused_wait_ns':%.0f,'holds':%d,'hold_ns':%de8}",
                 id, string_at(parse("[%s]", stack), "0"), stack, caused_s * 1e9, holds, 3 * holds);
}

static const char *wait(const char *site, const char *kind, double seconds)
{
    return textf("{'id':'%s','site':'%s','kind':'%s','waiting_on':'connection','wait_ns':%.0f}",
                 site, site, kind, seconds * 1e9);
}

static void waiting_that_is_spread_out_names_no_lock(void **state UNUSED)
{
    const char *lock = "{'class':'%s','id':'1','collisions':99,'wait_ns':%de9}";
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(5, textf("'locks':[%s,%s,%s]", textf(lock, "a", 4),
                                                   textf(lock, "b", 4), textf(lock, "c", 4)))),
                     0);
    assert_contains(string_at(show(6, textf("'locks':[%s,%s,%s]", textf(lock, "a", 4),
                                            textf(lock, "b", 24), textf(lock, "c", 4))),
                              "0/summary"),
                    "75% of lock waiting is for b");
}

static void the_holder_is_blamed_and_not_the_waiters(void **state UNUSED)
{
    begin("'runtime':'toy'");
    json_t *advice =
        show(1, textf("%s,'holders':[%s,%s]", busy_lock(1),
                      holder("a", "'put (store.c:12)','serve (main.c:5)'", 0.4, 1),
                      holder("b", "'compact (store.c:40)','tidy (main.c:9)'", 3.6, 2)));
    assert_string_equal(string_at(advice, "0/summary"),
                        "compact (store.c:40) holds db for 300 ms at a time");
    assert_contains(string_at(advice, "0/evidence"), "90% of the waiting");
    assert_contains(string_at(advice, "0/evidence"), "mostly at put (store.c:12)");
    assert_lacks(string_at(advice, "0/remedy"), "put");
}

static void the_evidence_quotes_only_frames_that_say_something(void **state UNUSED)
{
    const char *format =
        "%s,'holders':[{'id':'a','lock_class':'db','lock_id':'1','site':'flush a.cc:7',"
        "'thread':'thread (8)','caused_wait_ns':4e9,"
        "'stack':[%s,'flush a.cc:7','tidy a.cc:9','std::__invoke invoke.h:96']}]";
    begin("'runtime':'toy'");
    json_t *advice = show(1, textf(format, busy_lock(1), "'std::mutex::unlock','~lock_guard'"));
    assert_contains(string_at(advice, "0/evidence"),
                    "flush a.cc:7, called from tidy a.cc:9, last on thread (8). Threads waited");
    begin("'runtime':'toy'");
    advice = show(1, textf(format, busy_lock(1), "'fsync'"));
    assert_contains(string_at(advice, "0/evidence"), "It was in fsync meanwhile");
}

static void a_wrapper_is_skipped_unless_its_callers_share_the_blame(void **state UNUSED)
{
    const char *quick = "'locked (util.c:2)','put (store.c:12)'";
    const char *slow = "'locked (util.c:2)','compact (store.c:40)'";
    const char *format = "%s,'holders':[%s,%s]";
    begin("'runtime':'toy'");
    json_t *advice =
        show(1, textf(format, busy_lock(1), holder("a", quick, 0.1, 1), holder("b", slow, 3.9, 2)));
    assert_contains(string_at(advice, "0/summary"), "compact (store.c:40) holds");
    advice =
        show(2, textf(format, busy_lock(2), holder("a", quick, 3.9, 2), holder("b", slow, 4.1, 3)));
    assert_contains(string_at(advice, "0/summary"), "locked (util.c:2) holds");
}

static void parked_threads_are_not_a_queue(void **state UNUSED)
{
    const char *lock = "{'class':'gate','id':'%d','collisions':%d,'waiters':%d,'wait_ns':%de9}";
    json_t *advice = NULL;
    begin("'runtime':'toy'");
    for (int second = 1; second < 20; second++)
        assert_int_equal(
            json_array_size(show(second, textf("'locks':[%s,%s]", textf(lock, 1, 1, 1, second),
                                               textf(lock, 2, 1, 1, second)))),
            0);
    begin("'runtime':'toy'");
    for (int second = 1; second < 20; second++)
        advice = show(second, textf("'locks':[%s]", textf(lock, 1, 3, 3, 3 * second)));
    assert_string_equal(string_at(advice, "0/rule"), "hot_lock");
}

static void a_pool_is_told_from_idle_workers_and_outranks_a_lesser_lock(void **state UNUSED)
{
    begin("'runtime':'toy'");
    assert_int_equal(json_array_size(show(1, textf("'waits':[%s]", wait("work", "idle", 40)))), 0);
    json_t *advice = show(2, textf("%s,'waits':[%s,%s]", busy_lock(2), wait("work", "idle", 80),
                                   wait("fetch (orders.c:7)", "pool", 18)));
    assert_string_equal(string_at(advice, "0/summary"),
                        "a pool is exhausted: 9 threads wait in fetch (orders.c:7)");
    advice =
        show(3, textf("%s,'waits':[%s]", busy_lock(30), wait("fetch (orders.c:7)", "pool", 27)));
    assert_string_equal(string_at(advice, "0/rule"), "hot_lock");
    assert_string_equal(string_at(advice, "1/rule"), "pool_exhausted");
}

static void waiting_from_before_the_watch_says_so_and_is_in_no_report(void **state UNUSED)
{
    begin("'runtime':'toy'");
    for (int second = 10; second < 20; second++)
        assert_contains(string_at(show(second, busy_lock(10)), "0/evidence"), "before gctop began");
    assert_int_equal(json_array_size(report()), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(waiting_that_is_spread_out_names_no_lock),
        TEST(the_holder_is_blamed_and_not_the_waiters),
        TEST(the_evidence_quotes_only_frames_that_say_something),
        TEST(a_wrapper_is_skipped_unless_its_callers_share_the_blame),
        TEST(parked_threads_are_not_a_queue),
        TEST(a_pool_is_told_from_idle_workers_and_outranks_a_lesser_lock),
        TEST(waiting_from_before_the_watch_says_so_and_is_in_no_report),
    };
    return RUN_TESTS(tests);
}

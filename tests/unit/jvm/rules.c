/* The JVM's rules, on made-up snapshots. */
#include "tests/unit/advice/staged.h"

#define JVM "'runtime':'jvm','version':'21.0.1',"
#define CLASSES_TABLE                                                                              \
    "'tables':[{'name':'jvm_classes','pane':'memory'}],'columns':["                                \
    "{'table':'jvm_classes','key':'jvm.class','unit':'text'},"                                     \
    "{'table':'jvm_classes','key':'jvm.classes','unit':'count'}]"

static const char *gauge(const char *name, double value)
{
    return textf("{'name':'jvm.%s','unit':'count','value':%.0f}", name, value);
}

static const char *counter(const char *name, double value)
{
    return textf("{'name':'jvm.%s','unit':'ns','type':'counter','value':%.0f}", name, value);
}

/* The advice after 20 s in which classes rise by 200 a second, and metaspace starts collections. */
static json_t *load_classes(bool deep, bool repeated)
{
    json_t *advice = NULL;
    begin(JVM "'selectable':['allocations']," CLASSES_TABLE);
    for (int second = 1; second <= 20; second++)
        advice = show(100 + second,
                      textf("'gauges':[%s],'deep':{'on':%s,'adds':'sites'},'about':{'allocations':{"
                            "'needs_deep':%s}},"
                            "'reasons':[{'kind':'young','reason':'Metadata GC "
                            "Threshold','count':%d,'time_ns':%d}],"
                            "'jvm_classes':[{'id':'a','jvm.class':'Page* from "
                            "Compiler','site':'Pages.load(Pages.java:7)','jvm.classes':%d}]",
                            gauge("classes", 1000 + 200 * second), deep ? "true" : "false",
                            deep ? "false" : "true", second, second * 10000000,
                            repeated ? 200 * second : 0));
    return advice;
}

static void a_class_leak_is_named_and_gets_no_more_metaspace(UNUSED void **state)
{
    json_t *advice = load_classes(true, true);
    assert_string_equal(string_at(advice, "0/rule"), "jvm_class_growth");
    assert_contains(string_at(advice, "0/summary"), "Pages.load");
    assert_contains(string_at(advice, "0/evidence"), "Page* from Compiler");
    assert_string_equal(string_at(advice, "1/rule"), "jvm_metadata");
    assert_lacks(string_at(advice, "1/remedy"), "MetaspaceSize");
    assert_contains(string_at(load_classes(false, false), "0/remedy"), "--deep");
}

static void classes_that_are_each_loaded_once_are_no_leak(UNUSED void **state)
{
    json_t *advice = load_classes(true, false);
    assert_int_equal(json_array_size(advice), 1);
    assert_contains(string_at(advice, "0/remedy"), "MetaspaceSize");
}

static void direct_buffers_are_blamed_on_their_own_site_until_they_are_freed(UNUSED void **state)
{
    static const char snapshot[] =
        "'gauges':[%s],'allocations':["
        "{'id':'a','type':'byte[]','site':'Cache.put(Cache.java:3)','live_bytes':%.0f},"
        "{'id':'b','type':'direct memory','site':'Link.open(Link.java:9)','live_bytes':%.0f}]";
    json_t *advice = NULL;
    begin(JVM "'selectable':['allocations']");
    for (int second = 1; second <= 20; second++)
        advice = show(100 + second, textf(snapshot, gauge("direct_buffer_bytes", 4e6 * second),
                                          9e6 * second, 4e6 * second));
    assert_string_equal(string_at(advice, "0/rule"), "jvm_direct_growth");
    assert_contains(string_at(advice, "0/summary"), "Link.open");
    assert_contains(string_at(advice, "0/summary"), "unconfirmed");
    assert_int_equal(
        json_array_size(show(121, textf(snapshot, gauge("direct_buffer_bytes", 1e6), 0., 0.))), 0);
    assert_int_equal(json_array_size(report()), 0);
}

static json_t *pin(int pinned, int queued)
{
    json_t *advice = NULL;
    begin(JVM "'name':'shop'");
    for (int second = 1; second <= 10; second++)
        advice = show(100 + second,
                      textf("'gauges':[%s,%s,%s],'waits':[{'id':'a','kind':'other','waiting_on':'"
                            "pinned carrier','site':'Db.call(Db.java:5)','wait_ns':%.0f}]",
                            counter("pinned_ns", 1e9 * pinned * second), gauge("carriers", 8),
                            gauge("queued_virtual_threads", queued), 1e9 * pinned * second));
    return advice;
}

static void pinned_carriers_matter_only_when_they_keep_others_from_running(UNUSED void **state)
{
    assert_contains(string_at(pin(8, 100), "0/summary"), "Db.call");
    assert_int_equal(json_array_size(pin(1, 3)), 0);
    assert_int_equal(json_array_size(pin(5, 0)), 0);
}

static json_t *stop_slowly(const char *delay)
{
    json_t *advice = NULL;
    begin(JVM "'columns':[{'table':'threads','key':'jvm.safepoint_delay_ns','unit':'ns'}]");
    for (int second = 1; second <= 10; second++)
        advice = show(100 + second,
                      textf("'gauges':[%s,%s],'threads':[{'id':'1','name':'busy','cpu_ns':%.0f},{'"
                            "id':'2','name':'copier','cpu_ns':%.0f%s}]",
                            counter("time_to_safepoint_ns", 2e8 * second),
                            counter("safepoints", second), 1e9 * second, 5e8 * second, delay));
    return at(advice, "0");
}

static void the_thread_that_delays_safepoints_is_named_only_if_measured(UNUSED void **state)
{
    assert_contains(string_at(stop_slowly(",'jvm.safepoint_delay_ns':150000000"), "summary"),
                    "copier is slow to stop");
    assert_contains(string_at(stop_slowly(""), "summary"), "threads are slow to stop");
    assert_contains(string_at(stop_slowly(""), "evidence"), "first to suspect, is busy");
}

static const char *remedy_for_objects_of(double bytes)
{
    json_t *advice = NULL;
    begin(JVM "'settings':{'G1HeapRegionSize':'1048576','MaxHeapSize':'2147483648'}");
    for (int second = 1; second <= 10; second++)
        advice = show(100 + second,
                      textf("'gauges':[%s],'reasons':[{'kind':'young','reason':'G1 Humongous "
                            "Allocation','count':%d}]",
                            bytes ? gauge("humongous_object_bytes", bytes) : "", 5 * second));
    return string_at(advice, "0/remedy");
}

static void larger_regions_are_offered_only_if_the_objects_fit_them(UNUSED void **state)
{
    assert_string_equal(remedy_for_objects_of(700e3), "-XX:G1HeapRegionSize=8m");
    assert_string_equal(remedy_for_objects_of(10e6), "-XX:G1HeapRegionSize=32m");
    assert_lacks(remedy_for_objects_of(20e6), "G1HeapRegionSize");
    assert_lacks(remedy_for_objects_of(0), "G1HeapRegionSize");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_class_leak_is_named_and_gets_no_more_metaspace),
        TEST(classes_that_are_each_loaded_once_are_no_leak),
        TEST(direct_buffers_are_blamed_on_their_own_site_until_they_are_freed),
        TEST(pinned_carriers_matter_only_when_they_keep_others_from_running),
        TEST(the_thread_that_delays_safepoints_is_named_only_if_measured),
        TEST(larger_regions_are_offered_only_if_the_objects_fit_them),
    };
    return RUN_TESTS(tests);
}

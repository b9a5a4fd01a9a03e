/* The reader of a JVM's counters, on files that are made up or damaged. */
#include <stdlib.h>
#include <string.h>

#include "runtime/jvm/counters/gc_totals.h"
#include "tests/support/test.h"

enum { PROLOGUE_BYTES = 32, ENTRY_BYTES = 128, NAME_AT = 20, DATA_AT = 96 };

static _Alignas(int64_t) union {
    char bytes[4096];
    uint32_t words[1024];
} file;

static void start_file(void)
{
    static const unsigned char start[] = {0xca, 0xfe, 0xc0, 0xc0, 1, 2, 0, 1};
    memset(&file, 0, sizeof file);
    memcpy(file.bytes, start, sizeof start);
    file.words[6] = PROLOGUE_BYTES;
}

static void *add(const char *name, char type)
{
    size_t at = PROLOGUE_BYTES + ENTRY_BYTES * file.words[7]++;
    uint32_t header[] = {ENTRY_BYTES, NAME_AT, type == 'B' ? ENTRY_BYTES - DATA_AT : 0, type,
                         DATA_AT};
    memcpy(file.bytes + at, header, sizeof header);
    snprintf(file.bytes + at + NAME_AT, DATA_AT - NAME_AT, "%s", name);
    return file.bytes + at + DATA_AT;
}

static void add_text(const char *name, const char *text)
{
    snprintf(add(name, 'B'), ENTRY_BYTES - DATA_AT, "%s", text);
}

static void what_is_no_file_of_counters_is_refused(UNUSED void **state)
{
    struct counters counters;
    start_file();
    assert_true(counters_find(&counters, file.bytes, sizeof file));
    assert_false(counters_find(&counters, file.bytes, PROLOGUE_BYTES - 1));
    assert_false(counters_find(&counters, NULL, 0));
    file.bytes[7] = 0;
    assert_false(counters_are_ready(file.bytes, sizeof file));
    file.bytes[0] = 0;
    assert_false(counters_find(&counters, file.bytes, sizeof file));
}

static void no_gc_is_no_cause(UNUSED void **state)
{
    struct counters counters;
    char text[CAUSE_BYTES];
    start_file();
    add_text("sun.gc.cause", "No GC");
    add_text("java.property.java.version", "1.8.0_472");
    memset(add("sun.gc.lastCause", 'B'), 'x', ENTRY_BYTES - DATA_AT);
    add_text("sun.gc.policy.name", "ParNew:CMS");
    assert_true(counters_find(&counters, file.bytes, sizeof file));
    assert_null(counter_cause(counters.cause, text));
    assert_int_equal(strlen(counter_cause(counters.last_cause, text)), ENTRY_BYTES - DATA_AT);
    assert_int_equal(counters_release(&counters), 8);
    assert_int_equal(counters_family(&counters), CMS);
}

static void a_collection_is_entered_when_it_ends_and_totals_never_fall(UNUSED void **state)
{
    static struct agent agent;
    static struct collector collector;
    static struct gc_totals totals = {&agent, &collector, .family = SERIAL, .release = 17};
    start_file();
    add_text("sun.gc.cause", "Allocation Failure");
    int64_t *invocations = add("sun.gc.collector.0.invocations", 'J');
    int64_t *time = add("sun.gc.collector.0.time", 'J');
    int64_t *entered = add("sun.gc.collector.0.lastEntryTime", 'J');
    int64_t *left = add("sun.gc.collector.0.lastExitTime", 'J');
    counters_find(&totals.counters, file.bytes, sizeof file);
    gc_totals_init(&totals);

    *invocations = 5, *time = 400, *entered = 20, *left = 10;
    gc_totals_catch_up(&totals);
    gc_totals_show_pause(&totals);
    assert_int_equal(collector.count, 4);
    assert_int_equal(collector.pause_began_ns, 20);
    *invocations = 1, *time = -7;
    gc_totals_catch_up(&totals);
    *invocations = 5, *time = 500, *left = 120;
    gc_totals_catch_up(&totals);
    gc_totals_show_pause(&totals);
    assert_int_equal(collector.count, 5);
    assert_int_equal(collector.pause_ns, 500);
    assert_int_equal(collector.pause_began_ns, 0);
    metadata_free(&agent.metadata);
}

static void damage_never_leads_outside_the_file(UNUSED void **state)
{
    srandom(1);
    for (int round = 0; round < 20000; round++) {
        struct counters counters;
        start_file();
        add_text("sun.gc.cause", "System.gc()");
        add("sun.rt.safepoints", 'J');
        size_t size = random() % 320;
        for (int i = 0; i < 2; i++)
            file.words[6 + random() % 40] = (uint32_t)(random() % 600 - 300);
        counters_find(&counters, file.bytes, size);
        const struct counter both[] = {counters.cause, counters.safepoints};
        for (const struct counter *at = both; at < both + LENGTH(both); at++)
            if (at->data)
                assert_in_range(at->data - file.bytes + (at->text_bytes ? at->text_bytes : 8), 1,
                                size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_is_no_file_of_counters_is_refused),
        TEST(no_gc_is_no_cause),
        TEST(a_collection_is_entered_when_it_ends_and_totals_never_fall),
        TEST(damage_never_leads_outside_the_file),
    };
    return RUN_TESTS(tests);
}

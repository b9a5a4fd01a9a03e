/* What the hello declares, and how a snapshot treats what a monitor may ask. */
#include "tests/unit/probe/answer.h"

static const struct fake {
    const char *lock_class, *id, *holder;
    uint64_t waiters;
} fakes[] = {
    {.lock_class = "one\xff", .id = "a\xc3", .holder = "ann", .waiters = 1},
    {.lock_class = "one\xfe", .id = "b", .holder = "bo"},
    {.lock_class = "two", .id = "a", .holder = "cy", .waiters = 1},
    {.lock_class = "two", .id = "b", .holder = "di", .waiters = 2},
};

static size_t begin(void *context UNUSED, bool wanted UNUSED)
{
    return LENGTH(fakes);
}

static bool read_lock(void *context UNUSED, size_t slot, struct row *row)
{
    row_text(row, LOCK_ID, fakes[slot].id);
    row_text(row, LOCK_CLASS, fakes[slot].lock_class);
    row_text(row, LOCK_HOLDER, fakes[slot].holder);
    row_text(row, LOCK_KIND, slot >= 2 ? "global" : NULL);
    row_number(row, LOCK_WAITERS, fakes[slot].waiters);
    return true;
}

static bool read_queue(void *context UNUSED, size_t slot, struct row *row)
{
    row_format(row, 0, "%zu", slot);
    row_set_stack(row, 1, (const char *[]){"inner", "outer"}, 2);
    row_number(row, 2, slot);
    return true;
}

static const struct column lock_columns[] = {LOCK_COLUMNS};
static const struct column queue_columns[] = {
    {.key = "id"},
    {.key = "toy.made_at", .type = COLUMN_STACK, .label = "MADE"},
    {.key = "toy.depth", .type = COLUMN_GAUGE, .label = "DEPTH"}};
static const struct table locks = {.columns = lock_columns,
                                   .column_count = LENGTH(lock_columns),
                                   .begin = begin,
                                   .read = read_lock};
static const struct table queues = {.columns = queue_columns,
                                    .column_count = LENGTH(queue_columns),
                                    .begin = begin,
                                    .read = read_queue,
                                    .name = "toy_queues",
                                    .title = "Toy queues",
                                    .pane = "heaps"};
static struct agent agent = {.name = "toy",
                             .tables = {[TABLE_LOCKS] = &locks, [TABLE_OWN] = &queues}};

static void a_table_of_the_agents_own_is_declared_ranked_and_sent(void **state UNUSED)
{
    json_t *hello = agent_hello(&agent);
    assert_true(json_equal(at(hello, "tables"),
                           parse("[{'name':'toy_queues','title':'Toy queues','pane':'heaps'}]")));
    assert_string_equal(
        string_at(ROW(hello, "columns", "table", "toy_queues", "key", "toy.made_at"), "unit"),
        "stack");
    json_t *snapshot = agent_answer(&agent, NULL, "{'select':[{'table':'toy_queues','limit':1}]}");
    assert_true(json_equal(at(snapshot, "toy_queues"),
                           parse("[{'id':'3','toy.made_at':['inner','outer'],'toy.depth':3}]")));
    assert_true(json_equal(at(snapshot, "about/toy_queues"),
                           parse("{'population':4,'sums':{'toy.depth':6}}")));
}

static void it_takes_as_many_selections_as_it_says_and_ignores_unknown_ones(void **state UNUSED)
{
    const char *many = "{'table':'later_table'},{'table':'locks','group':'colour'},{'table':'toy_"
                       "queues','group':'name'}";
    for (int i = 1; i < number_at(agent_hello(&agent), "max_selections"); i++)
        many = textf("%s,{'table':'toy_queues','limit':0}", many);
    json_t *snapshot =
        agent_answer(&agent, NULL, textf("{'select':[%s,{'table':'toy_queues','limit':2}]}", many));
    assert_int_equal(json_array_size(at(snapshot, "toy_queues")), 2);
    assert_null(at(snapshot, "locks"));
}

static void a_class_has_a_holder_only_if_one_of_its_locks_is_waited_for(void **state UNUSED)
{
    json_t *snapshot = agent_answer(&agent, NULL, "{}");
    assert_string_equal(string_at(ROW(snapshot, "lock_classes", "class", "one\uFFFD"), "holder"),
                        "ann");
    assert_null(at(ROW(snapshot, "lock_classes", "class", "two"), "holder"));
    assert_string_equal(string_at(ROW(snapshot, "lock_classes", "class", "two"), "kind"), "global");
}

static void a_name_with_invalid_bytes_is_asked_for_as_it_was_sent(void **state UNUSED)
{
    json_t *snapshot = agent_answer(
        &agent, NULL,
        "{'select':[{'table':'locks','limit':0,'keep':[{'class':'one\uFFFD','id':'a\uFFFD'}]}],"
        "'detail':{'table':'locks','class':'one\uFFFD'}}");
    assert_string_equal(string_at(snapshot, "locks/0/holder"), "ann");
    assert_string_equal(string_at(snapshot, "detail/class"), "one\uFFFD");
    assert_int_equal(json_array_size(at(snapshot, "lock_classes")), 2);
}

static void memory_ranges_and_markings_are_sent(void **state UNUSED)
{
    struct agent jvm = {
        .name = "toy",
        .started_ns = 1000,
        .memory_range_count = 1,
        .memory_ranges = &(struct memory_range){.name = "heap", .start = 0xf0, .end = UINT64_MAX},
        .about = {[TABLE_GC] = {.needs_marking = true},
                  [TABLE_HEAPS] = {.needs_marking = true, .marked_ns = 1500}}};
    json_t *snapshot = agent_answer(&jvm, NULL, "{}");
    assert_true(json_equal(at(snapshot, "memory_ranges"),
                           parse("[{'name':'heap','start':'0xf0','end':'0xffffffffffffffff'}]")));
    assert_int_equal(number_at(snapshot, "about/gc/confirmed_ns"), 0);
    assert_int_equal(number_at(snapshot, "about/heaps/confirmed_ns"), 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_table_of_the_agents_own_is_declared_ranked_and_sent),
        TEST(it_takes_as_many_selections_as_it_says_and_ignores_unknown_ones),
        TEST(a_class_has_a_holder_only_if_one_of_its_locks_is_waited_for),
        TEST(a_name_with_invalid_bytes_is_asked_for_as_it_was_sent),
        TEST(memory_ranges_and_markings_are_sent),
    };
    return RUN_TESTS(tests);
}

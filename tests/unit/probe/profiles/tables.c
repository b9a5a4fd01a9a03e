/* The holders, waits and allocations tables, as a monitor gets them. */
#include <math.h>

#include "runtime/probe/profiles/allocation_table.h"
#include "runtime/probe/profiles/byte_sampling.h"
#include "runtime/probe/profiles/holder_table.h"
#include "runtime/probe/profiles/wait_table.h"
#include "tests/unit/probe/answer.h"

static const char *const library[] = {"lib.", NULL};
static const struct wait_frame wait_frames[] = {
    {.pattern = "lib.Socket", .kind = WAIT_OTHER},
    {.pattern = "*Pool.", .kind = WAIT_POOL, .waiting_on = "a connection"},
    {.pattern = "lib.Jobs.take", .kind = WAIT_IDLE},
    {0}};
static struct stack_store stacks = {.library = library};
static struct holder_table holders;
static struct wait_table waits;
static struct allocation_table allocations;
static struct agent agent = {.name = "toy",
                             .tables = {[TABLE_HOLDERS] = &holders.table,
                                        [TABLE_WAITS] = &waits.table,
                                        [TABLE_ALLOCATIONS] = &allocations.table}};

#define STACK(...)                                                                                 \
    stack_store_intern_texts(&stacks, (const char *[]){__VA_ARGS__},                               \
                             LENGTH(((const char *[]){__VA_ARGS__})), NULL)

static json_t *poll_all(void)
{
    return agent_answer(&agent, NULL, "{}");
}

static void a_holder_has_its_lock_its_stack_and_its_sums(void **state UNUSED)
{
    struct holder_charge charge = {.lock_class = "db",
                                   .lock_id = "7",
                                   .thread = "sweeper",
                                   .stack = STACK("lib.sleep", "Sweep", "main"),
                                   .caused_wait_ns = 600,
                                   .holds = 1,
                                   .hold_ns = 100};
    holder_table_charge(&holders, &charge);
    holder_table_charge(&holders, &charge);
    holder_table_charge(&holders, &(struct holder_charge){.lock_class = "db", .caused_wait_ns = 1});
    json_t *row = at(poll_all(), "holders/0");
    const char *id = string_at(row, "id");
    assert_true(json_equal(
        row, parse("{'id':'%s','lock':'db 7','lock_class':'db','lock_id':'7','site':'Sweep',"
                   "'stack':['lib.sleep','Sweep','main'],'thread':'sweeper','caused_wait_ns':1200,'"
                   "holds':2,'hold_ns':200}",
                   id)));
    assert_null(at(poll_all(), "holders/1/holds"));
    json_t *detail =
        agent_answer(&agent, NULL, textf("{'detail':{'table':'holders','id':'%s'}}", id));
    assert_string_equal(string_at(detail, "detail/stack/1"), "Sweep");
    assert_true(
        json_equal(at(agent_hello(&agent), "selectable"), parse("['holders','allocations']")));
    holder_table_clear(&holders);
}

static void many_instances_of_a_class_share_a_row(void **state UNUSED)
{
    struct holder_charge charge = {
        .lock_class = "session", .stack = STACK("Touch"), .caused_wait_ns = 1};
    for (int i = 0; i < 1000; i++) {
        charge.lock_id = textf("%d", i);
        holder_table_charge(&holders, &charge);
    }
    json_t *rows = at(poll_all(), "holders");
    assert_int_equal(json_array_size(rows), HOLDER_INSTANCES + 1);
    assert_null(at(rows, "0/lock_id"));
    assert_int_equal(number_at(rows, "0/caused_wait_ns"), 1000 - HOLDER_INSTANCES);
    holder_table_clear(&holders);
}

static void charge_class(const char *lock_class, uint64_t wait_ns)
{
    holder_table_charge(
        &holders, &(struct holder_charge){.lock_class = lock_class, .caused_wait_ns = wait_ns});
}

static void a_full_table_loses_no_time_and_idle_rows_give_way(void **state UNUSED)
{
    for (int i = 0; i < MAX_KEYED_ROWS + 99; i++)
        charge_class(textf("%d", i), 1);
    assert_int_equal(number_at(poll_all(), "about/holders/dropped"), 100);
    assert_int_equal(number_at(ROW(poll_all(), "holders", "id", "others"), "caused_wait_ns"), 100);
    for (size_t slot = 0; slot < MAX_KEYED_ROWS; slot++)
        ((struct keyed_row *)keyed_rows_at(&holders.rows, slot))->used_ns -= 2 * KEYED_ROW_IDLE_NS;
    charge_class("late", 5000);
    assert_string_equal(string_at(poll_all(), "holders/0/lock"), "late");
    assert_int_equal(number_at(poll_all(), "about/holders/sums/caused_wait_ns"),
                     MAX_KEYED_ROWS + 99 + 5000);
    holder_table_clear(&holders);
}

static enum wait_kind wait_in(uint32_t stack, uint64_t threads)
{
    return wait_table_add(
        &waits, &(struct wait_sample){.stack = stack, .threads = threads, .wait_ns = 10 * threads});
}

static void frames_below_the_site_tell_what_a_wait_is_for(void **state UNUSED)
{
    assert_int_equal(wait_in(STACK("lib.park", "lib.Pool.get", "Order.save"), 5), WAIT_POOL);
    assert_int_equal(wait_in(STACK("lib.Socket.open", "lib.Pool.get", "Order.save"), 1),
                     WAIT_OTHER);
    assert_int_equal(wait_in(STACK("lib.sleep", "Report.run", "lib.Pool.with"), 1), WAIT_OTHER);
    assert_int_equal(wait_in(STACK("lib.park", "lib.Jobs.take", "lib.Thread.run"), 90), WAIT_IDLE);
    wait_table_end_round(&waits);
    json_t *snapshot =
        agent_answer(&agent, NULL, "{'select':[{'table':'waits','sort':'wait_ns'}]}");
    assert_string_equal(string_at(snapshot, "waits/0/id"), "Order.save");
    assert_string_equal(string_at(snapshot, "waits/0/waiting_on"), "a connection");
    assert_string_equal(string_at(ROW(snapshot, "waits", "id", "Order.save #2"), "kind"), "other");
    assert_string_equal(string_at(snapshot, "waits/-1/kind"), "idle");
    assert_int_equal(number_at(snapshot, "waits/-1/threads"), 90);
    wait_table_clear(&waits);
}

static void threads_are_those_of_the_latest_whole_round(void **state UNUSED)
{
    wait_in(STACK("Get"), 2);
    wait_in(STACK("Get"), 1);
    wait_table_end_round(&waits);
    wait_in(STACK("Get"), 1);
    assert_int_equal(number_at(poll_all(), "waits/0/threads"), 3);
    wait_table_end_round(&waits);
    assert_int_equal(number_at(poll_all(), "waits/0/threads"), 1);
    wait_table_end_round(&waits);
    assert_int_equal(number_at(poll_all(), "waits/0/threads"), 0);
    assert_int_equal(number_at(poll_all(), "waits/0/wait_ns"), 40);
    wait_table_clear(&waits);
}

static void live_bytes_are_known_only_while_sampling_runs(void **state UNUSED)
{
    assert_int_equal(allocation_table_add(&allocations, "Cart", STACK("Add"), 100, 1), 0);
    assert_true(json_is_true(at(poll_all(), "about/allocations/needs_deep")));
    allocation_table_start(&allocations, true);
    uint32_t old = allocation_table_add(&allocations, "Cart", STACK("Add"), 100, 1);
    allocation_table_add_live(&allocations, old, 100);
    assert_int_equal(number_at(poll_all(), "allocations/0/live_bytes"), 100);
    assert_null(at(poll_all(), "about/allocations/needs_deep"));
    allocation_table_stop(&allocations);
    assert_null(at(poll_all(), "allocations/0/live_bytes"));
    assert_int_equal(number_at(poll_all(), "about/allocations/counted_ns"),
                     number_at(poll_all(), "about/allocations/counted_ns"));

    allocation_table_start(&allocations, true);
    allocation_table_add_live(&allocations,
                              allocation_table_add(&allocations, "Cart", STACK("Add"), 70, 1), 70);
    allocation_table_add_live(&allocations, old, -100);
    assert_int_equal(number_at(poll_all(), "allocations/0/live_bytes"), 70);
    assert_int_equal(number_at(poll_all(), "allocations/0/allocated_bytes"), 170);
    assert_int_equal(number_at(poll_all(), "allocations/0/samples"), 2);
    allocation_table_clear(&allocations);
}

static void sampled_bytes_are_unbiased_for_small_and_large_objects(void **state UNUSED)
{
    static const uint64_t sizes[] = {24, 1000, 3200, 4096, 20000, 1 << 20};
    enum { INTERVAL = 4096, ROUNDS = 1000000 };
    uint64_t random = 1, estimates[LENGTH(sizes)] = {0};
    int64_t left = byte_sampling_gap(&random, INTERVAL);
    for (size_t i = 0; i < ROUNDS * LENGTH(sizes); i++) {
        if ((left -= (int64_t)sizes[i % LENGTH(sizes)]) >= 0)
            continue;
        left = byte_sampling_gap(&random, INTERVAL);
        estimates[i % LENGTH(sizes)] += byte_sampling_weight(sizes[i % LENGTH(sizes)], INTERVAL);
    }
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        double size = (double)sizes[i];
        assert_near(estimates[i], size * ROUNDS, i ? 0.01 : 0.05);
        assert_near(byte_sampling_weight(sizes[i], INTERVAL), size / -expm1(-size / INTERVAL),
                    0.001);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_holder_has_its_lock_its_stack_and_its_sums),
        TEST(many_instances_of_a_class_share_a_row),
        TEST(a_full_table_loses_no_time_and_idle_rows_give_way),
        TEST(frames_below_the_site_tell_what_a_wait_is_for),
        TEST(threads_are_those_of_the_latest_whole_round),
        TEST(live_bytes_are_known_only_while_sampling_runs),
        TEST(sampled_bytes_are_unbiased_for_small_and_large_objects),
    };
    holder_table_init(&holders, &stacks);
    wait_table_init(&waits, &stacks, wait_frames);
    allocation_table_init(&allocations, &stacks);
    return RUN_TESTS(tests);
}

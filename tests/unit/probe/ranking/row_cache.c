/* A table that reports its changes gives the same snapshots as one that is read whole. */
#include "tests/support/seeded.h"
#include "tests/unit/probe/answer.h"

enum { MOST_ROWS = 20000 };

static struct fake {
    char id[12], lock_class[4];
    uint64_t serial, tries, collisions, wait_ns, waiters;
    bool destroyed, timed;
} fakes[MOST_ROWS];
static uint64_t changes[MOST_ROWS / 64 + 1], last_serial;
static size_t fake_count, reads;

static size_t begin(void *context UNUSED, bool wanted UNUSED)
{
    return fake_count;
}

static bool read_fake(void *context UNUSED, size_t slot, struct row *row)
{
    const struct fake *fake = &fakes[slot];
    reads++;
    row->serial = fake->serial;
    row->destroyed = fake->destroyed;
    row_text(row, LOCK_ID, fake->id);
    row_text(row, LOCK_CLASS, fake->lock_class);
    row_number(row, LOCK_TRIES, fake->tries);
    row_number(row, LOCK_COLLISIONS, fake->collisions);
    row_number(row, LOCK_WAITERS, fake->waiters);
    if (fake->timed)
        row_number(row, LOCK_WAIT, fake->wait_ns);
    return fake->serial;
}

static uint64_t take_changes(void *context UNUSED, size_t word)
{
    uint64_t taken = changes[word];
    changes[word] = 0;
    return taken;
}

static const struct column columns[] = {LOCK_COLUMNS};
static const struct table whole = {
    .columns = columns, .column_count = LENGTH(columns), .begin = begin, .read = read_fake};
static const struct table tracked = {.columns = columns,
                                     .column_count = LENGTH(columns),
                                     .begin = begin,
                                     .read = read_fake,
                                     .take_changes = take_changes};

static void change(size_t slot)
{
    struct fake *fake = &fakes[slot];
    long how = seeded_below(10);
    changes[slot / 64] |= UINT64_C(1) << slot % 64;
    if (!fake->serial || how == 0) {
        *fake = (struct fake){.serial = ++last_serial, .timed = seeded_below(5)};
        snprintf(fake->id, sizeof fake->id, "%u", (unsigned)last_serial);
        snprintf(fake->lock_class, sizeof fake->lock_class, "c%d", (int)seeded_below(4));
    }
    if (how == 1)
        fake->serial = 0;
    fake->destroyed |= how == 2;
    fake->tries += seeded_below(50);
    fake->collisions += seeded_below(3);
    fake->wait_ns += (uint64_t)seeded_below(9) << seeded_below(36);
    fake->waiters = !seeded_below(30);
}

static const char *any_selection(void)
{
    static const char *const sorts[] = {"tries",   "collisions", "wait_ns",
                                        "waiters", "max_ns",     "id"};
    static const char *const extras[] = {"",
                                         "",
                                         "",
                                         "",
                                         "",
                                         ",'per':'tries'",
                                         ",'per':'wait_ns'",
                                         ",'ascending':true",
                                         ",'filter':'7'",
                                         ",'class':'c1'"};
    return textf("{'table':'locks','sort':'%s','by':'%s','limit':%ld,'keep':[{'id':'%s'}]%s}",
                 sorts[seeded_below(LENGTH(sorts))], seeded_below(2) ? "growth" : "total",
                 seeded_below(25), fakes[seeded_below((long)fake_count)].id,
                 extras[seeded_below(LENGTH(extras))]);
}

/* Classes stand in no fixed order where they tie, and no two polls have quite the same window. */
static json_t *comparable(json_t *snapshot)
{
    json_t *classes = json_object(), *row;
    size_t i;
    json_array_foreach (at(snapshot, "locks"), i, row)
        json_object_del(at(row, "growth"), "window_ns");
    json_array_foreach (at(snapshot, "lock_classes"), i, row)
        json_object_set(classes, string_at(row, "class"), row);
    json_object_set_new(snapshot, "lock_classes", classes);
    json_object_del(snapshot, "uptime_ns");
    return snapshot;
}

static void let_time_pass(struct growth_window *window)
{
    for (size_t i = 0; i < 2; i++)
        window->taken_ns[i] -= window->taken_ns[i] ? MIN_WINDOW_NS : 0;
}

static void the_snapshots_are_the_same_through_any_changes(void **state UNUSED)
{
    struct agent plain = {.name = "toy", .tables[TABLE_LOCKS] = &whole};
    struct agent cached = {.name = "toy", .tables[TABLE_LOCKS] = &tracked};
    struct reporter a = {0}, b = {0};
    struct growth_window *windows[] = {&a.baselines[TABLE_LOCKS].window,
                                       &b.caches[TABLE_LOCKS].window};
    size_t compared = 0;
    seeded_start();
    for (fake_count = 0; fake_count < 1500;)
        change(fake_count++);
    for (int round = 0; round < 120; round++) {
        for (long more = seeded_below(20); more > 0; more--)
            change(fake_count++);
        for (long more = seeded_below(60); more > 0; more--)
            change(seeded_below((long)fake_count));
        for (size_t i = 0; round % 3 && i < 2; i++)
            let_time_pass(windows[i]);
        const char *first = any_selection(),
                   *poll = textf("{'select':[%s,%s]}", first, any_selection());
        json_t *expected = agent_answer(&plain, &a, poll), *got = agent_answer(&cached, &b, poll);
        /* A stall of this machine can make one of them take a baseline, and not the other. */
        if (windows[0]->taking != windows[1]->taking) {
            report_forget(&a);
            report_forget(&b);
        } else if (compared++, !json_equal(comparable(got), comparable(expected))) {
            fail_msg("round %d, %s:\n%s\n%s", round, poll, json_dumps(got, 0),
                     json_dumps(expected, 0));
        }
    }
    assert_true(compared > 20);
    report_forget(&a);
    report_forget(&b);
}

static void a_poll_reads_the_rows_that_changed_and_those_that_it_sends(void **state UNUSED)
{
    static const char poll[] =
        "{'select':[{'table':'locks','sort':'tries','by':'growth','limit':10},"
        "{'table':'locks','sort':'wait_ns','limit':10,'keep':[{'id':'none'}]}]}";
    struct agent agent = {.name = "toy", .tables[TABLE_LOCKS] = &tracked};
    struct reporter reporter = {0};
    for (fake_count = 0; fake_count < MOST_ROWS; fake_count++) {
        change(fake_count);
        fakes[fake_count].waiters = 0;
    }
    agent_answer(&agent, &reporter, poll);
    for (size_t slot = 0; slot < MOST_ROWS; slot += 100)
        change(slot);
    reads = 0;
    assert_true(number_at(agent_answer(&agent, &reporter, poll), "locks/0/growth/tries") > 0);
    assert_in_range(reads, MOST_ROWS / 100, MOST_ROWS / 100 + 80);
    report_forget(&reporter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_snapshots_are_the_same_through_any_changes),
        TEST(a_poll_reads_the_rows_that_changed_and_those_that_it_sends),
    };
    return RUN_TESTS(tests);
}

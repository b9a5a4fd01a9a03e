/* The sampled allocations of a program that knows how much it allocates and keeps. */
#include "tests/runtimes/native/support.h"

#define DEEP "{'deep':true,'select':[{'table':'allocations'}]}"

/* 400 MB are 1,500 samples at the first interval, so 15% is over five standard deviations. */
#define assert_400_mb(snapshot, site, field)                                                       \
    assert_near(sum_from(snapshot, "allocations", site, field), 4e8, 0.15)

static void command(struct child *child, const char *line)
{
    child_send(child, line);
    child_expect(child, "done");
}

static void check_allocator(const char *preload)
{
    struct child *child =
        WATCHED("sh", "-c", "LD_PRELOAD=$LD_PRELOAD:$1 exec \"$0\"", WORKLOAD("heap"), preload);
    struct client *client = connect_when_ready(child);
    assert_true(json_is_true(at(client_poll(client, DEEP), "deep/on")));
    command(child, "churn");
    command(child, "keep");
    command(child, "fork");
    json_t *snapshot = client_poll(client, DEEP);
    const char *const sites[] = {"churn_small", "churn_large", "churn_aligned", "churn_resized"};
    for (size_t i = 0; i < 4; i++) {
        assert_400_mb(snapshot, sites[i], "allocated_bytes");
        assert_true(sum_from(snapshot, "allocations", sites[i], "live_bytes") == 0);
    }
    assert_near(sum_from(snapshot, "allocations", "churn_objects", "allocated_bytes"), 8e8, 0.15);
    assert_true(sum_from(snapshot, "allocations", "churn_objects", "live_bytes") == 0);
    assert_400_mb(snapshot, "keep_buffers heap.cc:", "live_bytes");
    assert_contains(stack_text(row_from(snapshot, "allocations", "site", "churn_small")),
                    "checked_alloc heap.cc:");

    command(child, "release");
    assert_true(sum_from(client_poll(client, DEEP), "allocations", "keep_buffers", "live_bytes") <
                1e6);
    assert_int_equal(child_finish(child).status, 0);
}

static void bytes_by_site_are_right_with_glibc(void **state UNUSED)
{
    check_allocator("");
}

static void bytes_by_site_are_right_in_front_of_jemalloc(void **state UNUSED)
{
    check_allocator("libjemalloc.so.2");
}

static void nothing_is_sampled_while_deep_is_off(void **state UNUSED)
{
    const char *shallow = "{'select':[{'table':'allocations'}]}";
    struct child *child = WATCHED(WORKLOAD("heap"));
    struct client *client = connect_when_ready(child);
    command(child, "keep");
    json_t *snapshot = client_poll(client, "%s", shallow);
    assert_true(json_is_true(at(snapshot, "about/allocations/needs_deep")));
    assert_null(at(snapshot, "allocations/0"));

    /* Blocks from an earlier time with deep on are not subtracted from a later one's. */
    client_poll(client, DEEP);
    command(child, "keep");
    client_poll(client, DEEP);
    UNTIL(json_is_false(at(client_poll(client, "%s", shallow), "deep/on")));
    client_poll(client, DEEP);
    command(child, "release");
    command(child, "keep");
    assert_400_mb(client_poll(client, DEEP), "keep_buffers", "live_bytes");
}

static void an_allocator_in_front_of_the_agent_is_named(void **state UNUSED)
{
    struct child *child = WATCHED("sh", "-c", "LD_PRELOAD=libjemalloc.so.2:$LD_PRELOAD exec \"$0\"",
                                  WORKLOAD("heap"));
    assert_contains(
        string_at(client_poll(connect_when_ready(child), DEEP), "about/allocations/note"),
        "in front of");
}

static void a_child_that_takes_no_lock_appears_once_it_allocates(void **state UNUSED)
{
    struct child *shell = WATCHED("sh", "-c", "\"$0\"; true", WORKLOAD("heap"));
    command(shell, "keep");
    const char *children = textf("/proc/%d/task/%d/children", shell->pid, shell->pid);
    struct client *client = client_connect((pid_t)strtol(file_text(children), NULL, 10));
    assert_contains(string_at(client->hello, "name"), "heap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(bytes_by_site_are_right_with_glibc),
        TEST(bytes_by_site_are_right_in_front_of_jemalloc),
        TEST(nothing_is_sampled_while_deep_is_off),
        TEST(an_allocator_in_front_of_the_agent_is_named),
        TEST(a_child_that_takes_no_lock_appears_once_it_allocates),
    };
    return RUN_TESTS(tests);
}

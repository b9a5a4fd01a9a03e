/* Elixir: a real `mix release`, attached to and launched, and scripts and mix tasks. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/runtimes/erlang/node.h"

#define RELEASE built("tests/workloads/erlang/release/bin/shop")

static void assert_shows_the_shop(struct child *release)
{
    struct child *monitor =
        START(GCTOP, "-b", "--deep", "-d", "0.2", "--format", "json", child_pid(release));
    json_t *sample;
    UNTIL(ROW(sample = at(parse_lines(file_text(monitor->out_path)), "-1"), "heaps", "name",
              "Shop.Cart.init/1") &&
          at(sample, "heaps/0/name"));
    assert_contains(
        RUN(GCTOP, "-b", "-n", "2", "-d", "0.2", "--filter", "ann (", child_pid(release)).out,
        "ann (Shop.Registry)");
    assert_string_equal(string_at(sample, "heaps/0/name"), "Shop.Catalog");
    assert_true(number_at(sample, "heaps/0/heap_bytes") >= 8e6);
    assert_contains(string_at(sample, "target/name"), "shop");
    kill(monitor->pid, SIGKILL);
}

static void assert_stops_quietly(struct child *release)
{
    assert_string_equal(file_text(release->out_path), "ready\n");
    kill(release->pid, SIGTERM);
    struct result result = child_finish(release);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
}

static void a_running_release_is_attached_to(void **state UNUSED)
{
    epmd_start();
    setenv("RELEASE_DISTRIBUTION", "name", 1);
    setenv("RELEASE_NODE", "shop@127.0.0.1", 1);
    setenv("ERL_FLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}", 1);
    struct child *release = START(RELEASE, "start");
    child_expect(release, "ready");
    assert_shows_the_shop(release);
    UNTIL(access(client_path(release->pid), F_OK) != 0);
    assert_stops_quietly(release);
}

static void an_embedded_release_without_distribution_is_launched(void **state UNUSED)
{
    setenv("RELEASE_DISTRIBUTION", "none", 1);
    struct child *release = START(GCTOP, "run", "--", RELEASE, "start");
    child_expect(release, "ready");
    struct client *client = client_connect(release->pid);
    assert_shows_the_shop(release);
    assert_stops_quietly(release);
    json_t *last = client_read(client);
    assert_true(json_is_true(at(last, "final")));
}

static void assert_counted_whole(struct result batch)
{
    assert_int_equal(batch.status, 0);
    json_t *last = at(parse_lines(batch.out), "-1");
    assert_true(json_is_true(at(last, "final")));
    assert_true(number_at(ROW(last, "reasons", "kind", "major", "reason", "forced"), "count") > 45);
}

static void scripts_and_mix_tasks_are_counted_to_their_end(void **state UNUSED)
{
    const char *job = "for _ <- 1..50, do: :erlang.garbage_collect()";
    setenv("GCTOP_ERLANG_TRACE_RATE", "100000", 1);
    setenv("HOME", scratch(""), 1);
    assert_counted_whole(RUN(GCTOP, "-b", "--deep", "--format", "json", "--", "elixir", "-e", job));
    assert_counted_whole(RUN(GCTOP, "-b", "--deep", "--format", "json", "--", "env", "-C",
                             scratch(""), "mix", "run", "--no-mix-exs", "-e", job));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_running_release_is_attached_to),
        TEST(an_embedded_release_without_distribution_is_launched),
        TEST(scripts_and_mix_tasks_are_counted_to_their_end),
    };
    return RUN_TESTS(tests);
}

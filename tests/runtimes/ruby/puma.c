/* Debian's gems: Puma under wrk and through its restarts, and connection_pool. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/runtimes/ruby/ruby.h"
#include "tests/support/advice.h"

struct cluster {
    struct child *master;
    const char *url;
    pid_t workers[2];
};

static void await_workers(struct cluster *cluster)
{
    for (int i = 0; i < 2; i++) {
        const char *line = child_expect(cluster->master, "- Worker ");
        cluster->workers[i] = (pid_t)strtol(strstr(line, "PID: ") + 5, NULL, 10);
    }
}

static struct cluster start_cluster(const char *option)
{
    struct cluster cluster = {START(GCTOP, "run", "--", "puma", "-C", "-", "-w", "2", "-t", "4:4",
                                    "-b", "tcp://127.0.0.1:0", option, WORKLOAD("config.ru"))};
    cluster.url = child_expect(cluster.master, "Listening on ");
    await_workers(&cluster);
    return cluster;
}

/* This cluster's rows in `gctop list`, which also has whatever else runs on the machine. */
static json_t *listed(const struct cluster *cluster)
{
    json_t *ours = test_keep(json_array()), *row;
    size_t index;
    json_array_foreach (at(parse_lines(RUN(GCTOP, "list", "--format", "json").out), "0"), index,
                        row)
        if (json_integer_value(at(row, "pid")) == cluster->master->pid ||
            json_integer_value(at(row, "ppid")) == cluster->master->pid)
            json_array_append(ours, row);
    return ours;
}

static void assert_three_targets(const struct cluster *cluster)
{
    json_t *rows, *row;
    size_t index;
    UNTIL(json_array_size(rows = listed(cluster)) == 3);
    json_array_foreach (rows, index, row) {
        pid_t pid = (pid_t)number_at(row, "pid");
        bool worker = pid == cluster->workers[0] || pid == cluster->workers[1];
        assert_true(worker || pid == cluster->master->pid);
        assert_true(json_is_true(at(row, "instrumented")));
        assert_contains(string_at(row, "name"), worker ? "puma: cluster worker" : "puma ");
    }
}

static void assert_workers_are_measured(const struct cluster *cluster)
{
    struct child *load = START("wrk", "-t1", "-c16", "-d120", cluster->url);
    assert_three_targets(cluster);
    struct client *clients[] = {client_connect(cluster->workers[0]),
                                client_connect(cluster->workers[1])};
    json_t *snapshot;
    /* One worker may get all of the connections. */
    int turn = 0;
    UNTIL(number_at(snapshot = ruby_poll(clients[turn++ % 2], false), "gc/count") >= 5 &&
          json_number_value(at(ROW(snapshot, "locks", "class", "GVL"), "wait_ns")) > 0);
    assert_null(ROW(snapshot, "reasons", "reason", "startup"));
    assert_non_null(at(ROW(snapshot, "threads", "name", "puma srv tp 001"), "cpu_ns"));
    kill(load->pid, SIGINT);
    assert_lacks(child_finish(load).out, "Non-2xx");
}

static void restart(struct cluster *cluster, int signal)
{
    struct cluster old = *cluster;
    kill(cluster->master->pid, signal);
    await_workers(cluster);
    assert_three_targets(cluster);
    for (int i = 0; i < 2; i++)
        assert_int_equal(access(client_path(old.workers[i]), F_OK), -1);
}

static void stop(const struct cluster *cluster)
{
    kill(cluster->master->pid, SIGTERM);
    assert_string_equal(child_finish(cluster->master).err, "");
    assert_int_equal(access(client_path(cluster->master->pid), F_OK), -1);
}

static void a_preloaded_cluster_is_followed_through_a_hot_restart(void **state UNUSED)
{
    struct cluster cluster = start_cluster("--preload");
    assert_workers_are_measured(&cluster);
    restart(&cluster, SIGUSR2);
    stop(&cluster);
}

static void a_plain_cluster_is_followed_through_a_phased_restart(void **state UNUSED)
{
    struct cluster cluster = start_cluster("--quiet");
    restart(&cluster, SIGUSR1);
    assert_workers_are_measured(&cluster);
    stop(&cluster);
}

/* Debian's gem, like Puma. */
static void an_exhausted_connection_pool_is_advice_that_names_its_caller(void **state UNUSED)
{
    json_t *piece =
        advice_await(advice_watch("", "ruby " WORKLOADS "waiting.rb gems"), "pool_exhausted");
    assert_contains(string_at(piece, "summary"), "use_gem");
}

static void a_puma_started_bare_opens_with_its_reasons_and_stacks(void **state UNUSED)
{
    struct child *puma =
        START("puma", "-C", "-", "-t", "2:2", "-b", "tcp://127.0.0.1:0", WORKLOAD("config.ru"));
    const char *url = child_expect(puma, "Listening on ");
    struct client *client = ruby_from_outside(puma);
    START("wrk", "-t1", "-c4", "-d120", url);
    json_t *snapshot;
    UNTIL(ROW(snapshot = ruby_poll(client, false), "reasons", "reason", "newobj") &&
          at(ROW(snapshot, "threads", "name", "puma srv tp 001"), "stack"));
    assert_non_null(ROW(snapshot, "reasons", "reason", "startup"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_preloaded_cluster_is_followed_through_a_hot_restart),
        TEST(a_plain_cluster_is_followed_through_a_phased_restart),
        TEST(an_exhausted_connection_pool_is_advice_that_names_its_caller),
        TEST(a_puma_started_bare_opens_with_its_reasons_and_stacks),
    };
    return RUN_TESTS(tests);
}

/* A target by its name, a tree as one target, and the view from outside as the last way in. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/mock.h"
#include "tests/support/test.h"

#define WORKLOAD(name) built("tests/workloads/process/" name)
#define JSON_BATCH GCTOP, "-b", "--format", "json", "-d", "0.1"
#define MIB 1048576.0

/* A name that no other process on the machine has. */
static const char *own_name(void)
{
    return textf("shop%d", getpid());
}

static const char *copy_of(const char *program)
{
    assert_int_equal(RUN("cp", program, scratch(own_name())).status, 0);
    return scratch(own_name());
}

static struct child *ready(struct child *child)
{
    child_expect(child, "ready");
    return child;
}

static struct child *with_workers(struct child *pool)
{
    for (int i = 0; i < 3; i++)
        child_expect(pool, "worker ");
    return pool;
}

static json_t *latest_sum(const char *output)
{
    json_t *lines = parse_lines(output);
    for (size_t i = json_array_size(lines); i-- > 0;)
        if (at(json_array_get(lines, i), "target/scope"))
            return json_array_get(lines, i);
    return NULL;
}

static double tries_of(const struct child *monitor)
{
    json_t *sum = latest_sum(file_text(monitor->out_path));
    return json_number_value(at(ROW(sum, "locks", "class", "jobs"), "tries"));
}

static void a_process_with_no_agent_is_read_from_outside(void **state UNUSED)
{
    struct child *bare = ready(START(WORKLOAD("lifecycle")));
    struct result result = RUN(JSON_BATCH, "-n1", "--no-inject", child_pid(bare));
    assert_int_equal(result.status, 0);
    assert_string_equal(string_at(parse_lines(result.out), "0/target/view"), "outside");

    struct mock *mock = mock_start(NULL, "{}");
    json_t *lines = parse_lines(RUN(JSON_BATCH, "-n1", "--agent", "outside", mock->pid).out);
    assert_string_equal(string_at(lines, "0/target/view"), "outside");
    assert_string_equal(mock_polls(mock), "");

    lines = parse_lines(RUN(JSON_BATCH, "-n1", "--agent", "outside", "--", "sleep", "60").out);
    assert_string_equal(string_at(lines, "0/target/view"), "outside");
}

static void a_failed_attach_falls_back_and_says_why(void **state UNUSED)
{
    assert_int_equal(RUN("cp", WORKLOAD("lifecycle"), scratch("java")).status, 0);
    struct child *impostor = ready(START(scratch("java")));
    struct result refused = RUN(JSON_BATCH, "-n1", "--agent", "jvm", child_pid(impostor));
    assert_int_equal(refused.status, 1);
    struct result result = RUN(JSON_BATCH, "-n1", child_pid(impostor));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, textf("%.40s", refused.err));
    assert_string_equal(string_at(parse_lines(result.out), "0/target/view"), "outside");
}

static void a_name_is_a_program_or_a_title_but_no_argument(void **state UNUSED)
{
    const char *name = own_name();
    ready(START(WORKLOAD("lifecycle"), name));
    assert_contains(RUN(JSON_BATCH, "-n1", name).err, "no process of that name");

    struct child *first = ready(START(copy_of(WORKLOAD("lifecycle"))));
    json_t *lines = parse_lines(RUN(JSON_BATCH, "-n1", textf("SHOP%d", getpid())).out);
    assert_int_equal(number_at(lines, "0/target/pid"), first->pid);
    assert_int_equal(RUN(JSON_BATCH, "-n1", textf("%s.zst", name)).status, 1);
    assert_int_equal(RUN(JSON_BATCH, "-n1", textf("./%s", name)).status, 1);

    struct child *second = ready(
        START("bash", "-c", "exec -a \"$1: main process\" \"$0\"", WORKLOAD("lifecycle"), name));
    struct result several = RUN(JSON_BATCH, "-n1", name);
    assert_int_equal(several.status, 1);
    assert_contains(several.err, textf("%d (", first->pid));
    assert_contains(several.err, textf("%d (%s: main process)", second->pid, name));
}

static void a_name_is_found_again_after_a_restart(void **state UNUSED)
{
    const char *program = copy_of(WORKLOAD("lifecycle"));
    struct child *first = ready(START(program)), *monitor = START(JSON_BATCH, own_name());
    child_expect(monitor, textf("\"pid\":%d", first->pid));
    child_finish(first);
    UNTIL(strstr(file_text(monitor->err_path), "waiting for it to start again"));
    struct child *second = START(program);
    child_expect(monitor, "\"restarted\"");
    json_t *last = at(parse_lines(file_text(monitor->out_path)), "-1");
    assert_int_equal(number_at(last, "target/pid"), second->pid);
}

static void a_tree_adds_up_through_the_end_of_a_worker(void **state UNUSED)
{
    struct child *pool = with_workers(START(GCTOP, "run", "--", copy_of(WORKLOAD("pool"))));
    struct child *monitor = START(JSON_BATCH, own_name());
    UNTIL(tries_of(monitor) == 300);
    json_t *sum = latest_sum(file_text(monitor->out_path));
    assert_string_equal(string_at(sum, "target/scope"), "tree");
    assert_int_equal(json_array_size(at(sum, "members")), 4);
    assert_true(number_at(sum, "members/0/rss_bytes") > 64 * MIB);
    assert_in_range(number_at(sum, "host/rss_bytes"), 64 * MIB, 96 * MIB);

    child_send(pool, "replace");
    UNTIL(tries_of(monitor) == 400);
    assert_int_equal(json_array_size(at(latest_sum(file_text(monitor->out_path)), "members")), 4);
    assert_null(latest_sum(RUN(JSON_BATCH, "-n1", child_pid(pool)).out));
}

static void a_named_tree_is_one_target_through_a_restart(void **state UNUSED)
{
    const char *program = copy_of(WORKLOAD("pool")), *file = scratch("pool.zst");
    struct child *first = with_workers(START(program));
    struct child *recorder = START(GCTOP, "record", "-d", "0.1", "-o", file, own_name());
    UNTIL(latest_sum(RUN(JSON_BATCH, file).out));
    child_finish(first);
    struct child *second = with_workers(START(program));
    UNTIL(ROW(latest_sum(RUN(JSON_BATCH, file).out), "advice", "rule", "restarted"));
    kill(recorder->pid, SIGTERM);
    child_finish(recorder);
    const char *page = RUN(GCTOP, "report", file).out;
    assert_contains(page, textf("pid %d and its descendants", second->pid));
    assert_lacks(page, textf("pid %d and its descendants", first->pid));
}

static void a_command_s_tree_ends_with_a_final_sum(void **state UNUSED)
{
    const char *script = "for job in 1 2 3; do \"$0\"; done";
    struct result result =
        RUN(JSON_BATCH, "--tree", "--", "sh", "-c", script, WORKLOAD("lifecycle"));
    assert_int_equal(result.status, 0);
    assert_true(json_is_true(at(latest_sum(result.out), "final")));
    assert_int_equal(number_at(ROW(latest_sum(result.out), "locks", "class", "guard"), "tries"), 6);
}

static void a_tree_s_report_names_the_worker_that_leaked(void **state UNUSED)
{
    struct child *pool = with_workers(START(WORKLOAD("pool")));
    const char *file = scratch("pool.zst");
    struct child *recorder =
        START(GCTOP, "record", "--tree", "-d", "0.5", "-o", file, child_pid(pool));
    child_send(pool, "leak");
    const char *named = textf("pid %s (", child_expect(pool, "leaking "));
    UNTIL(usleep(500000) == 0 && strstr(RUN(GCTOP, "report", file).out, named));
    child_finish(pool);
    assert_int_equal(child_finish(recorder).status, 0);

    const char *page = RUN(GCTOP, "report", file).out;
    assert_contains(page, named);
    assert_lacks(page, "\n\n\n");
    json_t *lines = parse_lines(RUN(GCTOP, "diff", "--format", "json", file, file).out);
    assert_int_equal(json_array_size(lines), 1);
}

static void many_jobs_make_one_page_and_keep_their_json_lines(void **state UNUSED)
{
    FILE *file = fopen(scratch("jobs.jsonl"), "we");
    fputs("{\"gctop_recording\":1}\n", file);
    for (int job = 1; job <= 500; job++)
        fprintf(file,
                "{\"target\":%1$d,\"hello\":{\"gctop\":1,\"pid\":%1$d,\"name\":\"task-%1$d\"}}\n"
                "{\"target\":%1$d,\"time\":\"2030-01-01T00:%2$02d:00.000Z\",\"uptime_ns\":1000000,"
                "\"gc\":{\"count\":2,\"time_ns\":%3$d}}\n",
                job, job / 10, job == 77 ? 900000 : 100);
    fclose(file);
    const char *page = RUN(GCTOP, "report", scratch("jobs.jsonl")).out;
    assert_contains(page, "500 processes");
    assert_contains(page, "task-77");
    assert_in_range(strlen(page), 1, 8000);
    const char *out = RUN(GCTOP, "report", "--tree", "--format", "json", scratch("jobs.jsonl")).out;
    assert_int_equal(json_array_size(parse_lines(out)), 501);
    assert_int_equal(number_at(latest_sum(out), "gc/count"), 1000);
    assert_non_null(ROW(latest_sum(out), "members", "name", "task-77"));
}

static void metrics_carry_the_service_s_name(void **state UNUSED)
{
    struct child *pool = with_workers(START(GCTOP, "run", "--", copy_of(WORKLOAD("pool"))));
    struct child *exporter = START(GCTOP, "export", "--listen", "0", "-d", "0.1", own_name());
    const char *url, *page;
    UNTIL((url = strstr(file_text(exporter->err_path), "http://")) && strchr(url, '\n'));
    url = textf("%.*s", (int)strcspn(url, "\n"), url);
    const char *total = textf("service=\"%s\",class=\"jobs\"} 300\n", own_name());
    UNTIL(strstr(page = RUN("curl", "-s", "--noproxy", "*", url).out, total));
    assert_contains(page, "gctop_up{scope=\"tree\"");
    assert_contains(page, textf("service=\"%s\",class=\"jobs\"} 100\n", own_name()));
    child_finish(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_process_with_no_agent_is_read_from_outside),
        TEST(a_failed_attach_falls_back_and_says_why),
        TEST(a_name_is_a_program_or_a_title_but_no_argument),
        TEST(a_name_is_found_again_after_a_restart),
        TEST(a_tree_adds_up_through_the_end_of_a_worker),
        TEST(a_named_tree_is_one_target_through_a_restart),
        TEST(a_command_s_tree_ends_with_a_final_sum),
        TEST(a_tree_s_report_names_the_worker_that_leaked),
        TEST(many_jobs_make_one_page_and_keep_their_json_lines),
        TEST(metrics_carry_the_service_s_name),
    };
    return RUN_TESTS(tests);
}

#include <signal.h>
#include <unistd.h>

#include "src/recording/recorder.h"
#include "tests/support/mock.h"
#include "tests/support/test.h"
#include "ui/cli/session.h"
#include "ui/print/print.h"

#define COUNTING "{'uptime_ns':@1000000000,'gc':{'count':@10,'pause_ns':@500000000}}"
#define EXAMPLE built("libexec/gctop/example")

static json_t *replayed(const char *path)
{
    return parse_lines(RUN(GCTOP, "-b", "--format", "json", "--limit", "3", path).out);
}

static void record_and_print(struct session *session, struct feed *feed)
{
    const struct query *query = feed->source->settings.query;
    struct selections selections = source_selections(query, feed->latest->schema);
    FILE *live = fopen(scratch("live"), "ae");
    json_format.sample(&(struct printer){.out = live, .query = query}, feed->latest);
    fclose(live);
    assert_true(recorder_add(session->context, feed->latest, &selections, &(struct problem){""}));
}

static void a_replay_prints_what_was_printed_live(void **state UNUSED)
{
    struct child *shop = START(EXAMPLE);
    struct problem problem;
    struct query query;
    child_expect(shop, "shop open");
    kill(shop->pid, SIGUSR1);
    query_init(&query, 3);
    query.every_order = true;
    struct recorder *recorder = recorder_open(scratch("r"), RECORDER_CREATE, 0, &problem);
    session_run(&(struct session){record_and_print, .context = recorder},
                &(struct source_settings){child_pid(shop), .query = &query, .interval_ms = 50,
                                          .count = 40});
    assert_true(recorder_close(recorder, &problem));
    assert_contains(file_text(scratch("live")), "\"rule\":\"hot_lock\"");
    assert_string_equal(RUN(GCTOP, "-b", "--format", "json", "--limit", "3", scratch("r")).out,
                        file_text(scratch("live")));
}

static void a_replay_can_be_sorted_again_and_says_when_that_is_partial(void **state UNUSED)
{
    const char *path = scratch("r");
    assert_int_equal(RUN(GCTOP, "record", "-o", path, "-d", "0.1", "-n", "3", "--", EXAMPLE).status,
                     0);
    assert_lacks(RUN(GCTOP, "-b", "--pane", "heaps", "--sort", "gc_count", path).out, "partial");
    assert_contains(RUN(GCTOP, "-b", "--pane", "heaps", "--sort", "used_bytes", path).out,
                    "partial");
    assert_int_equal(RUN(GCTOP, "-b", "--sort", "nonsense", path).status, 2);
    assert_int_equal(
        json_array_size(parse_lines(RUN(GCTOP, "-b", "-n", "2", "--format", "json", path).out)), 2);
    assert_string_equal(RUN("sh", "-c",
                            textf("zstdcat %s | jq -cs '[.[0].gctop_recording, .[1].hello.name, "
                                  "(.[2:] | map(.gc.count > 0))]'",
                                  path))
                            .out,
                        "[1,\"shop\",[true,true,true]]\n");
}

static void kill_9_loses_nothing_and_the_next_run_adds_to_the_file(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, COUNTING);
    const char *path = scratch("r");
    struct child *recorder = START(GCTOP, "record", "-o", path, "-d", "0.02", mock->pid);
    UNTIL(json_array_size(parse_lines(mock_polls(mock))) > 5);
    assert_contains(RUN(GCTOP, "record", "-o", path, mock->pid).err, "another gctop is recording");
    kill(recorder->pid, SIGKILL);
    child_finish(recorder);
    struct result torn = RUN(GCTOP, "-b", "--format", "json", path);
    size_t kept = json_array_size(parse_lines(torn.out));
    assert_int_equal(torn.status, 0);
    assert_contains(torn.err, "cut short");
    assert_true(kept + 1 >= json_array_size(parse_lines(mock_polls(mock))));

    assert_contains(RUN(GCTOP, "record", "-o", path, "-n", "2", "-d", "0.02", mock->pid).err,
                    "adding to");
    assert_int_equal(json_array_size(replayed(path)), kept + 2);
    assert_int_equal(RUN("zstd", "-qt", path).status, 0);
}

static void a_file_is_replaced_only_when_asked_and_there_is_a_sample(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, COUNTING);
    const char *path = scratch("notes");
    file_write(path, "my notes\n");
    file_write(scratch("new.1"), "my other notes\n");
    struct result refused = RUN(GCTOP, "record", "-o", path, "-n", "1", mock->pid);
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "--overwrite");
    assert_contains(RUN(GCTOP, "record", "-o", scratch("new"), "--max-size", "1M", mock->pid).err,
                    "would replace");
    assert_int_equal(RUN(GCTOP, "record", "--overwrite", "-o", path, "999999999").status, 1);
    assert_string_equal(file_text(path), "my notes\n");
    assert_int_equal(RUN(GCTOP, "record", "-o", scratch("new"), "999999999").status, 1);
    assert_int_equal(access(scratch("new"), F_OK), -1);

    assert_int_equal(RUN(GCTOP, "record", "--overwrite", "-o", path, "-n", "1", mock->pid).status,
                     0);
    assert_contains(RUN(GCTOP, "report", "-o", path, path).err, "would overwrite");
    assert_int_equal(json_array_size(replayed(path)), 1);
}

static void a_full_disk_is_reported_and_leaves_a_readable_file(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, COUNTING);
    struct result run = RUN(
        "sh", "-c",
        textf("ulimit -f 2; exec '%s' record -o %s -d 0.01 %s", GCTOP, scratch("r"), mock->pid));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "cannot write");
    assert_int_equal(json_array_size(replayed(scratch("r"))) + 1,
                     json_array_size(parse_lines(mock_polls(mock))));
}

static void a_target_cannot_plant_advice_or_pass_for_another(void **state UNUSED)
{
    struct mock *mock =
        mock_start(NULL, "{'target':9,'gctop_recording':5,'hello':{},'advice':[{'rule':'r',"
                         "'summary':'s','evidence':'e','meaning':'m','remedy':'rm'}]}");
    json_t *samples =
        parse_lines(RUN("sh", "-c",
                        textf("'%s' record -o - -n 2 -d 0.01 %s | '%s' -b --format json /dev/stdin",
                              GCTOP, mock->pid, GCTOP))
                        .out);
    assert_string_equal(string_at(samples, "1/target/name"), "toy");
    assert_int_equal(json_array_size(at(samples, "1/advice")), 0);
}

/* Never make this file again: it stands for those that users have. */
static void a_recording_of_format_1_still_opens(void **state UNUSED)
{
    const char *path = "tests/recordings/format-1.zst";
    json_t *samples = replayed(path);
    json_t *stored = parse_lines(RUN("zstdcat", path).out);
    assert_int_equal(json_array_size(samples), 300);
    assert_int_equal(number_at(samples, "-1/gc/count"), number_at(stored, "-1/gc/count"));
    assert_string_equal(string_at(samples, "-1/target/runtime"), "ruby");
    const char *report = RUN(GCTOP, "report", path).out;
    assert_contains(report, "RUBY_GC_MALLOC_LIMIT=");
    assert_contains(report, "384 MiB at a peak");
}

static void wrong_usage_is_named(void **state UNUSED)
{
    assert_contains(RUN(GCTOP, "record", "--", "true").err, "-o FILE");
    assert_contains(RUN(GCTOP, "record", "-o", scratch("r"), "--max-size", "5", "--", "true").err,
                    "16K");
    assert_contains(RUN(GCTOP, "record", "-o", scratch("no/r"), "--", "true").err, "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_replay_prints_what_was_printed_live),
        TEST(a_replay_can_be_sorted_again_and_says_when_that_is_partial),
        TEST(kill_9_loses_nothing_and_the_next_run_adds_to_the_file),
        TEST(a_file_is_replaced_only_when_asked_and_there_is_a_sample),
        TEST(a_full_disk_is_reported_and_leaves_a_readable_file),
        TEST(a_target_cannot_plant_advice_or_pass_for_another),
        TEST(a_recording_of_format_1_still_opens),
        TEST(wrong_usage_is_named),
    };
    return RUN_TESTS(tests);
}

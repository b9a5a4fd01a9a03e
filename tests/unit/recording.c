/* The file format: what is written is read back, whatever has been done to the end of the file. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/model/decode.h"
#include "src/model/encode.h"
#include "src/recording/format.h"
#include "src/recording/recorder.h"
#include "src/recording/recording.h"
#include "tests/support/samples.h"
#include "tests/support/seeded.h"

#define START_MS INT64_C(1700000000000)

static struct problem problem;

static off_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_size : -1;
}

static void release_schema(void *schema)
{
    schema_release(schema);
}

static struct schema *hello_of(int pid)
{
    const char *line =
        textf("{\"gctop\":1,\"runtime\":\"toy\",\"pid\":%d,\"instance\":\"a\"}", pid);
    return test_defer(release_schema, decode_hello(line, strlen(line), &problem));
}

/* Sample `number` is at that second, and has counted its square. */
static void add(struct recorder *recorder, struct schema *schema, int number)
{
    char line[128];
    snprintf(line, sizeof line, "{\"uptime_ns\":%d000000000,\"gc\":{\"count\":%d}}", number + 1,
             number * number);
    char *stamped =
        encode_stamped(line, strlen(line), START_MS + INT64_C(1000) * number, NULL, NULL);
    struct sample *sample = decode_sample(schema, stamped, strlen(stamped), NULL, &problem);
    assert_true(recorder_add(recorder, sample, NULL, &problem));
    sample_release(sample);
    free(stamped);
}

/* `ends`, unless NULL, gets the size of the file after each sample. */
static void write_samples(const char *path, int from, int to, off_t *ends)
{
    struct recorder *recorder = recorder_open(path, RECORDER_APPEND, 0, &problem);
    struct schema *schema = hello_of(7);
    if (!recorder)
        fail_msg("%s", problem.text);
    for (int number = from; number < to; number++) {
        add(recorder, schema, number);
        if (ends)
            ends[number] = size_of(path);
    }
    assert_true(recorder_close(recorder, &problem));
}

static void check_sample(struct recording *recording, size_t target, size_t number)
{
    const struct sample *sample = recording_sample(recording, target, number, &problem);
    assert_non_null(sample);
    assert_int_equal(number_at(json_of(sample), "gc/count"), number * number);
    if (number)
        assert_int_equal(number_at(json_of(sample), "gc/count_per_s"), 2 * number - 1);
    else
        assert_true(json_is_null(at(json_of(sample), "gc/count_per_s")));
    sample_release(sample);
}

static void check_all(const char *path, size_t count)
{
    struct recording *recording = recording_open(path, NULL, &problem);
    if (!recording)
        fail_msg("%s", problem.text);
    assert_null(recording_warning(recording));
    assert_int_equal(recording_target_count(recording), 1);
    assert_int_equal(recording_length(recording), count);
    for (size_t number = 0; number < count; number++)
        check_sample(recording, 0, number);
    recording_close(recording);
}

static const char *through(const char *filter, const char *path)
{
    const char *copy = scratch("copy");
    assert_int_equal(RUN("sh", "-c", textf("(%s) <%s >%s", filter, path, copy)).status, 0);
    return copy;
}

static void any_sample_of_any_target_can_be_reached(void **state UNUSED)
{
    struct recorder *recorder = recorder_open(scratch("r"), RECORDER_CREATE, 0, &problem);
    struct schema *schemas[] = {hello_of(7), hello_of(8)};
    for (int i = 0; i < 1200; i++)
        add(recorder, schemas[i % 2], i / 2);
    assert_true(recorder_close(recorder, &problem));
    assert_null(recorder_open(scratch("r"), RECORDER_CREATE, 0, &problem));

    struct recording *recording = recording_open(scratch("r"), NULL, &problem);
    assert_int_equal(recording_target(recording, 1)->pid, 8);
    assert_int_equal(recording_target(recording, 1)->sample_count, 600);
    assert_int_equal(recording_nearest(recording, 1, START_MS + 432600), 433);
    assert_int_equal(recording_nearest(recording, 0, 0), 0);
    seeded_start();
    for (int i = 0; i < 500; i++)
        check_sample(recording, seeded_below(2), seeded_below(600));
    recording_close(recording);
}

/* `ends` are the offsets from which each sample has to be there. */
static void cut_at_every_byte(const char *path, const off_t *ends, size_t whole, size_t slack)
{
    for (off_t size = size_of(path) - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        while (whole && ends[whole - 1] > size)
            whole--;
        struct recording *recording = recording_open(path, NULL, &problem);
        if (!recording) {
            assert_int_equal(whole, 0);
            assert_contains(problem.text, " sample");
            continue;
        }
        assert_in_range(recording_length(recording), whole, whole + slack);
        check_sample(recording, 0, recording_length(recording) - 1);
        recording_close(recording);
    }
}

static void a_cut_at_any_byte_keeps_every_whole_sample(void **state UNUSED)
{
    enum { COUNT = 270 };
    off_t ends[COUNT];
    write_samples(scratch("r"), 0, COUNT, ends);
    /* The sample that ends a frame is whole before the frame's checksum and index are. */
    cut_at_every_byte(scratch("r"), ends, COUNT, 1);
}

static void so_does_a_cut_of_a_plain_file(void **state UNUSED)
{
    off_t ends[5];
    write_samples(scratch("r"), 0, 5, NULL);
    const char *plain = through("zstdcat", scratch("r")), *text = file_text(plain), *at = text;
    for (int line = -2; line < 5; line++, at++) {
        at = strchr(at, '\n');
        if (line >= 0)
            ends[line] = at - text;
    }
    cut_at_every_byte(plain, ends, 5, 0);
}

static void appending_after_any_cut_leaves_a_sound_file(void **state UNUSED)
{
    off_t ends[300];
    write_samples(scratch("r"), 0, 300, ends);
    seeded_start();
    for (int round = 0; round < 12; round++) {
        /* Within the header, the first index, the last one, and anywhere. */
        off_t sizes[] = {2,
                         20,
                         ends[0] - 1,
                         ends[253] - 100,
                         size_of(scratch("r")) - 1,
                         seeded_below(ends[299])};
        const char *cut = through(textf("head -c %ld", sizes[round < 5 ? round : 5]), scratch("r"));
        struct recording *torn = recording_open(cut, NULL, &problem);
        int kept = torn ? (int)recording_length(torn) : 0;
        recording_close(torn);
        write_samples(cut, kept, kept + 3, NULL);
        check_all(cut, kept + 3);
        assert_int_equal(RUN("zstd", "-qt", cut).status, 0);
    }
}

static void files_as_users_pass_them_on_read_alike(void **state UNUSED)
{
    static const char *const filters[] = {"zstdcat",
                                          "zstdcat | zstd -19",
                                          "zstdcat | jq -cS .",
                                          "zstdcat | sed 's/$/\\r\\n/'",
                                          "printf '\\357\\273\\277'; zstdcat",
                                          "zstdcat | head -c -1",
                                          "zstdcat | split -b 1000 --filter zstd"};
    write_samples(scratch("r"), 0, 300, NULL);
    for (size_t i = 0; i < LENGTH(filters); i++)
        check_all(through(filters[i], scratch("r")), 300);
}

static void other_files_are_refused_with_the_cause(void **state UNUSED)
{
    static const char *const cases[][2] = {
        {"true", "is empty"},
        {"echo hello", "is not a gctop recording"},
        {"echo hello | zstd", "is not a gctop recording"},
        {"zstdcat | gzip", "gzip"},
        {"zstdcat | jq .", "jq -c"},
        {"zstdcat | tail -n 2", "has lost the first lines"},
        {"zstdcat | sed 's/recording\":1/recording\":2/'", "upgrade gctop"},
        {"head -c 18000000 /dev/zero | zstd", "more than 17 MiB"},
    };
    write_samples(scratch("r"), 0, 3, NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_null(recording_open(through(cases[i][0], scratch("r")), NULL, &problem));
        assert_contains(problem.text, cases[i][1]);
    }
}

static void damage_costs_one_frame_and_never_gives_a_wrong_figure(void **state UNUSED)
{
    off_t ends[700];
    write_samples(scratch("r"), 0, 700, ends);
    int fd = open(scratch("r"), O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "rubbish rubbish rubbish rubbish rubbish", 39, ends[400]), 39);
    close(fd);
    struct result run = RUN(GCTOP, "-b", "--format", "json", "--pane", "summary", scratch("r"));
    json_t *samples = parse_lines(run.out), *sample;
    size_t i;
    assert_contains(run.err, "is damaged");
    assert_in_range(json_array_size(samples), 700 - 256, 699);
    json_array_foreach (samples, i, sample)
        assert_near(number_at(sample, "gc/count"), pow(number_at(sample, "uptime_ns") / 1e9 - 1, 2),
                    0);
    assert_int_equal(number_at(samples, "-1/gc/count"), 699 * 699);
}

static void a_wrong_checksum_refuses_the_frame(void **state UNUSED)
{
    write_samples(scratch("r"), 0, 3, NULL);
    int fd = open(scratch("r"), O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "\0\0\0\0", 4, size_of(scratch("r")) - (off_t)INDEX_BYTES(5) - 4),
                     4);
    close(fd);
    assert_null(recording_open(scratch("r"), NULL, &problem));
    assert_contains(problem.text, "is damaged");
}

static void rotation_keeps_two_files_within_the_size(void **state UNUSED)
{
    struct recorder *recorder = recorder_open(scratch("r"), RECORDER_APPEND, 20000, &problem);
    struct schema *schema = hello_of(7);
    for (int number = 0; number < 2000; number++) {
        add(recorder, schema, number);
        assert_true(size_of(scratch("r")) + size_of(scratch("r.1")) <= 20000);
    }
    assert_true(recorder_close(recorder, &problem));
    assert_true(size_of(scratch("r.1")) > 7000);

    struct recording *both =
        recording_open(through(textf("cat %s -", scratch("r.1")), scratch("r")), NULL, &problem);
    const struct recorded_target *target = recording_target(both, 0);
    assert_int_equal(recording_target_count(both), 1);
    assert_int_equal(target->last_ms, START_MS + 1999000);
    assert_int_equal(target->sample_count, (target->last_ms - target->first_ms) / 1000 + 1);
    recording_close(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_sample_of_any_target_can_be_reached),
        TEST(a_cut_at_any_byte_keeps_every_whole_sample),
        TEST(so_does_a_cut_of_a_plain_file),
        TEST(appending_after_any_cut_leaves_a_sound_file),
        TEST(files_as_users_pass_them_on_read_alike),
        TEST(other_files_are_refused_with_the_cause),
        TEST(damage_costs_one_frame_and_never_gives_a_wrong_figure),
        TEST(a_wrong_checksum_refuses_the_frame),
        TEST(rotation_keeps_two_files_within_the_size),
    };
    return RUN_TESTS(tests);
}

/* The `memory` table, against processes that know what they have touched. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/host.h"
#include "src/base/smaps.h"
#include "src/source/memory_table.h"

#include "tests/support/mock.h"
#include "tests/support/test.h"

enum { MIB = 1 << 20 };

static char *touched(size_t size, int flags)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memset(memory, 1, size);
}

static double sum_of_parts(json_t *sample)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(at(sample, "memory")); i++)
        sum += number_at(sample, textf("memory/%zu/resident_bytes", i));
    return sum;
}

static void the_parts_add_up_to_rss(void **state UNUSED)
{
    char *heap = touched(24 * MIB, MAP_PRIVATE);
    struct child *host = mock_start(NULL, "{}")->child;
    munmap(heap, 24 * MIB);
    json_t *sample = at(parse_lines(RUN(GCTOP, "-b", "-n", "1", "--format", "json", "--pane",
                                        "memory", child_pid(host))
                                        .out),
                        "0");
    assert_near(sum_of_parts(sample), number_at(sample, "host/rss_bytes"), 0.05);
    assert_true(number_at(ROW(sample, "memory", "id", "anonymous"), "resident_bytes") >= 24 * MIB);
    assert_true(number_at(ROW(sample, "memory", "id", "code"), "resident_bytes") > 0);
}

static void an_agent_s_ranges_have_their_names_from_the_first_sample(void **state UNUSED)
{
    char *heap = touched(16 * MIB, MAP_PRIVATE);
    /* A mapping of its own, which the kernel cannot merge with a neighbour. The mock inherits it.
     */
    assert_int_equal(madvise(heap, 16 * MIB, MADV_DONTDUMP), 0);
    struct mock *mock =
        mock_start(NULL, textf("{'memory_ranges':[{'name':'Toy heap','start':'%p','end':'%p'}]}",
                               (void *)heap, (void *)(heap + 16 * MIB)));
    munmap(heap, 16 * MIB);
    json_t *sample =
        at(parse_lines(RUN(GCTOP, "-b", "-n", "1", "--format", "json", mock->pid).out), "0");
    assert_near(number_at(ROW(sample, "memory", "name", "Toy heap"), "resident_bytes"), 16 * MIB,
                0);
}

static const char *mapping(const char *heading, int resident_kib, int anonymous_kib,
                           const char *flags)
{
    return textf("%s\nRss: %d kB\nPss: %d kB\nAnonymous: %d kB\nVmFlags: rd wr %s\n", heading,
                 resident_kib, resident_kib / 2, anonymous_kib, flags);
}

static void each_kind_of_mapping_goes_to_its_part(void **state UNUSED)
{
    static const struct {
        const char *id;
        int kib;
    } expected[] = {{"malloc", 1100}, {"stacks", 72},  {"code", 40},       {"generated_code", 16},
                    {"files", 6},     {"shared", 200}, {"anonymous", 502}, {"Go: heap", 300}};
    struct smaps_parts parts;
    file_write(
        scratch("smaps"),
        textf("%s%s%s%s%s%s%s%s%s%s%s",
              mapping("400000-500000 r-xp 0 08:01 7 /usr/lib/libjemalloc.so.2", 40, 0, ""),
              mapping("500000-600000 rw-p 0 08:01 7 /usr/lib/libjemalloc.so.2", 8, 2, ""),
              mapping("700000-900000 rw-p 0 00:00 0 [heap]", 100, 100, ""),
              mapping("7f0004000000-7f0004200000 rw-p 0 00:00 0", 1000, 1000, "nr"),
              mapping("7f0008000000-7f0008200000 rw-p 0 00:00 0", 500, 500, ""),
              mapping("7f0010000000-7f0010001000 ---p 0 00:00 0", 0, 0, ""),
              mapping("7f0010001000-7f0010801000 rw-p 0 00:00 0", 64, 64, ""),
              mapping("7f0020000000-7f0020100000 rwxp 0 00:00 0", 16, 16, ""),
              mapping("7f0030000000-7f0030100000 rw-s 0 00:01 9 /dev/zero (deleted)", 200, 0, ""),
              mapping("7f0041000000-7f0041100000 rw-p 0 00:00 0 [anon: Go: heap]", 300, 300, ""),
              mapping("7ffc00000000-7ffc00021000 rw-p 0 00:00 0 [stack]", 8, 8, "")));
    int fd = open(scratch("smaps"), O_RDONLY | O_CLOEXEC);
    assert_true(smaps_split(fd, &(struct smaps_ranges){0}, &parts));
    close(fd);
    assert_int_equal(parts.count, sizeof expected / sizeof *expected);
    for (size_t i = 0; i < parts.count; i++) {
        assert_string_equal(parts.at[i].id, expected[i].id);
        assert_int_equal(parts.at[i].resident_bytes, expected[i].kib * 1024);
        assert_int_equal(parts.at[i].proportional_bytes, expected[i].kib * 512);
    }
    assert_contains(parts.at[6].name, "jemalloc");
}

static double read_part(struct memory_table **table, const struct memory_request *request,
                        const char *id)
{
    struct rows rows = memory_table_rows(table, request);
    double bytes = row_number(rows_with(&rows, COL_ID, id), COL_RESIDENT_BYTES);
    rows_clear(&rows);
    return bytes;
}

static void a_large_map_is_read_aside_and_growth_between_readings_has_a_row(void **state UNUSED)
{
    struct memory_table *table = NULL;
    struct memory_request request = {
        .pid = getpid(), .rss_bytes = 8e9, .interval_ms = 3600000, .sharers = 1};
    UNTIL(read_part(&table, &request, "code") > 0);
    char *shared = touched(MIB, MAP_SHARED);
    request.rss_bytes += MIB;
    assert_near(read_part(&table, &request, "unread"), MIB, 0);
    assert_false(read_part(&table, &request, "shared") >= MIB);
    request.interval_ms = 0;
    UNTIL(read_part(&table, &request, "shared") >= MIB);
    munmap(shared, MIB);
    memory_table_close(&table);
}

static void oom_kills_and_pressure_are_those_of_the_limiting_cgroup(void **state UNUSED)
{
    struct host host = {0};
    assert_int_equal(RUN("mkdir", "-p", scratch("pod/app"), scratch("memory/old")).status, 0);
    file_write(scratch("pod/memory.max"), "1000\n");
    file_write(scratch("pod/memory.events"), "oom 5\noom_kill 3\noom_group_kill 0\n");
    file_write(scratch("pod/app/memory.events"), "oom_kill 1\n");
    file_write(scratch("pod/memory.pressure"),
               "some avg10=12.50 avg60=1.00 total=9\nfull avg10=2.00\n");
    file_write(scratch("memory/old/memory.oom_control"),
               "oom_kill_disable 0\nunder_oom 0\noom_kill 7\n");
    host_find_limits(&host, scratch(""), "0::/pod/app\n");
    assert_near(host_read_cgroup(&host).oom_kills, 3, 0);
    assert_near(host_read_cgroup(&host).memory_pressure_percent, 12.5, 0);
    host_close(&host);
    host_find_limits(&host, scratch(""), "4:memory:/old\n");
    assert_near(host_read_cgroup(&host).oom_kills, 7, 0);
    assert_true(isnan(host_read_cgroup(&host).memory_pressure_percent));
    host_close(&host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_parts_add_up_to_rss),
        TEST(an_agent_s_ranges_have_their_names_from_the_first_sample),
        TEST(each_kind_of_mapping_goes_to_its_part),
        TEST(a_large_map_is_read_aside_and_growth_between_readings_has_a_row),
        TEST(oom_kills_and_pressure_are_those_of_the_limiting_cgroup),
    };
    return RUN_TESTS(tests);
}

/* The probe's ranking against a plain sort, and its JSON against jansson's, on seeded input. */
#include <string.h>

#include "tests/support/seeded.h"
#include "tests/unit/probe/answer.h"

enum { MOST_ROWS = 400 };

static struct fake {
    char id[16], name[8];
    bool vacant, sized;
    uint64_t bytes;
} fakes[MOST_ROWS];
static size_t fake_count;

static size_t begin(void *context UNUSED, bool wanted UNUSED)
{
    return fake_count;
}

static bool read_fake(void *context UNUSED, size_t slot, struct row *row)
{
    row_text(row, HEAP_ID, fakes[slot].id);
    row_text(row, HEAP_NAME, fakes[slot].name);
    if (fakes[slot].sized)
        row_number(row, HEAP_BYTES, fakes[slot].bytes);
    return !fakes[slot].vacant;
}

static json_t *answer(const char *poll)
{
    static const struct column columns[] = {HEAP_COLUMNS};
    static const struct table table = {
        .columns = columns, .column_count = LENGTH(columns), .begin = begin, .read = read_fake};
    return agent_answer(&(struct agent){.name = "fake", .tables[TABLE_HEAPS] = &table}, NULL, poll);
}

static int by_size(const void *left, const void *right, void *ascending)
{
    const struct fake *a = *(struct fake *const *)left, *b = *(struct fake *const *)right;
    if (a->sized != b->sized)
        return a->sized ? -1 : 1;
    if (a->sized && a->bytes != b->bytes)
        return (a->bytes < b->bytes) == *(bool *)ascending ? -1 : 1;
    return a < b ? -1 : 1;
}

static void the_top_rows_are_those_of_a_full_sort(void **state UNUSED)
{
    seeded_start();
    for (int round = 0; round < 300; round++) {
        const struct fake *matching[MOST_ROWS];
        size_t count = 0, population = 0, limit = seeded_below(30);
        bool ascending = seeded_below(2), filtered = seeded_below(2);
        fake_count = seeded_below(MOST_ROWS);
        for (size_t i = 0; i < fake_count; i++) {
            fakes[i] = (struct fake){
                .vacant = !seeded_below(5), .sized = seeded_below(9), .bytes = seeded_below(200)};
            snprintf(fakes[i].id, sizeof fakes[i].id, "%zu", i);
            snprintf(fakes[i].name, sizeof fakes[i].name, "%s", seeded_below(3) ? "web" : "myDB");
            population += !fakes[i].vacant;
            if (!fakes[i].vacant && (!filtered || *fakes[i].name == 'm'))
                matching[count++] = &fakes[i];
        }
        qsort_r(matching, count, sizeof(struct fake *), by_size, &ascending);
        json_t *snapshot = answer(textf("{'select':[{'table':'heaps','sort':'heap_bytes','"
                                        "limit':%zu,'ascending':%s,'filter':'%s'}]}",
                                        limit, ascending ? "true" : "false", filtered ? "db" : ""));
        assert_int_equal(json_array_size(at(snapshot, "heaps")), count < limit ? count : limit);
        for (size_t i = 0; i < count && i < limit; i++)
            assert_string_equal(string_at(snapshot, textf("heaps/%zu/id", i)), matching[i]->id);
        if (limit) {
            assert_int_equal(number_at(snapshot, "about/heaps/population"), population);
            assert_int_equal(number_at(snapshot, "about/heaps/matched"), count);
        }
    }
}

static void selections_make_a_union_with_the_kept_rows(void **state UNUSED)
{
    for (fake_count = 0; fake_count < 20; fake_count++) {
        fakes[fake_count] = (struct fake){.sized = true, .bytes = fake_count % 12};
        snprintf(fakes[fake_count].id, sizeof fakes[0].id, "%zu", fake_count);
    }
    json_t *heaps = at(answer("{'select':[{'table':'heaps','limit':2,'keep':[{'id':'3'},{'"
                              "id':'11'},{'id':'none'}]},"
                              "{'table':'heaps','sort':'id','limit':1}]}"),
                       "heaps"),
           *heap;
    const char *ids = "";
    size_t i;
    json_array_foreach (heaps, i, heap)
        ids = textf("%s %s", ids, string_at(heap, "id"));
    assert_string_equal(ids, " 11 10 3 19");
}

static void any_bytes_are_written_as_json_and_valid_text_survives_both_ways(void **state UNUSED)
{
    seeded_start();
    for (int round = 0; round < 3000; round++) {
        char text[80];
        struct json_writer out = {0};
        struct request request;
        seeded_text(text, sizeof text);
        json_begin_array(&out, NULL);
        json_write_text(&out, NULL, text);
        json_write_number(&out, NULL, UINT64_MAX);
        json_end_array(&out);
        json_t *written = test_keep(json_loadb(out.data, out.size, 0, NULL)),
               *valid = test_keep(json_string(text));
        json_writer_free(&out);
        assert_int_equal(json_integer_value(at(written, "1")), INT64_MAX);
        if (!valid) {
            assert_contains(string_at(written, "0"), "\uFFFD");
            continue;
        }
        assert_string_equal(string_at(written, "0"), text);
        json_t *poll = test_keep(
            json_pack("{s{s[{sssO}]}}", "poll", "select", "table", "heaps", "filter", valid));
        assert_null(request_parse(
            &request, test_defer(free, json_dumps(poll, round % 2 ? JSON_ENSURE_ASCII : 0)), NULL));
        assert_string_equal(request.selections[0].filter, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_top_rows_are_those_of_a_full_sort),
        TEST(selections_make_a_union_with_the_kept_rows),
        TEST(any_bytes_are_written_as_json_and_valid_text_survives_both_ways),
    };
    return RUN_TESTS(tests);
}

/* Holds the manual against the tables that the program runs on. */
#include <string.h>

#include "tests/support/test.h"
#include "ui/screen/core/keys.h"

static void it_lists_every_key(void **state UNUSED)
{
    const char *page = file_text("man/gctop.1");
    size_t listed = 0;
    static const struct screen no_target;
    struct key keys[MAX_KEYS];
    size_t key_count = keys_list(&no_target, keys);
    for (size_t i = 0; i < key_count; i++)
        assert_contains(
            page, textf("\n.It Ic %s%s\n", *keys[i].names == '?' ? "\\&" : "", keys[i].names));
    for (const char *at = page; (at = strstr(at, "\n.It Ic ")); at++)
        listed++;
    assert_int_equal(listed, key_count);
}

static void it_lists_every_column(void **state UNUSED)
{
    for (const struct table *table = table_descriptors + TABLE_GC;
         table < table_descriptors + TABLE_AGENT; table++) {
        if (table->family || table == &table_descriptors[TABLE_GAUGES])
            continue;
        char *section = strstr(file_text("man/gctop.1"), textf("\n.Ss %s", table->name));
        assert_non_null(section);
        *strstr(section, "\n.El") = '\0';
        FOR_COLUMNS (column, table)
            assert_contains(section,
                            textf(".It Li %s No %s\n", column_key(column->id), column->label));
    }
}

static void it_lists_every_option_and_command(void **state UNUSED)
{
    const char *page = file_text("man/gctop.1"), *help = RUN(GCTOP, "--help").out;
    assert_contains(help, "--sort");
    for (const char *at = strstr(help, "Options:"); (at = strstr(at, " --")); at++)
        assert_contains(page, textf("Fl -%.*s", (int)strcspn(at + 3, " "), at + 3));
    for (const char *at = help; (at = strstr(at, "\n  gctop ")); at++)
        if (at[9] >= 'a')
            assert_contains(page, textf("\n.It Cm %.*s\n", (int)strcspn(at + 9, " "), at + 9));
}

static void it_names_every_function_of_the_library(void **state UNUSED)
{
    const char *page = file_text("man/libgctop.3");
    for (const char *at = file_text("runtime/include/gctop.h"); (at = strstr(at, "gctop_")); at++) {
        int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyz_");
        if (at[length] == '(')
            assert_contains(page, textf("Fn %.*s", length, at));
    }
}

static void the_library_s_example_builds_and_runs(void **state UNUSED)
{
    char *program = strstr(file_text("man/libgctop.3"), "#include <gctop.h>");
    *strstr(program, ".Ed") = '\0';
    file_write(scratch("toy.c"), program);
    struct result build =
        RUN("cc", "-Wall", "-Werror", "-o", scratch("toy"), scratch("toy.c"), "-I",
            built("include"), "-L", built("lib"), "-lgctop", textf("-Wl,-rpath,%s", built("lib")));
    assert_string_equal(build.err, "");
    json_t *last =
        at(parse_lines(RUN(GCTOP, "-b", "--format", "json", "--", scratch("toy")).out), "-1");
    assert_int_equal(number_at(ROW(last, "reasons", "reason", "heap full"), "count"), 100);
    assert_int_equal(number_at(ROW(last, "locks", "class", "symbol table"), "tries"), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_lists_every_key),
        TEST(it_lists_every_column),
        TEST(it_lists_every_option_and_command),
        TEST(it_names_every_function_of_the_library),
        TEST(the_library_s_example_builds_and_runs),
    };
    return RUN_TESTS(tests);
}

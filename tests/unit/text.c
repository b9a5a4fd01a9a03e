/* Numbers and names on their way to a terminal. */
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "src/base/problem.h"
#include "tests/support/seeded.h"
#include "tests/support/test.h"
#include "ui/format/figure.h"
#include "ui/format/text.h"
#include "ui/screen/core/output.h"

static void figures_read_as_a_person_expects(void **state UNUSED)
{
    static const struct {
        double value;
        enum unit unit;
        const char *text;
    } cases[] = {{NAN, UNIT_BYTES, "-"},       {0, UNIT_COUNT, "0"},
                 {999, UNIT_COUNT, "999"},     {999.6, UNIT_COUNT, "1.0k"},
                 {88200, UNIT_COUNT, "88.2k"}, {0.04, UNIT_COUNT, "0.04"},
                 {1023, UNIT_BYTES, "1.0K"},   {197132288, UNIT_BYTES, "188M"},
                 {9.2e18, UNIT_BYTES, "8.0E"}, {999.7e3, UNIT_NS, "1.0ms"},
                 {3800, UNIT_NS, "3.8µs"},     {5.02e9, UNIT_NS, "5.02s"},
                 {119.7e9, UNIT_NS, "2m00s"},  {7380e9, UNIT_NS, "2h03m"},
                 {384e6, UNIT_SHARE, "38.4"},  {120e9, UNIT_SHARE, "12000"},
                 {-2048, UNIT_BYTES, "-2.0K"}, {4194304, UNIT_ID, "4194304"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(figure_of(cases[i].value, cases[i].unit).text, cases[i].text);
    assert_string_equal(figure_in_full(1020304).text, "1,020,304");
}

static double read_back(const char *text, enum unit unit)
{
    static const char *const spans[] = {"ns", "µs", "ms", "s", "m", "h", "d"};
    static const double span_ns[] = {1, 1e3, 1e6, 1e9, 60e9, 3600e9, 86400e9};
    char *suffix;
    double value = strtod(text, &suffix);
    if (unit != UNIT_NS)
        return *suffix && *suffix != 'B'
                   ? value * pow(unit == UNIT_BYTES ? 1024 : 1000,
                                 1 + strcspn("KMGTPE", textf("%c", *suffix & ~0x20)))
                   : value;
    size_t i = 0;
    while (strncmp(suffix, spans[i], strlen(spans[i])) != 0)
        i++;
    suffix += strlen(spans[i]);
    return value * span_ns[i] + (*suffix ? read_back(suffix, unit) : 0);
}

static void any_number_fits_its_cell_and_keeps_its_size(void **state UNUSED)
{
    static const enum unit units[] = {UNIT_COUNT, UNIT_BYTES, UNIT_NS, UNIT_PERCENT};
    seeded_start();
    for (int round = 0; round < 20000; round++) {
        enum unit unit = units[round % LENGTH(units)];
        double value = round % 3
                           ? floor(pow(10, 1 + 17.9 * drand48()))
                           : floor(pow(1000, 1 + seeded_below(6)) * (0.999 + drand48() / 1000));
        assert_in_range(text_width(figure_of(value, unit).text), 1, FIGURE_CELLS);
        assert_in_range(text_width(figure_of(-value, unit).text), 1, FIGURE_CELLS);
        assert_in_range(text_width(figure_of(value * 1e200, unit).text), 1, FIGURE_CELLS);
        assert_near(read_back(figure_of(value, unit).text, unit), value, 0.055);
    }
}

static void any_name_fits_its_cells_and_cannot_steer_the_terminal(void **state UNUSED)
{
    seeded_start();
    for (int round = 0; round < 20000; round++) {
        char text[80], fitted[TEXT_BYTES];
        wchar_t wide[TEXT_BYTES];
        int width = (int)seeded_below(14);
        seeded_text(text, sizeof text);
        int cells = (round % 2 ? text_fit : text_fit_end)(fitted, text, width);
        size_t count = mbstowcs(wide, fitted, TEXT_BYTES);
        assert_int_not_equal(count, (size_t)-1);
        /* wcswidth is -1 if any of them is a control character. */
        assert_int_equal(wcswidth(wide, count), cells);
        assert_true(cells <= width);
        assert_true(cells >= width - 1 || cells == text_width(text));
    }
}

static void a_program_s_output_loses_its_escapes_and_stays_bounded(void **state UNUSED)
{
    static struct output output;
    static const char bytes[] = "\033[1;31mred\033[0m\r\n\033]0;title\aa\tb\r\n10%\r99%\r\nrest";
    for (const char *at = bytes; *at; at++)
        output_add(&output, at, 1);
    assert_int_equal(output_count(&output), 4);
    assert_string_equal(output_line(&output, 0), "red");
    assert_string_equal(output_line(&output, 1), "a       b");
    assert_string_equal(output_line(&output, 2), "99%");
    assert_string_equal(output_line(&output, 3), "rest");
    for (int i = 0; i < 3 * OUTPUT_LINES; i++)
        output_add(&output, textf("%05d\n", i), 6);
    assert_int_equal(output_count(&output), OUTPUT_LINES);
    assert_string_equal(output_line(&output, 0), "04000");
    output_clear(&output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(figures_read_as_a_person_expects),
        TEST(any_number_fits_its_cell_and_keeps_its_size),
        TEST(any_name_fits_its_cells_and_cannot_steer_the_terminal),
        TEST(a_program_s_output_loses_its_escapes_and_stays_bounded),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return RUN_TESTS(tests);
}

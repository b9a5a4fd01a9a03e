/*
 * What programs and users of a release rely on. For each runtime, RELEASE has a recording that the
 * release made, two lines that its agent sent (NAME.wire.zst), and what the release printed for
 * both (NAME.out.zst). Every field, CSV column and metric of that output must keep its value.
 *
 * To pin a release, run this with PIN set to its gctop, which writes NAME.out.zst.
 */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/toy.h"

#define RELEASE "tests/compat/0.1.0/"

/*
 * Figures that were corrected on purpose. A pattern matches the path that a failure prints, such as
 * "jvm/report/0/gc/pause_ns". The value may then differ, and with `may_go` be missing too.
 */
static const struct correction {
    const char *pattern, *reason;
    bool may_go;
} corrections[] = {
    {.pattern = "*/advice/*/summary", .reason = "The wording of advice is for people."},
    {.pattern = "*/advice/*/evidence", .reason = "The same."},
    {.pattern = "*/advice/*/meaning", .reason = "The same."},
    {.pattern = "*/advice/*/remedy", .reason = "The same."},
    {.pattern = "erlang/*/period/stopped_percent",
     .reason = "A BEAM never stops as a whole: this was the sum of the pauses of its processes."},
};

static const char *const runtimes[] = {"libgctop", "erlang", "ruby", "jvm", "native"};
static const char *const csv_panes[] = {"summary", "host",   "gauges", "heaps", "stores",  "gc",
                                        "reasons", "phases", "recent", "locks", "threads", "waits"};

static const char *monitor(void)
{
    return getenv("PIN") ? getenv("PIN") : GCTOP;
}

static char *unzipped(const char *runtime, const char *suffix)
{
    struct result result = RUN("zstd", "-dc", textf(RELEASE "%s.%s.zst", runtime, suffix));
    assert_int_equal(result.status, 0);
    return (char *)result.out;
}

static void add_output(json_t *outputs, const char *name, struct result result)
{
    if (result.status != 0)
        fail_msg("%s ended with %d: %s", name, result.status, result.err);
    json_object_set_new(outputs, name, json_string(result.out));
}

static const char *metrics_of(const char *runtime)
{
    char *snapshot = unzipped(runtime, "wire"), *hello = strsep(&snapshot, "\n");
    struct mock *mock = mock_start(hello, strsep(&snapshot, "\n"));
    struct child *exporter = START(monitor(), "export", "--listen", "0", "-d", "0.1", mock->pid);
    const char *url, *page;
    UNTIL((url = strstr(file_text(exporter->err_path), "http://")) && strchr(url, '\n'));
    url = textf("%.*s", (int)strcspn(url, "\n"), url);
    UNTIL(strstr(page = RUN("curl", "-s", "--noproxy", "*", url).out, "gctop_uptime_seconds{"));
    file_write(scratch("page"), page);
    /* The mock's pid, age and use of the machine differ from run to run, and so may advice. */
    return RUN("sed", "-E", "-e", "s/pid=\"[0-9]+\"/pid=\"1\"/", "-e",
               "/^gctop_(uptime|process)_/s/ [^ ]+$/ 0/", "-e", "/gctop_(advice|process_thr)/d",
               scratch("page"))
        .out;
}

/* Everything that the monitor prints for a runtime: texts, by name. */
static json_t *outputs_of(const char *runtime)
{
    const char *file = textf(RELEASE "%s.zst", runtime), *gctop = monitor();
    json_t *outputs = test_keep(json_object());
    add_output(outputs, "batch", RUN(gctop, "-b", "--format", "json", file));
    add_output(outputs, "instances",
               RUN(gctop, "-b", "--format", "json", "--pane", "locks", "--group", "instance",
                   "--sort", "locks.wait_ns", "--limit", "3", file));
    add_output(outputs, "report", RUN(gctop, "report", "--format", "json", file));
    add_output(outputs, "diff",
               RUN(gctop, "diff", "--format", "json", file, textf(RELEASE "%s.zst", runtimes[0])));
    for (size_t i = 0; i < sizeof csv_panes / sizeof *csv_panes; i++)
        add_output(outputs, textf("csv/%s", csv_panes[i]),
                   RUN(gctop, "-b", "--format", "csv", "--pane", csv_panes[i], file));
    json_object_set_new(outputs, "metrics", json_string(metrics_of(runtime)));
    return outputs;
}

/* The functions below turn an output into `figures`, an object of plain values by path. */

/* New rules and newly compared figures may come between the old, so these go by what they are. */
static const char *element_name(const json_t *element, size_t index)
{
    const char *rule = json_string_value(json_object_get(element, "rule"));
    const char *row = json_string_value(json_object_get(element, "row"));
    if (json_object_get(element, "change_percent"))
        return textf("%s.%s %s", json_string_value(json_object_get(element, "table")),
                     json_string_value(json_object_get(element, "field")), row ? row : "");
    return rule ? rule : textf("%zu", index);
}

static void flatten_json(json_t *figures, const char *path, json_t *value) // NOLINT(*-recursion)
{
    const char *key;
    json_t *part;
    size_t i;
    json_object_set_new(figures, path,
                        json_is_object(value)  ? json_string("an object")
                        : json_is_array(value) ? json_string("an array")
                                               : json_incref(value));
    json_object_foreach (value, key, part)
        flatten_json(figures, textf("%s/%s", path, key), part);
    json_array_foreach (value, i, part)
        flatten_json(figures, textf("%s/%s", path, element_name(part, i)), part);
}

static json_t *text_or_number(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return *text && !*end && isfinite(number) ? json_real(number) : json_string(text);
}

/* The next cell of a CSV line, with its quotes. */
static char *next_cell(char **line)
{
    char *cell = *line, *at = cell;
    for (bool quoted = false; at && *at && (quoted || *at != ','); at++)
        quoted ^= *at == '"';
    *line = at && *at ? at + 1 : NULL;
    if (at)
        *at = '\0';
    return cell;
}

static void flatten_csv(json_t *figures, const char *path, char *text)
{
    const char *heading = strsep(&text, "\n");
    char *line = textf("%s", heading);
    for (const char *name; (name = next_cell(&line));)
        json_object_set_new(figures, textf("%s/heading/%s", path, name), json_true());
    for (int row = 0; (line = strsep(&text, "\n")) && *line; row++) {
        char *names = textf("%s", heading);
        for (const char *name, *cell; (name = next_cell(&names)) && (cell = next_cell(&line));)
            json_object_set_new(figures, textf("%s/%d/%s", path, row, name), text_or_number(cell));
    }
}

static void flatten_metrics(json_t *figures, const char *path, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        char *space = strrchr(line, ' ');
        if (space && strncmp(line, "# HELP", 6) != 0)
            json_object_set_new(figures, textf("%s/%.*s", path, (int)(space - line), line),
                                text_or_number(space + 1));
    }
}

static json_t *figures_of(const char *runtime, json_t *outputs)
{
    json_t *figures = test_keep(json_object()), *output;
    const char *name;
    json_object_foreach (outputs, name, output) {
        char *path = textf("%s/%s", runtime, name), *text = textf("%s", json_string_value(output));
        if (strcmp(name, "metrics") == 0)
            flatten_metrics(figures, path, text);
        else if (strncmp(name, "csv/", 4) == 0)
            flatten_csv(figures, path, text);
        else
            flatten_json(figures, path, parse_lines(text));
    }
    return figures;
}

static bool is_kept(const char *path, const json_t *then, const json_t *now)
{
    double number = json_number_value(then);
    if (json_is_number(then) && json_is_number(now)
            ? fabs(json_number_value(now) - number) <= 1e-9 * fabs(number)
            : json_equal(then, now))
        return true;
    for (size_t i = 0; i < sizeof corrections / sizeof *corrections; i++)
        if ((now || corrections[i].may_go) && fnmatch(corrections[i].pattern, path, 0) == 0)
            return true;
    return false;
}

static const char *shown(const json_t *value)
{
    return value ? test_defer(free, json_dumps(value, JSON_ENCODE_ANY)) : "missing";
}

static void pin(const char *runtime, const json_t *outputs)
{
    assert_int_equal(json_dump_file(outputs, scratch("out"), 0), 0);
    assert_int_equal(
        RUN("zstd", "-qf19", scratch("out"), "-o", textf(RELEASE "%s.out.zst", runtime)).status, 0);
}

static void the_output_is_kept(void **state)
{
    const char *runtime = *state, *path;
    json_t *outputs = outputs_of(runtime), *value;
    if (getenv("PIN"))
        pin(runtime, outputs);
    json_t *now = figures_of(runtime, outputs),
           *then = figures_of(runtime, test_keep(json_loads(unzipped(runtime, "out"), 0, NULL)));
    size_t changed = 0;
    json_object_foreach (then, path, value)
        if (!is_kept(path, value, json_object_get(now, path)) && ++changed <= 30)
            print_error("%s was %s, and is %s\n", path, shown(value),
                        shown(json_object_get(now, path)));
    assert_true(json_object_size(then) > 1000);
    assert_int_equal(changed, 0);
}

static void a_client_of_the_header_runs_with_today_s_library(void **state UNUSED)
{
    static const struct {
        const char *path;
        double value;
    } expected[] = {{"heaps/0/heap_bytes", 4096},
                    {"heaps/0/used_bytes", 2048},
                    {"heaps/0/live_bytes", 1024},
                    {"heaps/0/limit_bytes", 8192},
                    {"heaps/0/allocated_bytes", 300},
                    {"heaps/0/reclaimed_bytes", 100},
                    {"heaps/0/old.mail", 7},
                    {"gc/count", 1},
                    {"gc/allocated_bytes", 300},
                    {"gauges/0/value", 10},
                    {"gauges/0/limit", 20}};
    setenv("LD_LIBRARY_PATH", built("lib"), 1);
    struct child *client = START(built("tests/workloads/compat/client"));
    child_expect(client, "ready");
    json_t *sample =
        parse("%s", RUN(GCTOP, "-b", "-n", "1", "--format", "json", child_pid(client)).out);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_near(number_at(sample, expected[i].path), expected[i].value, 0);
    assert_string_equal(string_at(sample, "heaps/0/name"), "cart");
    assert_string_equal(string_at(sample, "target/settings/nursery"), "4M");
    assert_non_null(ROW(sample, "reasons", "kind", "minor", "reason", "full"));
    assert_true(json_is_true(at(ROW(sample, "phases", "name", "marking", "group", "mark"), "stw")));
    assert_true(json_is_false(at(ROW(sample, "phases", "name", "sweeping"), "stw")));
    json_t *spin = ROW(sample, "locks", "class", "spin", "site", "cart.c:7");
    assert_int_equal(number_at(spin, "tries"), 3);
    assert_int_equal(number_at(spin, "collisions"), 2);
    assert_int_equal(number_at(spin, "old.spins"), 5);
    assert_int_equal(number_at(ROW(sample, "locks", "class", "mutex"), "tries"), 2);
    assert_int_equal(number_at(ROW(sample, "locks", "class", "rwlock"), "tries"), 4);
    assert_int_equal(child_finish(client).status, 0);
}

static void the_settings_file_is_read(void **state UNUSED)
{
    struct mock *mock = mock_start(TOY_HELLO, TOY);
    const char *released = RELEASE "config";
    assert_int_equal(RUN("install", "-D", released, scratch("gctop/config")).status, 0);
    struct term *term = TERM(100, 30, mock->pid);
    SEE(term, "live 0.2s");
    SEE(term, "MAILv\n");
    SEE_BELOW(term, "MAILv", "middling");
    SEE_BELOW(term, "WAITv", " calm ");
    SEE(term, " two ");
    assert_false(term->mouse);
    assert_lacks(term->bytes, "38;5;");
}

#define OUTPUT_TEST(index, name)                                                                   \
    {                                                                                              \
        "the_output_is_kept " name, the_output_is_kept, test_setup, test_teardown,                 \
            (void *)runtimes[index]                                                                \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        OUTPUT_TEST(0, "libgctop"),      OUTPUT_TEST(1, "erlang"),
        OUTPUT_TEST(2, "ruby"),          OUTPUT_TEST(3, "jvm"),
        OUTPUT_TEST(4, "native"),        TEST(a_client_of_the_header_runs_with_today_s_library),
        TEST(the_settings_file_is_read),
    };
    return RUN_TESTS(tests);
}

/* A Go program as gctop's commands meet it: in the list, by its pid, and as a job. */
#include "tests/runtimes/go/lab.h"
#include "tests/support/term.h"

static void a_running_program_is_listed_and_opens(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab-stripped"));
    child_expect(lab, "ready");
    lab_do(lab, "collect 3");
    const char *row =
        strstr(RUN(GCTOP, "list", "--format", "json").out, textf("\"pid\":%d,", lab->pid));
    assert_non_null(row);
    assert_contains(textf("%.*s", (int)strcspn(row, "}"), row), "\"runtime\":\"go\"");

    struct result result = RUN(GCTOP, "-b", "-n", "1", "--format", "json", child_pid(lab));
    json_t *sample = at(parse_lines(result.out), "0");
    assert_string_equal(result.err, "");
    assert_string_equal(string_at(sample, "target/runtime"), "go");
    assert_int_equal(number_at(sample, "gc/count"), 3);
    assert_int_equal(child_finish(lab).status, 0);
}

static void the_screen_does_not_ask_for_an_agent(void **state UNUSED)
{
    struct child *lab = START(lab_path("lab-stripped"));
    child_expect(lab, "ready");
    struct term *term = TERM(160, 48, child_pid(lab));
    SEE(term, "no lock has been counted yet");
    assert_lacks(term_text(term), "has no agent");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
    assert_int_equal(child_finish(lab).status, 0);
}

static void a_job_is_followed_to_its_end(void **state UNUSED)
{
    const char *out = scratch("samples");
    struct child *monitor =
        START(GCTOP, "-b", "-d", "0.05", "--format", "json", "-o", out, "--", lab_path("lab"));
    child_send(monitor, "collect 2");
    UNTIL(strstr(file_text(out), "\"reason\":\"forced\",\"count\":2"));
    struct result result = child_finish(monitor);
    json_t *last = at(parse_lines(file_text(out)), "-1");
    assert_int_equal(result.status, 0);
    assert_lacks(result.err, "gctop:");
    assert_true(json_is_true(at(last, "final")));
    assert_int_equal(number_at(last, "gc/count"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_running_program_is_listed_and_opens),
                                       TEST(the_screen_does_not_ask_for_an_agent),
                                       TEST(a_job_is_followed_to_its_end)};
    return RUN_TESTS(tests);
}

#include "tests/support/advice.h"

#include <string.h>

json_t *advice_report(const char *options, const char *command)
{
    struct result run =
        RUN("sh", "-c",
            textf("exec '%s' report --format json -d 0.25 %s -- %s", GCTOP, options, command));
    if (run.status != 0 || !*run.out)
        fail_msg("%s gave status %d: %s", command, run.status, run.err);
    return at(parse_lines(run.out), "-1");
}

json_t *advice_of(json_t *sample, const char *rule)
{
    json_t *piece = ROW(sample, "advice", "rule", rule);
    if (!piece)
        fail_msg("no %s in %s, given %s and %s", rule, json_dumps(at(sample, "advice"), 0),
                 json_dumps(at(sample, "gc"), 0), json_dumps(at(sample, "reasons"), 0));
    assert_in_range(strlen(string_at(piece, "summary")), 10, 76);
    assert_lacks(string_at(piece, "evidence"), "nan");
    return piece;
}

struct child *advice_watch(const char *options, const char *command)
{
    /* The sort and the filter leave the rules to ask for the rows that they need. */
    return START(
        "sh", "-c",
        textf("exec '%s' -b --format json --pane advice -d 0.25 --sort id --filter no-such "
              "%s -- %s",
              GCTOP, options, command));
}

json_t *advice_await(struct child *monitor, const char *rule)
{
    const char *wanted = textf("{\"rule\":\"%s\"", rule);
    const char *rest = child_expect(monitor, wanted);
    json_t *piece =
        test_keep(json_loads(textf("%s%s", wanted, rest), JSON_DISABLE_EOF_CHECK, NULL));
    return advice_of(test_keep(json_pack("{s[O]}", "advice", piece)), rule);
}

void advice_expect_none(const char *options, const char *command)
{
    struct result run = child_finish(advice_watch(textf("-n 16 %s", options), command));
    assert_int_equal(json_array_size(parse_lines(run.out)), 16);
    const char *advice = strstr(run.out, "{\"rule\":");
    if (advice)
        fail_msg("a healthy program got %.400s", advice);
}

double advice_collections(json_t *report, const char *kind, const char *reason)
{
    double count = 0;
    json_t *row;
    size_t i;
    json_array_foreach (at(report, "reasons"), i, row)
        if ((!kind || !strcmp(string_at(row, "kind"), kind)) &&
            (!reason || !strcmp(string_at(row, "reason"), reason)))
            count += number_at(row, "count");
    return count;
}

void advice_halved(const char *remedy, double before, double after)
{
    print_message("%s: from %.0f to %.0f\n", remedy, before, after);
    assert_true(before > 0 && after <= before / 2);
}

/* A table that an agent declares shows, sorts, prints, records and exports like any other. */
#include <string.h>

#include "tests/support/mock.h"
#include "tests/support/samples.h"
#include "tests/support/term.h"
#include "ui/print/prometheus.h"

#define TABLES                                                                                     \
    "'tables':[{'name':'toy_queues','title':'Toy queues','pane':'heaps'}],"                        \
    "'columns':[{'table':'toy_queues','key':'toy.depth','label':'DEPTH'},"                         \
    "{'table':'toy_queues','key':'toy.done','label':'DONE','type':'counter'}]"
#define HELLO "{'gctop':1,'runtime':'toy','pid':$,'name':'shop'," TABLES "}"
#define QUEUES(counter)                                                                            \
    "{'uptime_ns':" counter "000000000,'heaps':[{'id':'main','heap_bytes':4096}],'toy_queues':["   \
    "{'id':'mail','toy.depth':7,'toy.done':" counter "0,'extra':[1]},"                             \
    "{'id':'orders','toy.depth':950,'toy.done':" counter ",'stack':['pop','serve']}]}"

static void it_shows_in_its_pane(void **state UNUSED)
{
    struct term *term = TERM(80, 24, "-d", "0.1", mock_start(HELLO, QUEUES("@1"))->pid);
    SEE(term, "main");
    term_type(term, "2");
    SEE(term, "Toy queues");
    SEE(term, "orders");
    SEE(term, "950");
}

static void it_prints_and_sorts(void **state UNUSED)
{
    struct mock *mock = mock_start(HELLO, QUEUES("@1"));
    const char *csv =
        RUN(GCTOP, "-b", "-n2", "-d0.01", "--pane", "toy_queues", "--format", "csv", mock->pid).out;
    assert_contains(csv, "time,pid,target,id,name,site,stack,toy.depth,toy.done,toy.done_per_s\n");
    assert_contains(csv, ",shop,orders,,,\"pop < serve\",950,2,1\n");
    assert_true(strstr(csv, "orders") < strstr(csv, "mail"));
    assert_contains(RUN(GCTOP, "-b", "-n1", mock->pid).out, "\nToy queues\n");

    json_t *sorted = parse_lines(
        RUN(GCTOP, "-b", "-n1", "--format", "json", "--sort", "toy_queues.toy.done", mock->pid)
            .out);
    assert_string_equal(string_at(sorted, "0/toy_queues/0/id"), "mail");
    assert_int_equal(number_at(sorted, "0/toy_queues/0/extra/0"), 1);
    assert_non_null(ROW(parse_lines(mock_polls(mock)), "-1/poll/select", "table", "toy_queues",
                        "sort", "toy.done"));
}

static void a_pane_that_the_agent_lacks_is_refused_with_those_that_it_has(void **state UNUSED)
{
    struct result run = RUN(GCTOP, "-b", "--pane", "queues", mock_start(HELLO, QUEUES("@1"))->pid);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "toy_queues");
}

static void it_is_recorded(void **state UNUSED)
{
    RUN(GCTOP, "record", "-o", scratch("r"), "-n3", "-d0.01", mock_start(HELLO, QUEUES("@1"))->pid);
    json_t *reports = parse_lines(RUN(GCTOP, "report", "--format", "json", scratch("r")).out);
    assert_int_equal(number_at(ROW(reports, "0/toy_queues", "id", "mail"), "toy.done"), 20);
}

static void it_is_exported(void **state UNUSED)
{
    struct admitted admitted = {0};
    FILE *out = fopen(scratch("metrics"), "we");
    prometheus_print(
        out,
        &(struct exported){.sample = sample_of(schema_of(TABLES), NULL, 1, QUEUES("3")),
                           .admitted = &admitted},
        1);
    fclose(out);
    admitted_clear(&admitted);
    assert_contains(file_text(scratch("metrics")),
                    "figure=\"toy_queues.toy.depth\",row=\"orders\"} 950");
    assert_contains(file_text(scratch("metrics")),
                    "figure=\"toy_queues.toy.done\",row=\"mail\"} 30");
}

static void an_agent_is_asked_only_for_what_it_has_declared(void **state UNUSED)
{
    struct mock *old = mock_start("{'gctop':1,'runtime':'erlang','pid':$}", "{}");
    struct mock *new = mock_start("{'gctop':1,'pid':$,'max_selections':7,'selectable':['holders'],"
                                  "'groupings':{'heaps':['name']}}",
                                  "{}");
    RUN(GCTOP, "record", "-o", scratch("old"), "-n1", old->pid);
    assert_in_range(json_array_size(at(parse_lines(mock_polls(old)), "0/poll/select")), 8, 16);
    assert_lacks(mock_polls(old), "holders");
    assert_contains(RUN(GCTOP, "-b", "--group", "heaps.name", old->pid).err, "cannot add up heaps");

    RUN(GCTOP, "-b", "-n1", "--group", "heaps.name", new->pid);
    json_t *polls = parse_lines(mock_polls(new));
    assert_in_range(json_array_size(at(polls, "0/poll/select")), 1, 7);
    assert_non_null(ROW(polls, "0/poll/select", "table", "heaps", "group", "name"));
    assert_non_null(ROW(polls, "0/poll/select", "table", "holders"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_shows_in_its_pane),
        TEST(it_prints_and_sorts),
        TEST(a_pane_that_the_agent_lacks_is_refused_with_those_that_it_has),
        TEST(it_is_recorded),
        TEST(it_is_exported),
        TEST(an_agent_is_asked_only_for_what_it_has_declared),
    };
    return RUN_TESTS(tests);
}

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/mock.h"
#include "tests/support/test.h"

#define EXPORT(...) start_exporter(ARGV(GCTOP, "export", "--listen", "0", "-d", "0.1", __VA_ARGS__))
#define CURL(...) RUN("curl", "-sg", "--noproxy", "*", __VA_ARGS__).out

static struct child *exporter;

/* The address that a server announces on standard error, after this text. */
static const char *announced(const struct child *server, const char *text)
{
    UNTIL(strstr(file_text(server->err_path), text));
    const char *port = strstr(file_text(server->err_path), text) + strlen(text);
    return textf("127.0.0.1:%ld", strtol(port, NULL, 10));
}

static const char *start_exporter(const char *const *argv)
{
    return announced(exporter = child_start(argv), "serving http://127.0.0.1:");
}

static const char *scrape(const char *address)
{
    return CURL(textf("http://%s/metrics", address));
}

static const char *scrape_with(const char *address, const char *text)
{
    const char *page;
    UNTIL(strstr(page = scrape(address), text));
    return page;
}

static void assert_promtool_passes(const char *page)
{
    file_write(scratch("page"), page);
    struct result check =
        RUN("sh", "-c", textf("promtool check metrics <%s 2>&1", scratch("page")));
    assert_string_equal(check.out, "");
    assert_int_equal(check.status, 0);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static bool answers(const char *prometheus, const char *query, const char *value)
{
    const char *reply = CURL("--data-urlencode", textf("query=%s", query),
                             textf("http://%s/api/v1/query", prometheus));
    json_t *got = at(test_keep(json_loads(reply, 0, NULL)), "data/result/0/value/1");
    return got && strcmp(json_string_value(got), value) == 0;
}

static void prometheus_scrapes_two_runtimes_and_counts_right(void **state UNUSED)
{
    const char *address = EXPORT(NULL);
    file_write(scratch("prometheus.yml"),
               textf("{global: {scrape_interval: 500ms}, scrape_configs: [{job_name: gctop, "
                     "static_configs: [{targets: ['%s']}]}]}",
                     address));
    struct child *server =
        START("prometheus", "--config.file", scratch("prometheus.yml"), "--storage.tsdb.path",
              scratch("data"), "--web.listen-address", "127.0.0.1:0");
    struct child *ruby =
        START(GCTOP, "run", "--", "ruby", "-e",
              "37.times { GC.start }; GC.disable; p GC.count; $stdout.flush; gets");
    START(built("libexec/gctop/example"));
    const char *count = child_expect(ruby, "");
    const char *prometheus = announced(server, "\"Listening on\" address=127.0.0.1:");
    UNTIL(answers(prometheus, "count(count by (runtime) (gctop_gc_collections_total))", "2"));
    UNTIL(answers(prometheus, "gctop_gc_collections_total{runtime='ruby'}", count));
    assert_true(answers(prometheus, "gctop_gc_reason_collections_total{reason='explicit'}", "37"));
    assert_true(answers(prometheus,
                        "histogram_quantile(0.5, gctop_gc_pause_seconds_bucket"
                        "{runtime='example'}) < bool 0.1",
                        "1"));
    assert_promtool_passes(scrape(address));

    child_finish(ruby);
    UNTIL(!strstr(scrape(address), "runtime=\"ruby\""));
    kill(exporter->pid, SIGTERM);
    assert_int_equal(child_finish(exporter).status, 0);
}

static void units_are_base_units_names_are_escaped_and_unknowns_absent(void **state UNUSED)
{
    struct mock *mock = mock_start(
        "{'gctop':1,'runtime':'mock','pid':$,'name':'a\\\"b\\\\c\\nd'}",
        "{'gc':{'pause_ns':1500000000,'pause_hist':[1,0,0,0,0,0,0,0,0,0,2]},'gauges':["
        "{'name':'busy','unit':'percent','value':25},{'name':'busy','unit':'percent','value':9}]}");
    const char *labels = textf("{pid=\"%s\",runtime=\"mock\",name=\"a\\\"b\\\\c\\nd\"", mock->pid);
    const char *page = scrape_with(EXPORT(mock->pid), "gctop_up");
    assert_contains(page, textf("gctop_gc_stopped_seconds_total%s} 1.5\n", labels));
    assert_contains(page, textf("_bucket%s,le=\"1.024e-06\"} 1\n", labels));
    assert_contains(page, textf("_bucket%s,le=\"2.048e-06\"} 3\n", labels));
    assert_contains(page, textf("gctop_gc_pause_seconds_count%s} 3\n", labels));
    assert_contains(page, "figure=\"busy\"} 0.25\n");
    assert_int_equal(occurrences(page, "figure=\"busy\""), 1);
    assert_lacks(page, "gctop_gc_collections_total");
    assert_promtool_passes(page);
}

static void series_are_bounded_and_the_rest_add_up(void **state UNUSED)
{
    const char *locks = "{'class':'new @1','id':'1','wait_ns':9e9}";
    for (int i = 0; i < 199; i++)
        locks = textf("%s,{'class':'c%d','id':'1','wait_ns':1e9}", locks, i);
    struct mock *mock = mock_start(NULL, textf("{'locks':[%s]}", locks));
    const char *address = EXPORT(mock->socket);
    const char *page = scrape_with(address, "class=\"(other)\"} 150\n");
    assert_int_equal(occurrences(page, "\ngctop_lock_wait_seconds_total"), 51);
    assert_contains(page, textf("socket=\"%s\"", mock->socket));
    /* A class that comes later gets no series of its own. */
    assert_lacks(scrape_with(address, "class=\"(other)\"} 159\n"), "class=\"new");
}

static void a_target_that_is_stuck_or_gone_is_down_and_holds_up_nothing(void **state UNUSED)
{
    struct mock *mock = mock_start(NULL, "{'gc':{'count':@1}}");
    const char *address = EXPORT("--passive", mock->pid);
    scrape_with(address, "name=\"toy\"} 1\n# HELP gctop_runtime_info");
    assert_contains(mock_polls(mock), "\"passive\":true");
    mock_say(mock, "");
    scrape_with(address, "name=\"toy\"} 0\n# HELP gctop_runtime_info");
    kill(mock->child->pid, SIGKILL);
    UNTIL(!strstr(scrape(address), "gctop_gc_collections_total"));
    assert_contains(scrape(address), "name=\"toy\"} 0\n");
}

static void wrong_requests_and_addresses_are_refused(void **state UNUSED)
{
    const char *address = EXPORT(NULL);
    assert_contains(CURL("-i", textf("http://%s/other", address)), " 404 ");
    assert_contains(CURL("-i", "-X", "POST", textf("http://%s/metrics", address)), " 405 ");
    assert_contains(scrape(address), "gctop_targets 0\n");
    assert_contains(RUN(GCTOP, "export", "--listen", address).err, "Address already in use");
    assert_int_equal(RUN(GCTOP, "export", "--listen", ":99999").status, 2);
    assert_contains(RUN(GCTOP, "export", "--listen", "0", "999999999").err, "no such process");
}

static void close_descriptor(void *fd)
{
    close((int)(intptr_t)fd);
}

static void clients_that_send_or_read_nothing_keep_no_scrape_out(void **state UNUSED)
{
    const char *address = EXPORT(mock_start(NULL, "{}")->pid);
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons(strtol(strchr(address, ':') + 1, NULL, 10)),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    scrape_with(address, "gctop_up");
    for (int i = 0; i < 600; i++) {
        int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        test_defer(close_descriptor, (void *)(intptr_t)fd); // NOLINT(performance-no-int-to-ptr)
        assert_int_equal(connect(fd, (struct sockaddr *)&server, sizeof server), 0);
        if (i % 2)
            dprintf(fd, "GET /metrics HTTP/1.1\r\nHost: here\r\n\r\n");
    }
    /* Left to time out, those ahead of it would take 20 s. */
    assert_contains(CURL("--max-time", "15", textf("http://%s/metrics", address)), "gctop_up");
}

static void a_limit_on_open_files_is_named_and_leaves_room_for_scrapes(void **state UNUSED)
{
    for (int i = 0; i < 20; i++)
        mock_start(NULL, "{}");
    const char *address = start_exporter(
        ARGV("prlimit", "--nofile=45", GCTOP, "export", "--listen", "0", "-d", "0.1"));
    UNTIL(strstr(file_text(exporter->err_path), "raise `ulimit -n`"));
    scrape_with(address, "gctop_up");
    /* Only a hard limit counts. */
    scrape_with(
        start_exporter(ARGV("prlimit", "--nofile=40:400", GCTOP, "export", "--listen", "0")),
        "gctop_targets 20\n");
}

static void the_example_rules_pass_promtool(void **state UNUSED)
{
    assert_contains(RUN("promtool", "check", "rules", "contrib/gctop.rules.yml").out, "SUCCESS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(prometheus_scrapes_two_runtimes_and_counts_right),
        TEST(units_are_base_units_names_are_escaped_and_unknowns_absent),
        TEST(series_are_bounded_and_the_rest_add_up),
        TEST(a_target_that_is_stuck_or_gone_is_down_and_holds_up_nothing),
        TEST(wrong_requests_and_addresses_are_refused),
        TEST(clients_that_send_or_read_nothing_keep_no_scrape_out),
        TEST(a_limit_on_open_files_is_named_and_leaves_room_for_scrapes),
        TEST(the_example_rules_pass_promtool),
    };
    return RUN_TESTS(tests);
}
